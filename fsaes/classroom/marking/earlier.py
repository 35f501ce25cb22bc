"""What is settled about a journal before a session starts from it."""

from contextlib import suppress

from fsaes.classroom.reading.quiz import Question, Quiz, Task
from fsaes.classroom.stored.journal import Journal


def opened_journal(quiz: Quiz, earlier: str | None) -> Journal:
    if earlier not in [None, "use", "ignore"]:
        raise ValueError(f"earlier must be 'use' or 'ignore', not {earlier!r}.")
    journal = Journal(quiz)
    with suppress(OSError):  # a folder that cannot be written to can still be read
        journal.keep_upgraded_places()
    if earlier == "use":
        use_those_in_doubt(journal)
    if earlier == "ignore":
        journal.leave_out(journal.unplaced())
    return journal


def use_those_in_doubt(journal: Journal) -> None:
    """The teacher has said that this is the quiz which they were given for."""
    found: dict[Task, dict[str, int | None]] = {}
    for each in journal.unplaced(with_left_out=True):
        if each.task is not None and each.is_in_doubt:
            at = each.candidates[0] if each.name else None
            found.setdefault(each.task, {}).update(dict.fromkeys(each.ids, at))
    for task, positions in found.items():
        journal.place(task, positions)


def kept_wordings(journal: Journal) -> dict[Question, str]:
    kept = {task: journal.setting(task, "wording") for task in journal.quiz.tasks}
    return {task.question: wording for task, wording in kept.items() if wording}
