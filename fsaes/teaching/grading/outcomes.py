"""Grade one student's notebook for one assignment, and gather what there is to say."""

import re
from contextlib import suppress
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader.api import MissingEntry

from fsaes.teaching.grading import gradebook
from fsaes.teaching.grading.assignment import Assignment, answer_names
from fsaes.teaching.grading.cells import defined
from fsaes.teaching.grading.feedback import Outcome, errors, explanation
from fsaes.teaching.grading.program import graded_notebook
from fsaes.teaching.grading.running import DIED, NO_MEMORY, NO_PROCESS
from fsaes.teaching.grading.submissions import Submission
from fsaes.teaching.grading.testing import timed_out
from fsaes.teaching.worksheet import grade_id, role

STOPPED = {
    NO_MEMORY: "was stopped by the cap on memory",
    "File too large": "was stopped by the cap on a file's size",
    NO_PROCESS: "was stopped by the cap on processes",
    "Read-only file system|Operation not permitted": "tried to write outside its folder",
    "Network is unreachable|failure in name resolution": "tried to use the network",
}


def blank_outcomes(assignment: Assignment) -> list[Outcome]:
    outcomes = []
    for cell in assignment.graded:
        is_written, out_of = role(cell) == "written", cell.metadata.nbgrader.points
        answer_id = grade_id(cell if is_written else assignment.answer_for(cell))
        outcomes.append(Outcome(assignment.name, grade_id(cell), out_of, is_written, answer_id))
    return outcomes


def grade_assignment(
    batch: gradebook.Batch, id: str, submission: Submission, assignment: Assignment
) -> tuple[list[Outcome], list[str]]:
    course, name, outcomes = batch.course, assignment.name, blank_outcomes(assignment)
    if name not in submission.notebooks:
        return outcomes, [f"No notebook for {name}."]
    file, notes = submission.choose(assignment)
    own = graded_notebook(assignment, file.cells)
    submitted = gradebook.notebook_path(course, "submitted", id, name)
    program, versions = gradebook.latest_version(submitted, own, batch.download.resolve().name)
    notes += versions + outdated_marks(course, id, submitted, program)

    modules = submission.modules(file) if program is own else []
    problem = gradebook.autograde(batch, id, name, program, modules)
    autograded = gradebook.notebook_path(course, "autograded", id, name)
    ran = program if problem else nbformat.read(autograded, as_version=4)
    for outcome, released in zip(outcomes, assignment.graded, strict=True):
        describe(outcome, released, assignment, ran)
        if problem and not outcome.is_written:
            outcome.points, outcome.said = None, "The notebook could not be graded."
    read_points(course, id, outcomes, trust_tests=not problem)

    if problem:
        notes.append(f"nbgrader failed on {file}, so it has no points yet: {problem}")
    notes += lost_work(ran, assignment, outcomes)
    for outcome, released in zip(outcomes, assignment.graded, strict=True):
        if outcome.points != outcome.out_of and (note := assignment.not_run(file.cells, released)):
            notes.append(note)
    return outcomes, notes


def outdated_marks(course: Path, id: str, submitted: Path, program: NotebookNode) -> list[str]:
    """Tell of marks that a person gave to work which has changed. A new text needs a new mark."""
    if not submitted.exists() or gradebook.is_same_work(
        submitted, [c.source for c in program.cells]
    ):
        return []
    before = {grade_id(cell): cell.source for cell in nbformat.read(submitted, as_version=4).cells}
    notes, name = [], submitted.stem
    with gradebook.open_gradebook(course) as book, suppress(MissingEntry):
        for cell in (cell for cell in program.cells if role(cell) in ["test", "written"]):
            given = book.find_grade(grade_id(cell), name, name, id)
            if given.manual_score is None:
                continue
            mark = f"Your {given.manual_score:g} for {grade_id(cell)} was for another version"
            if role(cell) == "test":
                notes.append(f"{mark}, and it still counts.")
            elif before.get(grade_id(cell)) != cell.source:
                notes.append(f"{mark}, so it is to be marked again.")
                given.manual_score = None
                book.db.commit()
    return notes


def describe(
    outcome: Outcome, released: NotebookNode, assignment: Assignment, ran: NotebookNode
) -> None:
    """Fill in the answer that was graded, and what its test said."""
    at = list(map(grade_id, ran.cells)).index(outcome.grade_id)
    if outcome.is_written:
        if ran.cells[at].source != released.source:
            outcome.answer, outcome.points, outcome.said = ran.cells[at].source, None, ""
        return
    blank = assignment.answer_for(released)
    above = [cell for cell in ran.cells[:at] if cell.cell_type == "code" and role(cell) != "test"]
    names = set(answer_names(blank))
    tries = [c for c in above if grade_id(c) == grade_id(blank) or names & defined(c.source)]
    if tries:
        outcome.answer, outcome.said = tries[-1].source, explanation(tries[-1], ran.cells[at])


def read_points(course: Path, id: str, outcomes: list[Outcome], trust_tests: bool) -> None:
    """Take the points from the gradebook, where a person's overrule the tests'."""
    with gradebook.open_gradebook(course) as book, suppress(MissingEntry):
        for outcome in outcomes:
            where = outcome.grade_id, outcome.assignment, outcome.assignment, id
            given = book.find_grade(*where)
            if given.manual_score is not None or (trust_tests and not outcome.is_written):
                outcome.points = given.score
            with suppress(MissingEntry):  # Formgrader keeps a comment with the answer's cell
                outcome.comment = book.find_comment(outcome.answer_id, *where[1:]).manual_comment


def lost_work(ran: NotebookNode, assignment: Assignment, outcomes: list[Outcome]) -> list[str]:
    """Tell of code that did not run to its end, where that may have cost points."""
    notes = []
    if any(error.ename == DIED for cell in ran.cells for error in errors(cell)):
        notes.append(f"A cell of {assignment.name} stopped or hung Python, and was left out.")
    said = str([cell.get("outputs") for cell in ran.cells])
    notes += [
        f"A cell of {assignment.name} {note}."
        for sign, note in STOPPED.items()
        if re.search(sign, said)
    ]
    if all(outcome.points == outcome.out_of for outcome in outcomes if not outcome.is_written):
        return notes
    if any(timed_out(errors(cell)) for cell in ran.cells if role(cell) != "test"):
        notes.append(f"A cell of {assignment.name} ran too long, and was stopped.")
    for cell in ran.cells:
        for error in errors(cell):
            if error.ename == "ModuleNotFoundError" and role(cell) != "test":
                notes.append(f"{error.evalue[:100]}, so a cell of {assignment.name} was not run.")
    for outcome in outcomes:
        if missing := re.search(r"name ('\w+') is not defined", outcome.said):
            notes.append(
                f"{outcome.exercise} uses {missing[1]}, which no cell that was run defines."
            )
    return notes
