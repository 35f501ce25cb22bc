"""What a journal's lines mean for a task as its file now stands."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from fsaes.classroom.files.choices import NeedsChoice
from fsaes.classroom.files.sheet import plain
from fsaes.classroom.reading.marks import read_marks
from fsaes.classroom.reading.notation import Notation
from fsaes.classroom.reading.quiz import AppMarks, Marking, Task
from fsaes.classroom.stored.fills import Fills
from fsaes.classroom.stored.journal import SUFFIX, Entry, Journal


def located(
    journal: Journal, task: Task, entries: list[Entry]
) -> Iterator[tuple[Entry, dict[str, Any], int | None]]:
    """Yield each answer that the lines name, with its line and its position or None."""
    places = journal.places(task.question)
    named = [(entry, place) for entry in entries for place in entry["answers"]]
    taken = {places.same_pupil(place) for _, place in named}
    for entry, place in named:
        at = places.same_pupil(place)
        if at is None and (at := places.find(place)) in taken:
            at = None  # another pupil's, with the same text
        yield entry, place, at


def is_same(cell: str, other: str) -> bool:
    """A spreadsheet may have saved "2.50" as "2,5"."""
    return plain(cell) == plain(other) or Notation().value(cell) == Notation().value(other)


def marks_in_file(fills: Fills, task: Task, notation: Notation, zeros: str | None) -> Marking:
    """Read a task's column of marks, in which a score that fsaes filled in counts as blank."""
    filled, sighted = from_scorer(fills, task)
    notation = notation if notation.scale else fills.journal.quiz.notation
    marking = read_marks(task, notation, zeros, filled)
    return replace(marking, in_file=replace(marking.in_file, sighted=sighted))


def from_scorer(fills: Fills, task: Task) -> tuple[dict[int, str], set[int]]:
    """Return the cells that still hold a filled score, and the positions of sighted marks."""
    cells = task.cells(task.score_column)
    if found := fills.find(task):
        return {at: cells[at] for at in found["filled"]}, found["sighted"]
    latest = fills.journal.latest(task, "filled")
    named = located(fills.journal, task, [latest] if latest else [])
    same = (
        at for _, place, at in named if at is not None and is_same(cells[at], place.get("cell", ""))
    )
    return {at: cells[at] for at in same}, set()


def replayed(journal: Journal, task: Task, marking: Marking) -> Marking:
    """Return the file's marks with the journal's marks and comments added."""
    given, cells, in_file = AppMarks(), task.cells(task.score_column), marking.in_file
    latest: dict[int, tuple[str, str | None]] = {}
    for entry, place, at in located(journal, task, journal.marks(task)):
        if at is None:
            given.strays.add(place["answer"])
            continue
        if at in latest or not np.isnan(in_file.values[at]):
            given.looked_again.add(at)
        elif entry.get("sighted") or at in in_file.filled:
            given.sighted.add(at)
        latest[at] = str(entry["mark"]), place.get("was")
        files = task.sheet.formerly.get((task.question.rows[at], 0), [])
        if entry["tie"]:
            given.conflicts.pop(at, None)
        elif len(files) > 1:
            said = given.conflicts.get(at, "this pupil's files were marked apart")
            given.conflicts[at] = f"{said}, {place['name']} got {entry['mark']}"
    for at, (mark, was) in latest.items():
        value = marking.notation.value(mark)
        if not marking.notation.is_on_scale(value):
            raise NeedsChoice(
                f"You gave {task.question.pupils[at].name} the mark {mark}, which is not on this "
                "scale. Add it to the scale, until you have changed that mark.",
                "scale",
            )
        has_own = at in in_file.unreadable or not np.isnan(in_file.values[at])
        differs = has_own and in_file.values[at] != value and not is_same(cells[at], was or "")
        # Version 1 did not note what the file held, so it cannot show which is the later.
        file_wins = differs and was is not None
        if differs:
            used = "the file's" if file_wins else "the app's"
            given.conflicts[at] = f"the file has {cells[at]} and the app {mark}; {used} is used"
        if not file_wins:
            given.values[at] = value
    given.comments.update(said_last(journal, task, "comment"))
    return replace(marking, in_app=given)


def said_last(journal: Journal, task: Task, kind: str) -> dict[int, str]:
    """Return each answer's latest "mark" or "comment", by position."""
    entries = journal.marks(task) if kind == "mark" else journal.entries[task]
    found = located(journal, task, [entry for entry in entries if kind in entry])
    return {at: str(entry[kind]) for entry, _, at in found if at is not None}


def marks_nearby(journal: Journal) -> tuple[Path, int] | None:
    """Return the journal in this folder with most marks for waiting answers, and their count."""
    found = {}
    for path in set(journal.path.parent.glob(f"*{SUFFIX}")) - {journal.path}:
        with suppress(ValueError, OSError):
            other, tasks = Journal(journal.quiz, path), journal.quiz.tasks
            if count := sum(t.waiting[list(said_last(other, t, "mark"))].sum() for t in tasks):
                found[path] = int(count)
    return max(found.items(), key=lambda each: (each[1], each[0].stat().st_mtime), default=None)
