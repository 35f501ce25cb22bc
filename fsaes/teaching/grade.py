"""`fsaes grade`: grade a folder or zip of notebooks with nbgrader. It runs the students' code."""

from collections.abc import Iterator
from itertools import count
from pathlib import Path
from zipfile import BadZipFile

import nbformat
from nbformat import NotebookNode
from nbgrader.api import Gradebook
from tqdm.auto import tqdm

from fsaes.classroom.files import write_sheet
from fsaes.classroom.files.sheet import Sheet
from fsaes.teaching.feedback import Outcome, explanation, write_feedback
from fsaes.teaching.nbgrader_command import nbgrader
from fsaes.teaching.students import folder_name
from fsaes.teaching.submissions import Assignment, Submission, collect
from fsaes.teaching.worksheet import role


def grade(
    course: str | Path,
    submissions: str | Path,
    out: str | Path | None = None,
    overwrite: bool = False,
    progress: bool = False,
) -> str:
    """Write grades.csv and a page for each student, in `out` or in the course's results folder."""
    course, submissions = Path(course), Path(submissions)
    assignments = [Assignment(path) for path in sorted(course.glob("release/*/*.ipynb"))]
    if not assignments:
        raise FileNotFoundError(f"{course} has no assignment. Make one with fsaes assign.")
    if not submissions.exists():
        raise FileNotFoundError(f"There is no folder or zip {submissions}.")
    if (course / "submitted").resolve().is_relative_to(submissions.resolve()):
        raise ValueError(f"Move the submissions out of {submissions}, or run nbgrader autograde.")
    out = Path(out or course / "results" / submissions.resolve().stem)
    if (table := out / "grades.csv").exists() and not overwrite:
        raise FileExistsError(f"{table} exists. Choose another --out, or add --overwrite.")
    try:
        handed_in = collect(submissions, assignments)
    except BadZipFile as error:
        raise ValueError(f"{submissions} is neither a folder nor a zip file.") from error
    due = [a for a in assignments if any(a.name in each.notebooks for each in handed_in.values())]
    if not due:
        raise ValueError(f"No file in {submissions} is a notebook with an exercise of {course}.")

    (out / "feedback").mkdir(parents=True, exist_ok=True)
    rows, lines, ids = [], [], unique_ids(list(handed_in))
    for name, submission in tqdm(handed_in.items(), "Grading", leave=False, disable=not progress):
        outcomes, notes = grade_student(course, ids[name], submission, due)
        write_feedback(name, outcomes, notes, out / "feedback" / f"{ids[name]}.html")
        points = [outcome.points for outcome in outcomes]
        rows.append([name, *(f"{n:g}" for n in [*points, sum(points)]), " ".join(notes)])
        lines += [f"{ids[name]}: {note}" for note in notes]
    header = ["student", *(outcome.exercise for outcome in outcomes), "total", "notes"]
    write_sheet(Sheet(table, [header, *rows], header_at=0), table)
    lines.append(
        f"Graded {len(rows)} students. Wrote {table}, and a page each in {out / 'feedback'}."
    )
    return "\n".join(lines)


def unique_ids(students: list[str]) -> dict[str, str]:
    """Keep apart two students whose names differ only in case or punctuation."""
    ids: dict[str, str] = {}
    for name in students:
        taken, first = {id.casefold() for id in ids.values()}, folder_name(name)
        options = (first if n == 1 else f"{first}_{n}" for n in count(1))
        ids[name] = next(id for id in options if id.casefold() not in taken)
    return ids


def grade_student(
    course: Path, id: str, submission: Submission, due: list[Assignment]
) -> tuple[list[Outcome], list[str]]:
    outcomes, notes = [], []
    for assignment in due:
        name = assignment.name
        nothing = [
            Outcome(name, exercise_name(test), test.metadata.nbgrader.points)
            for _, test in exercises(assignment.notebook)
        ]
        if not (versions := submission.notebooks.get(name)):
            others = ", ".join(map(repr, submission.other_files))
            notes.append(
                f"No notebook for {name}." + (f" Not readable as one: {others}." * bool(others))
            )
            outcomes += nothing
            continue
        # Of equally complete versions take the last, since platforms sort attempts by date.
        answered = [len(assignment.answers(cells)) for _, cells in versions]
        file, cells = versions[max(range(len(versions)), key=lambda at: (answered[at], at))]
        if len(versions) > 1:
            notes.append(f"Of {len(versions)} notebooks for {name}, {file!r} was graded.")
        submit(assignment.filled_in(cells), course / "submitted" / id / name / f"{name}.ipynb")
        if nbgrader(course, "autograde", name, f"--student={id}", "--force"):
            notes.append(
                f"{file!r} crashed or hung the grader, so it has 0. It needs a person's look."
            )
            for outcome in nothing:
                outcome.said = "The notebook could not be run to its end."
            outcomes += nothing
        else:
            outcomes += graded(course, id, name)
    return outcomes, notes


def submit(notebook: NotebookNode, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    # Keep an original that nbgrader collect put here.
    if path.exists() and b'"filled_in"' not in path.read_bytes():
        path.replace(path.with_suffix(".original"))
    nbformat.write(notebook, path)


def exercise_name(test: NotebookNode) -> str:
    return test.metadata.nbgrader.grade_id.removesuffix("_test")


def exercises(notebook: NotebookNode) -> Iterator[tuple[NotebookNode, NotebookNode]]:
    """Yield each test cell with the answer cell before it."""
    answer = None
    for cell in notebook.cells:
        if role(cell) == "answer":
            answer = cell
        elif role(cell) == "test":
            yield answer or cell, cell


def graded(course: Path, id: str, name: str) -> list[Outcome]:
    """Read the points from nbgrader's gradebook, where an instructor's own overrule the tests'."""
    notebook = nbformat.read(course / "autograded" / id / name / f"{name}.ipynb", as_version=4)
    outcomes = []
    with Gradebook(f"sqlite:///{course.resolve() / 'gradebook.db'}", "fsaes") as book:
        for answer, test in exercises(notebook):
            given = book.find_grade(test.metadata.nbgrader.grade_id, name, name, id)
            said = explanation(answer, test)
            outcomes.append(
                Outcome(
                    name, exercise_name(test), given.max_score, given.score, answer.source, said
                )
            )
    return outcomes
