"""Read a student's cells against the released notebook: which is which, and what is answered."""

import re
from functools import cache
from itertools import takewhile
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from fsaes.teaching.catalogue import cell_id
from fsaes.teaching.grading.cells import Cell, defined, is_prose, statements, used
from fsaes.teaching.worksheet import functions, grade_id, role

LESSONS_OWN = re.compile("[0-9a-f]{12}")  # the form of `cell_id`, in any version of a lesson


def same_text(a: str, b: str) -> bool:
    return a.split() == b.split()


def is_blank(cell: Cell, answer: NotebookNode) -> bool:
    return not cell.source.strip() or statements(cell.source) == statements(answer.source)


def answer_names(answer: NotebookNode) -> list[str]:
    return functions(answer.source) or [grade_id(answer)]


class Assignment:
    """A released notebook, against which a student's cells are read."""

    def __init__(self, release: Path) -> None:
        self.name, self.notebook = release.stem, nbformat.read(release, as_version=4)
        self.cells = self.notebook.cells
        self.left_out = self.notebook.metadata.get("fsaes", {}).get("left_out", [])
        self.is_graded = self.notebook.metadata.get("fsaes", {}).get("graded", False)
        self.graded = [cell for cell in self.cells if role(cell) in ["test", "written"]]
        self.questions = [cell for cell in self.cells if role(cell) == "written"]
        self.answers = [cell for cell in self.cells if role(cell) == "answer"]
        self.original = cache(self.find_original)

    def answer_for(self, test: NotebookNode) -> NotebookNode:
        before = self.cells[: self.cells.index(test)]
        return next((cell for cell in reversed(before) if role(cell) == "answer"), test)

    def find_original(self, cell: Cell) -> NotebookNode | None:
        """Return the released cell that this one started as, if any."""
        by_name = (c for c in self.cells if {cell.id, cell.grade_id} & {c.id, grade_id(c)})
        # Every blank for a written answer reads the same, so its text tells nothing.
        by_text = (
            c for c in self.cells if same_text(c.source, cell.source) and role(c) != "written"
        )
        return next(by_name, None) or next(by_text, None)

    def is_experiment(self, cell: Cell) -> bool:
        """Return whether a cell is one of the whole lesson's own, which the assignment left out."""
        is_lessons = LESSONS_OWN.fullmatch(cell.id) or cell_id(cell.source) in self.left_out
        return bool(is_lessons) and self.original(cell) is None

    def tries(self, cells: list[Cell], answer: NotebookNode) -> list[Cell]:
        """Return the code cells that hold an attempt at an exercise."""
        names = set(answer_names(answer))
        return [
            cell
            for cell in cells
            if cell.is_code and not is_blank(cell, answer)
            if self.original(cell) is answer or names & defined(cell.source)
        ]

    def likeness(self, cells: list[Cell]) -> float:
        """Return the share of the assignment's exercises that a notebook has, solved or not."""
        asked = self.answers + self.questions
        present = [ours for cell in cells if (ours := self.original(cell))]
        found = [cell for cell in asked if cell in present or self.tries(cells, cell)]
        return len(found) / len(asked)

    def n_answered(self, cells: list[Cell]) -> int:
        written = [self.written(cells, question) for question in self.questions]
        return sum(map(bool, [*written, *(self.tries(cells, cell) for cell in self.answers)]))

    def written(self, cells: list[Cell], question: NotebookNode) -> list[Cell]:
        """Return a written answer: its own cell, and any text that the student put around it."""
        own = [self.cells[self.cells.index(question) - 1], question]  # its wording, and its blank
        start = next((at for at, c in enumerate(cells) if self.original(c) in own), len(cells))

        def belongs(cell: Cell) -> bool:
            ours = self.original(cell)
            return ours in own if ours else not self.is_experiment(cell)

        # In a whole lesson, the answer may have been typed under the question's own words.
        above = cells[:start][-1:] if start < len(cells) else []
        edited = [c for c in above if LESSONS_OWN.fullmatch(c.id) and c.id != cell_id(c.source)]
        return [
            cell
            for cell in [*edited, *takewhile(belongs, cells[start:])]
            if cell.source.strip() and not any(same_text(cell.source, c.source) for c in own)
            if not cell.is_code or self.original(cell) is question or is_prose(cell.source)
        ]

    def not_run(self, cells: list[Cell], graded: NotebookNode) -> str:
        """Say why a student's work on a test or a question may not have been graded."""
        own = [cell for cell in cells if not (self.original(cell) or self.is_experiment(cell))]
        if role(graded) == "written":
            if self.written(cells, graded):
                return ""
            if {c.source.strip() for c in own if not c.is_code} - {"", graded.source}:
                return f"{grade_id(graded)} is unanswered, but there is text in another place."
            is_missing = graded not in map(self.original, cells)
            return f"The notebook lacks the question {grade_id(graded)}." if is_missing else ""

        answer = self.answer_for(graded)
        name, start = grade_id(answer), rf"(def|class) +({'|'.join(answer_names(answer))})\b"
        for cell in cells:
            if any(same_text(cell.source, ours.source) for ours in self.cells):
                continue
            if not cell.is_code and re.search(rf"^[\s>`]*{start}", cell.source, re.MULTILINE):
                return f"An answer to {name} is in a text cell, so it was not run."
            is_live = defined(cell.source) & set(answer_names(answer))
            if not is_live and re.search(rf"^\s*#[\s#]*{start}", cell.source, re.MULTILINE):
                return f"An answer to {name} is commented out, so it was not run."
        theirs = {n for cell in cells if cell.is_code for n in functions(cell.source)}
        for test in (cell for cell in cells if self.original(cell) is graded):
            if other := theirs & used(test.source) - used(graded.source) - defined(test.source):
                return f"The check of {name} was changed to use {min(other)}, which was not graded."
        return ""
