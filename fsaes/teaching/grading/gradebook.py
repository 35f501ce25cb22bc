"""A course folder: put a student's notebook in, have nbgrader grade it, and read the points."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import sha256
from itertools import count
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader.api import Gradebook

from fsaes.classroom.files.disk import replacing
from fsaes.teaching.grading.download import File
from fsaes.teaching.grading.running import STEPS
from fsaes.teaching.grading.students import Student, own_name
from fsaes.teaching.grading.submissions import Submission
from fsaes.teaching.nbgrader_command import DATABASE, nbgrader
from fsaes.teaching.worksheet import role

IDS = "students.json"  # each student's label, and their id in the gradebook
STAMP = "graded_from.txt"  # a fingerprint of what an autograded notebook came from
HISTORY = "handed_in.json"  # each version of a notebook so far: its download, and its fingerprint
BLANKS = ("raise NotImplementedError()", "YOUR ANSWER HERE")


@dataclass(frozen=True)
class Batch:
    """One run of `fsaes grade`."""

    course: Path
    download: Path
    out: Path
    is_confined: bool

    @property
    def options(self) -> list[str]:
        private = [str(path.resolve()) for path in [self.download, self.out]]
        return [f"--Run.confined={self.is_confined}", f"--Run.private={private!r}"]


def open_gradebook(course: Path) -> Gradebook:
    if not (file := course / "gradebook.db").is_file():
        raise FileNotFoundError(f"{file} is missing. Restore it, or run fsaes assign --overwrite.")
    return Gradebook(DATABASE.format(file.resolve()), "fsaes")


def notebook_path(course: Path, step: str, id: str, name: str) -> Path:
    return course / step / id / name / f"{name}.ipynb"


def folder_name(label: str) -> str:
    """Return a name that is safe as nbgrader's student id, which is a folder and a pattern."""
    return re.sub(r"\W+", "_", label).strip("_")[:100] or "unnamed"


def is_same_work(stored: Path, sources: Iterable[str]) -> bool:
    """Return whether every answer in a submitted notebook is among these cells' sources."""
    cells = nbformat.read(stored, as_version=4).cells
    answers = {cell.source for cell in cells if role(cell) in ["answer", "written"]}
    return {answer for answer in answers if not answer.endswith(BLANKS)} <= set(sources)


def gradebook_ids(course: Path, handed_in: dict[Student, Submission]) -> dict[Student, str]:
    """Return an id for each student, which no other student of the course has had."""
    file = course / IDS
    known: dict[str, str] = json.loads(file.read_text("utf-8")) if file.exists() else {}

    def is_filed_under(id: str, student: Student) -> bool:
        notebooks = handed_in[student].notebooks
        return folder_name(student.short_label) == id and any(
            is_same_work(stored, (cell.source for cell in attempt.cells))
            for name, attempts in notebooks.items()
            if (stored := notebook_path(course, "submitted", id, name)).exists()
            for attempt in attempts
        )

    labels = {student.label for student in handed_in}
    for student in handed_in:
        if student.label not in known:
            # Marks that were filed under a name without the platform's id stay with their work.
            short = folder_name(student.short_label)
            heirs = [
                other for other in handed_in if other.short_label and is_filed_under(short, other)
            ]
            was_guessed = (
                known.get(student.short_label) == short and student.short_label not in labels
            )
            if heirs == [student] and was_guessed:  # a folder that was taken for one student's
                del known[student.short_label]
            is_heir = heirs == [student] and short not in known.values()
            first = short if is_heir else folder_name(student.label)
            taken = {id.casefold() for id in known.values()}
            options = (first if n == 1 else f"{first}_{n}" for n in count(1))
            known[student.label] = next(id for id in options if id.casefold() not in taken)
    with replacing(file) as draft:
        draft.write_text(json.dumps(known, indent=1, ensure_ascii=False), encoding="utf-8")
    return {student: known[student.label] for student in handed_in}


def latest_version(
    submitted: Path, program: NotebookNode, download: str
) -> tuple[NotebookNode, list[str]]:
    """Return the notebook that counts. Grading an old download again must not undo a newer one."""
    file = submitted.with_name(HISTORY)
    version = [download, fingerprint([nbformat.writes(program)])]
    history = json.loads(file.read_text("utf-8")) if file.exists() and submitted.exists() else []
    others = [each for each in history if each[0] != download and each[1] != version[1]]
    if version in history and history[-1] in others:
        note = f"A later notebook from {history[-1][0]!r} counts. To go back, delete {submitted}."
        return nbformat.read(submitted, as_version=4), [note]
    if history[-1:] != [version]:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps([*history, version]), encoding="utf-8")
    return program, [f"This replaces a notebook from {name!r}." for name, _ in others[-1:]]


def fingerprint(parts: list) -> str:
    return sha256(repr(parts).encode()).hexdigest()


def forget_runs(course: Path, ids: Iterable[str]) -> None:
    for id in ids:
        for stamp in (course / "autograded" / id).glob(f"*/{STAMP}"):
            stamp.unlink()


def autograde(batch: Batch, id: str, name: str, program: NotebookNode, modules: list[File]) -> str:
    """Grade a notebook, unless this very one has been. Return why nbgrader failed, if it did."""
    course = batch.course
    submitted = notebook_path(course, "submitted", id, name)
    submitted.parent.mkdir(parents=True, exist_ok=True)
    for module in modules:
        submitted.with_name(own_name(module.path.name)).write_bytes(module.text)
    stamp = notebook_path(course, "autograded", id, name).with_name(STAMP)
    files = [course / "source" / name / f"{name}.ipynb", course / "nbgrader_config.py"]
    files += sorted(submitted.parent.glob("*.py"))
    inputs = fingerprint([nbformat.writes(program), *(f.read_bytes() for f in files if f.exists())])
    if stamp.exists() and stamp.read_text() == inputs:
        return ""

    stamp.unlink(missing_ok=True)
    # Keep an original that nbgrader collect put here.
    if submitted.exists() and b'"filled_in"' not in submitted.read_bytes():
        submitted.replace(submitted.with_suffix(".original"))
    with replacing(submitted) as draft:
        nbformat.write(program, draft)
    steps = (f"--Autograde.autograde_preprocessors={s.__module__}.{s.__name__}" for s in STEPS)
    problem = nbgrader(
        course, "autograde", name, f"--student={id}", "--force", *steps, *batch.options
    )
    if not problem:
        stamp.write_text(inputs)
    return problem
