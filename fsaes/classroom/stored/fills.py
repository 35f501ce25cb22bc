"""This computer's record of which marks in a written table came from the scorer.

A table's journal stays behind when the table is copied or renamed, and this does not. It holds
only digests: no name, text or mark can be read from it.
"""

import os
from hashlib import sha256
from pathlib import Path

import platformdirs

from fsaes.classroom.files.disk import OWNER
from fsaes.classroom.reading.notation import Notation
from fsaes.classroom.reading.quiz import Task
from fsaes.classroom.stored.journal import Entry, Journal, append, read_lines

FORMAT, VERSION = "fsaes fills", 1
# A score that nobody checked, and a mark that was given with the score in view.
KINDS = ["filled", "sighted"]
# A teacher who marks the same answers by hand agrees with the scorer less often than this.
LEAST_UNCHANGED, FEWEST_IN_SOURCE = 0.8, 10


def record_file() -> Path:
    folder = os.environ.get("FSAES_STATE") or platformdirs.user_state_dir("fsaes", appauthor=False)
    return Path(folder).expanduser() / "fills.jsonl"


def digest(*parts: object) -> str:
    return sha256("\n".join(map(str, parts)).encode(errors="replace")).hexdigest()[:12]


def digests(journal: Journal, task: Task, cells: list[str]) -> list[tuple[str, str]]:
    """Return one digest for each answer, and one for the answer with its mark."""
    found = []
    places = journal.places(task.question).of
    for place, pupil, cell in zip(places, task.question.pupils, cells, strict=True):
        text, _, copy = place["answer"].partition("-")
        answer = [text, pupil.id or copy, task.trait]
        mark = Notation().value(cell) if Notation().is_mark(cell) else cell.casefold()
        found.append((digest(*answer), digest(*answer, mark)))
    return found


class Fills:
    """A line for each column of marks that was written with the scorer's help."""

    def __init__(self, journal: Journal) -> None:
        self.journal, self.source = journal, digest(journal.path)
        lines = read_lines(record_file())
        self.lines = [line for line in lines if line["version"] == VERSION]

    def add(self, task: Task, cells: list[str], **positions: set[int]) -> None:
        own = digests(self.journal, task, cells)
        line = {"format": FORMAT, "version": VERSION, "source": self.source, "cells": dict(own)}
        line |= {kind: [own[at][0] for at in sorted(positions[kind])] for kind in KINDS}
        record_file().parent.mkdir(parents=True, exist_ok=True)
        append(record_file(), [line], OWNER)

    def find(self, task: Task) -> dict[str, set[int]] | None:
        """Return the positions of each kind, if this column is one that was written here."""
        own = digests(self.journal, task, task.cells(task.score_column))
        marks = dict(own)
        lines = [line for line in reversed(self.lines) if self._is_copy(line, marks)]
        if not lines:
            return None
        line = max(lines, key=lambda line: len(line["cells"].items() & marks.items()))
        same = {
            answer: at for at, (answer, mark) in enumerate(own) if line["cells"].get(answer) == mark
        }
        return {kind: {same[answer] for answer in line[kind] if answer in same} for kind in KINDS}

    def _is_copy(self, line: Entry, marks: dict[str, str]) -> bool:
        here = [answer for kind in KINDS for answer in line[kind] if answer in marks]
        unchanged = sum(marks[answer] == line["cells"][answer] for answer in here)
        if line["source"] == self.source:  # where the teacher is likeliest to mark on by hand
            return unchanged == len(here) >= FEWEST_IN_SOURCE
        is_this_class = len(line["cells"].keys() & marks.keys()) > len(marks) / 2
        return is_this_class and unchanged >= max(LEAST_UNCHANGED * len(here), 1)
