"""Written answers as a table to mark, and the marks back from that table."""

import re
from itertools import count
from pathlib import Path
from typing import NamedTuple

from fsaes.classroom.files import read_sheets, write_sheet
from fsaes.classroom.files.sheet import NUMBER, Sheet
from fsaes.classroom.files.tabs import find_table
from fsaes.teaching.grading.feedback import Outcome
from fsaes.teaching.grading.gradebook import open_gradebook

COLUMNS = ["student", "question", "text", "score"]

Key = tuple[str, str]  # a student's label, and a question


class Mark(NamedTuple):
    score: float
    text: str  # the answer that it was given to, if the table has that

    def fits(self, answer: str) -> bool:
        """Compare only the words, since a spreadsheet may change line ends and first signs."""
        return not self.text.strip() or re.findall(r"\w+", self.text) == re.findall(r"\w+", answer)


def by_key(outcomes: dict[str, list[Outcome]]) -> dict[Key, Outcome]:
    """Name each written question by its id, after its assignment's name if two share one."""
    table = {}
    for student, own in outcomes.items():
        ids = [outcome.grade_id for outcome in own]
        for outcome in filter(lambda each: each.is_written, own):
            prefix = f"{outcome.assignment}/" if ids.count(outcome.grade_id) > 1 else ""
            table[student, prefix + outcome.grade_id] = outcome
    return table


def read_marks(path: Path, questions: dict[Key, Outcome]) -> dict[Key, Mark]:
    """Return the marks that are filled in. One wrong row refuses the whole file."""
    if not path.is_file():
        raise FileNotFoundError(f"There is no file {path}. Give --marks a copy of written.csv.")
    sheet = find_table(read_sheets(path, COLUMNS), re.compile("|".join(COLUMNS)))
    marks: dict[Key, Mark] = {}
    wanted = ["student", "question", "score"]
    if missing := [name for name in wanted if not sheet.named(name)]:
        raise ValueError(f"{path} has no column {missing[0]!r}. Start from written.csv.")
    columns = (sheet.column(sheet.named(name)[0]) for name in wanted)
    for number, *cells in zip(sheet.row_numbers, *columns, strict=True):
        student, question, score = map(str.strip, cells)
        if not score:
            continue
        # A spreadsheet drops the zeros from an id such as 007.
        alike = [key for key in questions if (key[0].lstrip("0"), key[1]) == (student, question)]
        key, where = (student, question), f"{path}, row {number}"
        if key not in questions and len(alike) != 1:
            raise ValueError(f"{where}: these submissions have no {question!r} of {student!r}.")
        key = key if key in questions else alike[0]
        mark = float(score.replace(",", ".")) if NUMBER.fullmatch(score) else -1
        if not 0 <= mark <= questions[key].out_of:
            raise ValueError(f"{where}: {score!r} is not from 0 to {questions[key].out_of:g}.")
        text = next((sheet.rows[number - 1][at] for at in sheet.named("text")), "")
        if marks.setdefault(key, Mark(mark, text)).score != mark:
            raise ValueError(f"{where}: an earlier row gives this answer another score.")
    return marks


def store_marks(
    course: Path, marks: dict[Key, Mark], questions: dict[Key, Outcome], ids: dict[str, str]
) -> list[str]:
    """Enter marks in the gradebook, as Formgrader does. Say which earlier ones they replace."""
    lines = []
    with open_gradebook(course) as book:
        for (student, question), row in marks.items():
            outcome = questions[student, question]
            name, mark = outcome.assignment, row.score
            if not row.fits(outcome.answer):
                lines.append(
                    f"{student}: the {mark:g} for {question} is for another text. Not used."
                )
                continue
            book.update_or_create_student(ids[student])
            book.update_or_create_submission(name, ids[student])
            given = book.find_grade(outcome.grade_id, name, name, ids[student])
            if given.manual_score not in [None, mark]:
                lines.append(
                    f"{student}: {question} was {given.manual_score:g}, and is now {mark:g}."
                )
            given.manual_score, given.needs_manual_grade = mark, False
            book.db.commit()
            outcome.points = given.score
    return lines


def write_answers(path: Path, questions: dict[Key, Outcome]) -> list[str]:
    """Write the table. An earlier one with marks that the gradebook lacks is kept beside it."""
    lines = []
    if path.exists() and has_other_marks(path, questions):
        names = (path.with_stem(f"{path.stem}_{n}") for n in count(1))
        kept = path.rename(next(name for name in names if not name.exists()))
        lines.append(f"{path} had other marks, and is now {kept}. To use them, add --marks {kept}.")
    rows = [
        [student, question, outcome.answer, "" if outcome.points is None else f"{outcome.points:g}"]
        for (student, question), outcome in sorted(questions.items(), key=lambda item: item[0][1])
        if outcome.answer
    ]
    write_sheet(Sheet(path, [COLUMNS, *rows], header_at=0), path)
    return lines


def has_other_marks(path: Path, questions: dict[Key, Outcome]) -> bool:
    try:
        marks = read_marks(path, questions)
    except ValueError:
        return True
    return any(questions[key].points != mark.score for key, mark in marks.items())
