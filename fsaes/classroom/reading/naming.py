"""Match a quiz's tasks with what names them: a scale, or a row of the key."""

from dataclasses import replace

from fsaes.classroom.files.choices import NeedsChoice, advised
from fsaes.classroom.files.sheet import plain
from fsaes.classroom.reading.columns import is_prose
from fsaes.classroom.reading.key import KeyRow
from fsaes.classroom.reading.notation import Notation
from fsaes.classroom.reading.quiz import Question, Quiz, Task
from fsaes.models.inputs import Reference, as_references


def tasks_named(quiz: Quiz, name: str) -> list[Task]:
    """Return the tasks of the one question or trait with this title, or whose title starts so."""
    every, name = quiz.every_task, plain(name)
    titles = {task: set(map(plain, [task.trait, *task.question.known_as])) for task in every}
    for fits in [name.__eq__, lambda title: title.startswith(name)]:
        if found := [task for task in every if any(map(fits, titles[task]))]:
            break
    is_one = len({task.question for task in found}) == 1 or (
        len({task.trait for task in found}) == 1 and found[0].trait
    )
    if not is_one:
        known = ", ".join(repr(task.title) for task in quiz.tasks)
        raise ValueError(
            f"{name!r} does not name one question of {quiz.sheet.path}. It has {known}."
        )
    return found


def scales_by_task(quiz: Quiz, notations: dict[str, Notation]) -> dict[Task, Notation]:
    """The scale under "" is for every task that has none of its own."""
    scales = dict.fromkeys(quiz.tasks, notations.get("", Notation()))
    for name in filter(None, notations):
        scales |= dict.fromkeys(tasks_named(quiz, name), notations[name])
    return scales


def wordings_by_question(quiz: Quiz, key: list[KeyRow]) -> dict[Question, str]:
    worded = [row for row in key if row.wording]
    return {t.question: row.wording for row in worded for t in tasks_named(quiz, row.question)}


def reworded(quiz: Quiz, wordings: dict[Question, str]) -> Quiz:
    """Return the quiz with these wordings of its questions. Each still answers to its name."""
    new = {
        question: replace(question, wording=wording, first_wording=question.wording)
        for question, wording in wordings.items()
    }
    return quiz.with_each(lambda t: replace(t, question=new.get(t.question, t.question)))


def references_by_question(
    quiz: Quiz, key: list[KeyRow], reference: Reference
) -> dict[Question, list[str]]:
    """Return each question's model answers. Several rows of the key may give one several."""
    found: dict[Question, list[str]] = {task.question: [] for task in quiz.every_task}
    for row in key:
        for question in {task.question for task in tasks_named(quiz, row.question)}:
            found[question] += row.references
    if references := as_references(reference):
        if len(quiz.questions) > 1:
            problem = f"{quiz.sheet.path} has several questions, and a model answer is for one."
            raise advised(
                ValueError(problem), "Choose it with --text, or give them all with --key."
            )
        found[quiz.questions[0]] += references
    return found


def rubrics_by_task(quiz: Quiz, key: list[KeyRow], for_all: str) -> dict[Task, str]:
    """Return each task's rubric: what holds for all, and then its own rows of the key."""
    found = {task: [for_all] for task in quiz.every_task}
    for row in key:
        for task in tasks_named(quiz, row.question):
            found[task].append(row.rubric)
    return {task: "\n".join(filter(None, parts)) for task, parts in found.items()}


def only_task(quiz: Quiz) -> Task:
    """Return the one task, or the one that is answered in sentences. Otherwise, ask."""
    questions = [question for question in quiz.questions if is_prose(question.texts)]
    questions = questions if len(questions) == 1 and not questions[0].part else quiz.questions
    sheet = quiz.sheet
    if len(questions) > 1:
        kind = "questions" if questions[0].part else "columns"
        options = {
            q.part or q.column + 1: repr(q.title) if q.part else sheet.describe(q.column)
            for q in questions
        }
        problem = f"{sheet.path}: {len(questions)} {kind} could hold the answers."
        raise NeedsChoice(problem, "text", options)
    task, *traits = tasks = quiz.tasks_of(questions[0])
    if traits:
        columns = [task.score_column or 0 for task in tasks]
        problem = f"{sheet.path}: {len(tasks)} columns could hold the marks."
        raise NeedsChoice(problem, "score", {at + 1: sheet.describe(at) for at in columns})
    return task
