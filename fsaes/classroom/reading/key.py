"""A quiz's key: a table with a row for each question, its model answers, scale and rubric."""

import re
from pathlib import Path
from typing import NamedTuple

from fsaes.classroom.files import limits, read_sheets
from fsaes.classroom.files.documents import read_file, submission, within_limits
from fsaes.classroom.files.sheet import plain
from fsaes.classroom.files.tabs import find_table

QUESTION = re.compile(r"(question|column|title|item|task|trait|q)s?( (text|title|name|id|no))?")
ANSWER = re.compile(
    r"((model|right|correct|reference|sample)[ _]?)?(answer|reference|key)s?[ _]?\d*"
)
TITLES = re.compile(rf"{QUESTION.pattern}|{ANSWER.pattern}|scale|wording|rubric")


class KeyRow(NamedTuple):
    question: str  # its title in the quiz, or the start of that
    references: list[str]
    scale: str
    wording: str
    rubric: str


def read_key(path: Path, language: str, encoding: str | None) -> list[KeyRow]:
    usual = ["question", "scale", "model answer", "reference", "rubric"]
    sheet = find_table(read_sheets(path, usual, language, encoding), TITLES)
    titles = list(map(plain, sheet.header))
    questions = [at for at, title in enumerate(titles) if QUESTION.fullmatch(title)]
    answers = [at for at, title in enumerate(titles) if ANSWER.fullmatch(title)]
    if not questions or not (answers or {"scale", "rubric"} & set(titles)):
        raise ValueError(
            f"{path} needs the columns 'question', and 'model answer', 'scale' or 'rubric'."
        )
    if not sheet.row_numbers:
        raise ValueError(f"{path} has a header but no questions. Put one in each row below it.")
    known = {*questions[:1], *answers, *sheet.named("scale"), *sheet.named("wording")}
    if unknown := [
        sheet.describe(at) for at, t in enumerate(titles) if "answer" in t and at not in known
    ]:
        raise ValueError(f"{path}, column {unknown[0]}: call it 'model answer', or take it out.")
    rows = []
    for number in sheet.row_numbers:
        cells = [cell.strip() for cell in sheet.rows[number - 1]]
        for at, cell in enumerate(cells):
            if problem := limits.excess(cell):
                where = f"{path}, row {number}, column {sheet.describe(at)}"
                raise limits.TooLarge(f"{where}: it {problem}. Shorten it.")
        if not cells[questions[0]]:
            raise ValueError(f"{path}, row {number}: say which question this is about.")
        scale, wording, rubric = (
            "".join(cells[at] for at in sheet.named(n)[:1]) for n in ["scale", "wording", "rubric"]
        )
        if re.fullmatch(r"\d+(:\d\d){2}|\d{4}-\d\d-\d\d.*", scale):
            raise ValueError(
                f"{path}, row {number}: the spreadsheet has made a time or a date of the scale. "
                "Write it as 0 to 3, or as 0,1,2,3."
            )
        rows.append(
            KeyRow(
                cells[questions[0]],
                [cells[at] for at in answers if cells[at]],
                scale,
                wording,
                rubric,
            )
        )
    return rows


def read_rubric(path: Path, language: str) -> str:
    content = read_file(path)
    rubric = submission(path.name, lambda: content, language=language, encoding=None)
    rubric = within_limits(rubric)
    if rubric.problem or not rubric.text:
        raise ValueError(f"The rubric {path} cannot be used: {rubric.problem or 'it is empty'}.")
    return rubric.text
