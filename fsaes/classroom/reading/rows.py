"""Rows that are not pupils: further headings at the top, and totals at the foot."""

import re

import numpy as np
import pandas as pd

from fsaes.classroom.files import titles
from fsaes.classroom.files.sheet import Sheet, filled, plain
from fsaes.classroom.reading.columns import SAMPLE
from fsaes.classroom.reading.notation import Notation, is_blank

MOST_HEADINGS, FEWEST_PUPILS = 3, 5
FIGURE = re.compile(r"[-+]?\d[\d\s.,:/%TZ+-]*")  # a number, a mark or a date
BRACKETED = re.compile(r"[(\[{].*[)\]}]", re.DOTALL)


def count_headings(sheet: Sheet, numbers: list[int]) -> int:
    """Count the rows under the header that describe the columns, as units or longer titles do."""
    # Qualtrics ends its headings with a row of codes in braces.
    for count, number in enumerate(numbers[: min(MOST_HEADINGS, len(numbers) - 1)], start=1):
        if (row := sheet.rows[number - 1])[1:] and all(c[:2] + c[-1:] == '{"}' for c in row if c):
            return count
    below = numbers[MOST_HEADINGS:SAMPLE]
    if len(below) < FEWEST_PUPILS:
        return 0
    columns = [[c.strip() for c in sheet.column(at, below)] for at in range(len(sheet.header))]
    figures = [
        at
        for at, cells in enumerate(columns)
        if any(cells) and all(FIGURE.fullmatch(cell) or is_blank(cell) for cell in cells)
    ]
    ids = [
        at
        for at, title in enumerate(sheet.header)
        if titles.PUPILS.fullmatch(plain(title)) and all(columns[at])
    ]

    def is_heading(row: list[str]) -> bool:
        cells = [cell.strip() for cell in row]
        words = [cells[at] for at in figures if not is_blank(cells[at])]
        words = [cell for cell in words if not FIGURE.fullmatch(cell)]
        # An absent pupil has words for marks too, but the same one throughout, and a name.
        retitles = len(set(words)) == len(figures) > 1 and all(cells)
        is_nameless = bool(ids) and not any(cells[at] for at in ids)
        is_no_work = bool(words) or all(map(is_blank, cells))
        is_bracketed = all(BRACKETED.fullmatch(cell) for cell in cells if cell)
        names_units = any(titles.UNITS.fullmatch(plain(cells[at])) for at in ids)
        return (
            retitles or names_units or (is_nameless and is_no_work) or (is_bracketed and bool(ids))
        )

    top = [is_heading(sheet.rows[number - 1]) for number in numbers[:MOST_HEADINGS]]
    return [*top, False].index(False)


def count_totals(sheet: Sheet, numbers: list[int], texts: list[int], score: int | None) -> int:
    """Count the rows at the foot that sum the others up."""
    rows = list(numbers)
    while len(rows) > 1 and is_total(sheet, rows, texts, score):
        rows.pop()
    return len(numbers) - len(rows)


def is_total(sheet: Sheet, rows: list[int], texts: list[int], score: int | None) -> bool:
    last = sheet.rows[rows[-1] - 1]
    first = filled(last)[0]
    is_labelled = bool(titles.TOTAL.fullmatch(plain(last[first])))
    if not any(last[at].strip() for at in texts):
        return is_labelled or adds_up(sheet, rows, score)
    # A pupil may answer "mean", so a label in place of an answer is not enough.
    has_no_name = first in texts and (first > 0 or adds_up(sheet, rows, score))
    return is_labelled and has_no_name


def adds_up(sheet: Sheet, rows: list[int], score: int | None) -> bool:
    if score is None:
        return False
    *above, last = map(Notation().value, sheet.column(score, rows))
    marks = pd.Series(above)
    near = np.isclose(last, [marks.sum(), marks.mean()], atol=0.051).any()
    return bool(near) and last != 0 and last not in above
