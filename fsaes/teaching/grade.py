"""`fsaes grade`: grade a folder or zip of notebooks with nbgrader, each in confinement."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from zipfile import BadZipFile

import joblib
import psutil
from tqdm.auto import tqdm

from fsaes.classroom.files import write_sheet
from fsaes.classroom.files.sheet import Sheet
from fsaes.classroom.reading.quiz import counted
from fsaes.teaching.grading import confinement, gradebook, limits, written
from fsaes.teaching.grading.assignment import Assignment
from fsaes.teaching.grading.copying import copying_notes, likely_authors
from fsaes.teaching.grading.download import File
from fsaes.teaching.grading.feedback import Outcome, points_so_far, still_to_mark, write_feedback
from fsaes.teaching.grading.outcomes import blank_outcomes, grade_assignment
from fsaes.teaching.grading.roster import Roster
from fsaes.teaching.grading.students import Student
from fsaes.teaching.grading.submissions import Submission, collect

UNFINISHED = ".unfinished"  # in the results folder, so that a stopped run goes on where it was
PARTIAL_TOTAL = "Not in canvas.csv, as this total lacks a notebook from another download."


def grade(
    course: str | Path,
    submissions: str | Path,
    out: str | Path | None = None,
    overwrite: bool = False,
    progress: bool = False,
    roster: str | Path | None = None,
    marks: str | Path | None = None,
    unconfined: bool = False,
) -> str:
    """Write grades.csv, written.csv and a page for each student, by default in COURSE/results."""
    course, submissions = Path(course), Path(submissions)
    handed_in, nobodys, due = read_submissions(course, submissions)
    out = Path(out or course / "results" / submissions.resolve().stem)
    table, unfinished = out / "grades.csv", out / UNFINISHED
    if table.exists() and not (overwrite or marks or unfinished.exists()):
        raise FileExistsError(f"{table} exists. Choose another --out, or add --overwrite.")
    listed = Roster(Path(roster)) if roster else None
    blanks = [outcome for assignment in due for outcome in blank_outcomes(assignment)]
    questions = written.by_key({student.label: blanks for student in handed_in})
    new_marks = written.read_marks(Path(marks), questions) if marks else {}
    runs_code = not unconfined and any(not outcome.is_written for outcome in blanks)
    unenforced = confinement.probe() if runs_code else []

    ids = {s.label: id for s, id in gradebook.gradebook_ids(course, handed_in).items()}
    (out / "feedback").mkdir(parents=True, exist_ok=True)
    if overwrite and not unfinished.exists():
        gradebook.forget_runs(course, ids.values())
    unfinished.touch()
    batch = gradebook.Batch(course, submissions, out, not unconfined)
    outcomes, notes = grade_all(batch, ids, handed_in, due, progress)

    lines = [f"This system does not enforce the cap on {cap}." for cap in unenforced]
    lines += [f"Left out, as it is no student's: {file.path}" for file in nobodys]
    if questions := written.by_key(outcomes):
        lines += written.store_marks(course, new_marks, questions, ids)
        lines += written.write_answers(out / "written.csv", questions)
    for label, id in ids.items():
        write_feedback(label, outcomes[label], notes[label], out / "feedback" / f"{id}.html")
    authors = likely_authors(handed_in)
    for assignment in (each for each in due if each.is_graded):
        for label, own in copying_notes(course, assignment, outcomes, authors).items():
            notes[label] += own
    header = ["student", *(outcome.exercise for outcome in blanks), "total", "to_mark", "notes"]
    rows = {s: grade_row(s.label, outcomes[s.label], notes[s.label]) for s in handed_in}
    lines += [f"{label}: {note}" for label, own in notes.items() for note in own]
    everyone, remarks = listed.join(header, rows) if listed else ([header, *rows.values()], [])
    write_sheet(Sheet(table, everyone, header_at=0), table)
    if listed and listed.is_canvas:
        partial = [
            student
            for student, submission in handed_in.items()
            if has_work_elsewhere(course, ids[student.label], submission, due)
        ]
        remarks += [f"{student.label}: {PARTIAL_TOTAL}" for student in partial]
        by_student = {student: outcomes[student.label] for student in handed_in}
        remarks.append(write_for_canvas(out / "canvas.csv", listed, by_student, partial))
    unfinished.unlink()

    lines += [
        *remarks,
        f"Graded {counted(len(rows), 'student')}. Wrote {table}, and a page each in "
        f"{out / 'feedback'}.",
    ]
    if waiting := sum(outcome.points is None for outcome in questions.values()):
        lines.append(
            f"Written answers still to mark: {waiting}. Fill in {out / 'written.csv'}, and run "
            "this again with --marks and that file."
        )
    return "\n".join(lines)


def read_submissions(
    course: Path, submissions: Path
) -> tuple[dict[Student, Submission], list[File], list[Assignment]]:
    """Return each student's files, those that are nobody's, and the assignments among them."""
    assignments = [Assignment(path) for path in sorted(course.glob("release/*/*.ipynb"))]
    if not assignments:
        raise FileNotFoundError(f"{course} has no assignment. Make one with fsaes assign.")
    if not submissions.exists():
        raise FileNotFoundError(f"There is no folder or zip {submissions}.")
    if (course / "submitted").resolve().is_relative_to(submissions.resolve()):
        raise ValueError(f"Move the submissions out of {submissions}, or run nbgrader autograde.")
    try:
        handed_in, nobodys = collect(submissions, assignments)
    except BadZipFile as error:
        raise ValueError(f"{submissions} is neither a folder nor a zip file.") from error
    due = [a for a in assignments if any(a.name in each.notebooks for each in handed_in.values())]
    if not due:
        raise ValueError(f"No file in {submissions} is a notebook with an exercise of {course}.")
    return handed_in, nobodys, due


def grade_all(
    batch: gradebook.Batch,
    ids: dict[str, str],
    handed_in: dict[Student, Submission],
    due: list[Assignment],
    progress: bool,
) -> tuple[dict[str, list[Outcome]], dict[str, list[str]]]:
    """Return each student's outcomes and notes. Each core takes one, as far as memory allows."""
    at_once = min(joblib.cpu_count(), max(psutil.virtual_memory().available // limits.MEMORY, 1))
    outcomes, notes = {}, {}
    cores = ThreadPoolExecutor(at_once)
    try:
        jobs = {
            s.label: cores.submit(grade_student, batch, ids[s.label], own, due)
            for s, own in handed_in.items()
        }
        for label in tqdm(jobs, "Grading", leave=False, disable=not progress):
            outcomes[label], notes[label] = jobs[label].result()
    finally:
        cores.shutdown(cancel_futures=True)  # after Ctrl+C, start no more
    return outcomes, notes


def grade_student(
    batch: gradebook.Batch, id: str, submission: Submission, due: list[Assignment]
) -> tuple[list[Outcome], list[str]]:
    results = [grade_assignment(batch, id, submission, each) for each in due]
    outcomes = [outcome for own, _ in results for outcome in own]
    notes = [*filter(None, [submission.doubt]), *(note for _, own in results for note in own)]
    if unread := submission.unread():
        notes.append(f"Handed in, but not graded: {', '.join(map(str, unread))}.")
    return outcomes, notes


def has_work_elsewhere(
    course: Path, id: str, submission: Submission, due: list[Assignment]
) -> bool:
    """Return whether an assignment gets 0 here only because its notebook is in another download."""
    missing = (each.name for each in due if each.name not in submission.notebooks)
    return any(gradebook.notebook_path(course, "submitted", id, name).exists() for name in missing)


def write_for_canvas(
    path: Path, roster: Roster, outcomes: dict[Student, list[Outcome]], partial: list[Student]
) -> str:
    anyone = next(iter(outcomes.values()))
    title = " + ".join(dict.fromkeys(outcome.assignment for outcome in anyone))
    totals = dict.fromkeys(outcomes, "")  # all take part in matching, since two may share a name
    for student, own in outcomes.items():
        if not still_to_mark(own) and student not in partial:
            totals[student] = f"{points_so_far(own):g}"
    rows = roster.for_canvas(title, sum(outcome.out_of for outcome in anyone), totals)
    write_sheet(Sheet(path, rows, header_at=0), path)
    students = counted(len(rows[2:]), "student")  # below the header and the points possible
    return f"Import {path} into Canvas. It has {students}: those whose work is all marked."


def grade_row(label: str, outcomes: list[Outcome], notes: list[str]) -> list[str]:
    points = [each.points for each in outcomes] + [points_so_far(outcomes), still_to_mark(outcomes)]
    return [label, *("" if n is None else f"{n:g}" for n in points), " ".join(notes)]
