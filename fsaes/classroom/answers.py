"""A class's answers and marks, from whatever file holds them."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fsaes.classroom import columns
from fsaes.classroom.columns import Column, UnclearColumn
from fsaes.classroom.files import limits, read_sheets, titles
from fsaes.classroom.files.documents import UNREADABLE
from fsaes.classroom.files.markup import ELEMENT, holds_html, html_text
from fsaes.classroom.files.sheet import Sheet, filled, plain
from fsaes.classroom.marks import read_marks
from fsaes.classroom.notation import Notation, Scale
from fsaes.models.inputs import is_written

PICTURE = "it holds a picture"


@dataclass
class Answers:
    sheet: Sheet
    text_column: int
    score_column: int | None
    notation: Notation
    rows: list[int]
    names: list[str]  # the id where it is unique, or else "row 7"
    texts: list[str]
    marks: NDArray  # NaN where there is none
    sure_zeros: NDArray
    unreadable: dict[int, str]  # by position: what stands in place of a mark
    missing: dict[int, str]  # by position: why a submission's text could not be read
    partial: dict[int, str]  # likewise, where only a part of it could not
    notes: list[str]  # what was assumed, for the teacher to check

    def by_row(self, cells: list[str]) -> dict[int, str]:
        return dict(zip(self.rows, cells, strict=True))

    def put_marks(self, sheet: Sheet, cells: dict[int, str]) -> int:
        """Write marks into a copy of the sheet, adding a column if need be. Return its position."""
        if self.score_column is None:
            return sheet.set_column("score", cells, numeric=not self.notation.words)
        sheet.set_cells(self.score_column, cells)
        return self.score_column

    def columns_used(self) -> str:
        used = f"The answers are in column {self.sheet.describe(self.text_column)}"
        if self.score_column is None:
            return f"{used}."
        return f"{used}, and your marks in column {self.sheet.describe(self.score_column)}."

    def warnings(self) -> list[str]:
        found = list(self.notes)
        if self.unreadable:
            cells = some(
                [f"row {self.rows[at]} ({cell!r})" for at, cell in self.unreadable.items()]
            )
            found.append(
                f"Not on the scale, so not used as a mark: {cells}."
                if self.notation.words
                else f"Not a number, so not used as a mark: {cells}. Type a number there, or leave "
                "the cell blank. For letters or words, list them lowest first: --scale D,C,B,A."
            )
        if self.missing:
            files = some([f"{self.names[at]} ({why})" for at, why in self.missing.items()])
            found.append(f"Unreadable, so left for you to mark: {files}.")
        return found


def some(items: list[str], most: int = 10) -> str:
    more = f" and {len(items) - most} more" if len(items) > most else ""
    return ", ".join(items[:most]) + more


def read_class(
    file: str | Path,
    *,
    text: Column | None = None,
    score: Column | None = None,
    id: Column | None = None,
    sheet: str | None = None,
    scale: Scale | None = None,
    zeros: str | None = None,
    language: str = "en",
) -> Answers:
    """Read a CSV, TSV or xlsx file, or a folder or zip of documents. docs/files.md has the rules.

    A column is given by its name, the start of its name, or its number from 1.
    """
    notation = Notation.from_scale(scale)
    names = [str(text or "text"), str(score or "score"), str(id or "id")]
    table = choose_tab(read_sheets(Path(file), names, language), sheet, text)
    if not table.row_numbers:
        raise ValueError(f"{file} has a header but no answers. Put one in each row below it.")
    text_at = columns.find_text(table, text)
    score_at = columns.find_score(table, score, text_at, notation)
    if score_at == text_at:
        raise columns.unclear(
            table, ": the answers and the marks need different columns", "--score"
        )
    id_at = columns.find_id(table, id, [text_at, score_at])

    rows = pupils_rows(table, text_at, score_at, notation)
    limits.check_count(len(rows), table.path)
    where = [f"{file}, row {row}" for row in rows]

    def cells(at: int | None) -> list[str]:
        return [""] * len(rows) if at is None else [cell.strip() for cell in table.column(at, rows)]

    def added(name: str) -> list[str]:
        return cells(next(iter(table.named(name)), None))

    texts, problems = table.column(text_at, rows), added(UNREADABLE)
    notes = header_notes(table, text_at)
    # A workbook may have taken an answer for a formula. Setting the cell makes it text again.
    table.set_cells(text_at, {n: t for n, t in zip(rows, texts, strict=True) if t.startswith("=")})
    if holds_html(texts):
        problems = [PICTURE * ("<img" in cell) for cell in texts]
        texts = [html_text(cell) if ELEMENT.search(cell) else cell for cell in texts]
        notes.append("The answers are HTML, so their tags were left out when reading them.")
    for answer, place in zip(texts, where, strict=True):
        limits.check_words(answer, place)
    if left_out := table.row_numbers[len(rows) :]:
        notes.append(f"Taken as a total, and not as a pupil: row {some(list(map(str, left_out)))}.")

    picked = np.array([bool(cell) for cell in added("fsaes_pick")])
    marks = read_marks(cells(score_at), where, notation, zeros, picked, is_written(texts))
    if score_at is not None and not notation.words:
        table.numeric.add(score_at)
    ids, uses = cells(id_at), Counter(cells(id_at))
    return Answers(
        sheet=table,
        text_column=text_at,
        score_column=score_at,
        notation=notation.styled_like(cells(score_at)),
        rows=rows,
        names=[i if i and uses[i] == 1 else f"row {row}" for i, row in zip(ids, rows, strict=True)],
        texts=texts,
        marks=marks.values,
        sure_zeros=marks.sure_zeros,
        unreadable=marks.unreadable,
        missing={at: why for at, why in enumerate(problems) if why and not texts[at].strip()},
        partial={at: why for at, why in enumerate(problems) if why and texts[at].strip()},
        notes=notes + marks.notes,
    )


def choose_tab(sheets: list[Sheet], tab: str | None, text: Column | None) -> Sheet:
    """Return the tab that is named, or else the only one with answers in it."""
    if sheets[0].tab is None or (tab is None and len(sheets) == 1):
        return sheets[0]
    found = [sheet for sheet in sheets if tab is not None and plain(str(sheet.tab)) == plain(tab)]
    for sheet in sheets if tab is None else []:
        with suppress(UnclearColumn):
            columns.find_text(sheet, text)
            if len(sheet.header) > 1 and sheet.row_numbers:  # not a tab of notes
                found.append(sheet)
    if len(found) != 1:
        tabs = ", ".join(repr(sheet.tab) for sheet in sheets)
        raise ValueError(f"{sheets[0].path} has the sheets {tabs}. Choose one with --sheet.")
    return found[0]


def header_notes(sheet: Sheet, text: int) -> list[str]:
    """Say which row is the header, unless that is beyond doubt."""
    usual = any(titles.USUAL.fullmatch(plain(title)) for title in sheet.header)
    if not any(map(filled, sheet.rows[: sheet.header_at])) and (usual or "?" in sheet.header[text]):
        return []
    return [f"Row {sheet.header_at + 1} was taken as the header, so the pupils start below it."]


def pupils_rows(sheet: Sheet, text: int, score: int | None, notation: Notation) -> list[int]:
    """Return the row numbers, less those at the foot that sum the others up."""
    rows = sheet.row_numbers
    while len(rows) > 1:
        last = sheet.rows[rows[-1] - 1]
        first, unanswered = filled(last)[0], not last[text].strip()
        labelled, adds_up = bool(titles.TOTAL.fullmatch(plain(last[first]))), False
        if score is not None and not notation.words:
            above = pd.Series(map(notation.value, sheet.column(score, rows[:-1])))
            value = notation.value(last[score])
            near = np.isclose(value, [above.sum(), above.mean()], atol=0.051).any()
            adds_up = bool(near) and value != 0 and value not in above.to_numpy()
        # A pupil may answer "mean", so a label in place of an answer is not enough.
        nameless = first == text and (text > 0 or adds_up)
        if not ((labelled or adds_up) if unanswered else (labelled and nameless)):
            break
        rows = rows[:-1]
    return rows
