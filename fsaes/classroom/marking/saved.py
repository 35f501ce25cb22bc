"""Match saved scorers with the tasks of a quiz, such as one of late work."""

from dataclasses import replace

from fsaes.classroom.files.sheet import plain
from fsaes.classroom.reading.naming import only_task
from fsaes.classroom.reading.quiz import Quiz, Task
from fsaes.classroom.stored.scorers import TaskScorer


def with_saved_scorers(quiz: Quiz, saved: list[TaskScorer]) -> tuple[Quiz, dict[Task, TaskScorer]]:
    """Return the quiz with only those tasks open that have a saved scorer, and each one's."""
    if not saved:
        return quiz, {}
    if quiz.sheet.separator == ";":  # late work has no marks to show the decimal sign
        saved = [replace(each, notation=replace(each.notation, decimal=",")) for each in saved]
    found = {task: each for each in saved if (task := task_for(each, quiz, saved))}
    if not found:
        titles = ", ".join(repr(each.question) for each in saved)
        raise ValueError(f"{quiz.sheet.path} has none of the saved scorer's questions: {titles}.")

    scored, notes = {task.question for task in found}, quiz.notes
    if unknown := [repr(task.title) for task in quiz.tasks if task.question not in scored]:
        notes += (f"Left alone, since no scorer was saved for them: {', '.join(unknown)}.",)
    others = tuple(task for task in quiz.every_task if task.question not in scored)
    return replace(quiz, tasks=tuple(found), others=others, notes=notes), found


def task_for(scorer: TaskScorer, quiz: Quiz, saved: list[TaskScorer]) -> Task | None:
    title, trait = plain(scorer.question), scorer.trait
    own = [
        task
        for task in quiz.every_task
        if title and title in map(plain, task.question.known_as)
        if task in quiz.tasks or task.question.is_closed
    ]
    if not own and len({each.question for each in saved}) == 1:
        own = list(quiz.tasks) if trait and len(quiz.questions) == 1 else [only_task(quiz)]
    if same := [task for task in own if plain(task.trait) == plain(trait)]:
        return same[0]
    if not own or len(saved) == 1:
        return next(iter(own), None)
    column = next(iter(quiz.sheet.named(trait)), None)  # late work need not have one for each trait
    return replace(own[0], title=trait, trait=trait, tag=f" [{trait}]", score_column=column)
