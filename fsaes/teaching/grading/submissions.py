"""Sort the files that were handed in by student and assignment, and choose the attempt to grade."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from fsaes.classroom.files import platforms
from fsaes.teaching.grading import dates, students
from fsaes.teaching.grading.assignment import Assignment
from fsaes.teaching.grading.download import File, read_files
from fsaes.teaching.grading.places import by_place
from fsaes.teaching.grading.students import Student

WHICH_DATE = (
    "The dates could have the day or the month first, so both attempts were graded. To choose, "
    "take the earlier one out of the download."
)
SHARED_FOLDER = "Its folder has other notebooks for this assignment, each with a row of its own."


@dataclass
class Submission:
    """All that one student handed in, with the notebooks by assignment."""

    notebooks: dict[str, list[File]] = field(default_factory=dict)
    other_files: list[File] = field(default_factory=list)
    date_order: str = dates.DAY_FIRST
    doubt: str = ""  # why another row may be this student's too

    def add(self, file: File) -> None:
        if file.assignment:
            self.notebooks.setdefault(file.assignment, []).append(file)
        elif not platforms.RECEIPT.search(file.path.name):
            self.other_files.append(file)

    def choose(self, assignment: Assignment) -> tuple[File, list[str]]:
        """Return the latest attempt's fullest notebook, and what the instructor should know."""
        files = self.notebooks[assignment.name]
        answered = [assignment.n_answered(file.cells) for file in files]
        if len(files) == 1:
            return files[0], []
        read = [dates.read_date(file.date, self.date_order) for file in files]
        dated = all(read)
        times = [(dated and time) or datetime.min for time in read]
        # Browsers and Canvas give a later copy a higher number.
        numbers = [list(map(int, re.findall(r"\d+", file.path.name))) for file in files]
        *_, best = max(zip(times, answered, numbers, range(len(files)), strict=True))
        others = ", ".join(str(file) for file in files if file is not files[best])
        notes = [f"For {assignment.name}, {files[best]} was graded, and not {others}."]
        if answered[best] < max(answered):
            notes.append("An earlier attempt has more answers.")
        if not dated and len({file.date for file in files}) > 1:
            notes.append("The dates could not be read, so the fullest attempt was taken.")
        return files[best], notes

    def modules(self, notebook: File) -> list[File]:
        """Return the student's .py files beside a notebook, which it may import."""
        beside = (file for file in self.other_files if file.path.parent == notebook.path.parent)
        return [file for file in beside if file.path.suffix == ".py"]

    def unread(self) -> list[File]:
        notebooks = (file for files in self.notebooks.values() for file in files)
        modules = [module for notebook in notebooks for module in self.modules(notebook)]
        return [file for file in self.other_files if file not in modules]


def by_platform(files: list[File]) -> list[tuple[Student, str] | None]:
    receipts = {
        found["start"]: file.text.decode("utf-8-sig", "replace")
        for file in files
        if platforms.RECEIPT.search(file.path.name)
        if (found := platforms.BLACKBOARD.match(file.path.name))
    }
    users = students.blackboard_users((p for file in files for p in file.path.parts), receipts)
    canvas = students.canvas_folders([file.path for file in files if file.is_work])
    return [students.by_platform(file.path, users, canvas) for file in files]


def collect(
    download: Path, assignments: list[Assignment]
) -> tuple[dict[Student, Submission], list[File]]:
    """Return what each student handed in, and the files that are nobody's."""
    files, names = read_files(download), [each.name for each in assignments]
    if not any(file.is_work for file in files):
        return {}, files
    for file in files:
        likeness = [each.likeness(file.cells) for each in assignments]
        file.assignment = names[likeness.index(max(likeness))] if max(likeness) else ""

    handed_in: dict[Student, Submission] = defaultdict(Submission)
    nobodys = []
    places = by_place(files, download, names)
    for file, known, owners in zip(files, by_platform(files), places, strict=True):
        if known:
            owners, file.date = [known[0]], known[1]
        nobodys += [] if owners else [file]
        for student in owners:
            handed_in[student].add(file)
            if student.short_label and not known:
                handed_in[student].doubt = SHARED_FOLDER
    orders = dates.possible_orders(file.date for file in files)
    rows = (row for each in handed_in.items() for row in by_date_order(*each, orders, assignments))
    return dict(sorted(rows, key=lambda row: row[0].label)), nobodys


def by_date_order(
    student: Student, submission: Submission, orders: list[str], assignments: list[Assignment]
) -> list[tuple[Student, Submission]]:
    """Where the order of day and month decides which attempt is the latest, keep both readings."""
    readings = [replace(submission, date_order=order) for order in orders]
    due = [each for each in assignments if each.name in submission.notebooks]
    if len({tuple(own.choose(each)[0].path for each in due) for own in readings}) == 1:
        return [(student, readings[0])]
    return [
        (
            replace(
                student, label=f"{student.label} ({own.date_order})", short_label=student.label
            ),
            replace(own, doubt=WHICH_DATE),
        )
        for own in readings
    ]
