"""From the files that students handed in, to notebooks that nbgrader can grade."""

import json
import re
from collections import defaultdict
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from fsaes.classroom.files.documents import common_folder, members
from fsaes.teaching.students import student
from fsaes.teaching.worksheet import functions, role


@dataclass(frozen=True)
class Cell:
    id: str
    grade_id: str
    source: str


def code_cells(content: bytes) -> list[Cell]:
    """Take only the code from a notebook, so that nothing else in it can upset the grading."""
    return [
        Cell(
            str(cell.get("id")),
            str((cell.get("metadata", {}).get("nbgrader") or {}).get("grade_id")),
            "".join(cell["source"]).encode(errors="replace").decode(),
        )
        for cell in json.loads(content)["cells"]
        if cell["cell_type"] == "code"
    ]


class Assignment:
    """A released notebook, into which a student's answers can be put."""

    def __init__(self, release: Path) -> None:
        self.name, self.notebook = release.stem, nbformat.read(release, as_version=4)
        cells = self.notebook.cells
        self.blanks = {c.metadata.nbgrader.grade_id: c.source for c in cells if role(c) == "answer"}

    def candidates(self, cells: list[Cell], exercise: str) -> list[Cell]:
        """Return the cells that may hold an answer: those that define it, and last its own."""
        names = "|".join(functions(self.blanks[exercise])) or exercise
        defines = re.compile(rf"^(def +({names})\b|({names}) *=)", re.MULTILINE)
        found = [cell for cell in cells if cell.grade_id == exercise or defines.search(cell.source)]
        return sorted(found, key=lambda cell: cell.grade_id == exercise)

    def likeness(self, cells: list[Cell]) -> float:
        return sum(bool(self.candidates(cells, name)) for name in self.blanks) / len(self.blanks)

    def answers(self, cells: list[Cell]) -> dict[str, Cell]:
        return {
            exercise: cell
            for exercise, blank in self.blanks.items()
            for cell in self.candidates(cells, exercise)
            if cell.source.split() not in [blank.split(), []]
        }

    def filled_in(self, cells: list[Cell]) -> NotebookNode:
        """Return the release with the student's answers, and their other cells before those."""
        notebook, answers = deepcopy(self.notebook), self.answers(cells)
        ours = {cell.id for cell in notebook.cells}
        ours |= {cell.metadata.get("nbgrader", {}).get("grade_id") for cell in notebook.cells}
        ours |= set(notebook.metadata.get("fsaes", {}).get("left_out", []))
        helpers = [
            new_code_cell(cell.source)
            for cell in cells
            if not {cell.id, cell.grade_id} & ours and cell not in answers.values()
        ]
        for cell in notebook.cells:
            if role(cell) == "answer" and (name := cell.metadata.nbgrader.grade_id) in answers:
                cell.source = answers[name].source
        first = list(map(role, notebook.cells)).index("answer")
        notebook.cells[first:first] = helpers
        notebook.metadata["fsaes"] = {"filled_in": True}
        return notebook


@dataclass
class Submission:
    """All that one student handed in, with the notebooks by assignment."""

    notebooks: dict[str, list[tuple[str, list[Cell]]]] = field(default_factory=dict)
    other_files: list[str] = field(default_factory=list)


def collect(path: Path, assignments: list[Assignment]) -> dict[str, Submission]:
    """Sort a folder or zip by student, and each notebook by its content into an assignment."""
    handed_in: dict[str, Submission] = defaultdict(Submission)
    with members(path) as files:
        shared = len(PurePosixPath(common_folder(list(files))).parts)
        if path.is_dir() and len(files) == 1:  # one late submission, in its student's folder
            shared = 0
        for name, content in files.items():
            file = PurePosixPath(name)
            if file.parts[shared:] == ("index.html",):  # Brightspace's list of the files
                continue
            cells = []
            with suppress(Exception):  # a file can be anything, and must not stop the others
                cells = code_cells(content())
            submission = handed_in[student(file, shared, [each.name for each in assignments])]
            likeness = [each.likeness(cells) for each in assignments]
            if max(likeness):
                best = assignments[likeness.index(max(likeness))]
                submission.notebooks.setdefault(best.name, []).append((file.name, cells))
            else:
                submission.other_files.append(file.name)
    return dict(sorted(handed_in.items()))
