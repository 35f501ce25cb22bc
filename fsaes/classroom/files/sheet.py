"""A table of text cells, kept whole so that it can be written back with nothing lost."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from fsaes.classroom.files import titles

TITLE_ROWS = 20  # how far down the header may be
NUMBER = re.compile(r"[+-]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][+-]?\d\d?)?")

Cell = tuple[int, int]  # a row's number, from 1, and a column's position, from 0


def plain(name: str) -> str:
    """Return a name without its letter case, line breaks and extra spaces."""
    return " ".join(name.casefold().split())


def filled(row: Iterable[str]) -> list[int]:
    return [at for at, cell in enumerate(row) if cell.strip()]


@dataclass
class Sheet:
    path: Path
    rows: list[list[str]]  # all of them, with any title and blank rows
    header_at: int
    separator: str = ","
    encoding: str = "utf_8_sig"  # without the byte-order mark, Excel garbles accents
    tab: str | None = None  # its name, if it came from a workbook
    tabs: list[str] = field(default_factory=list)  # all that hold something
    book: bytes = b""  # that workbook as it was read, since the file may change before we write
    formulas: dict[Cell, bool] = field(default_factory=dict)  # and whether each has a result
    as_read: dict[Cell, str] = field(default_factory=dict)  # text that looks like a formula
    is_for_import: bool = False  # then that text is written as it was read, without a guard
    notes: list[str] = field(default_factory=list)
    formerly: dict[Cell, list[str]] = field(default_factory=dict)  # as older journals saw a cell
    former_titles: dict[int, str] = field(default_factory=dict)  # likewise, a row's answer's column
    changed: set[Cell] = field(default_factory=set)
    numeric: set[int] = field(default_factory=set)  # columns to store as numbers in a workbook

    @property
    def header(self) -> list[str]:
        return self.rows[self.header_at]

    @property
    def row_numbers(self) -> list[int]:
        """The rows below the header that hold something, numbered as a spreadsheet shows them."""
        below = enumerate(self.rows[self.header_at + 1 :], start=self.header_at + 2)
        return [number for number, row in below if "".join(row).strip()]

    def copy(self) -> "Sheet":
        rows = [list(row) for row in self.rows]
        return replace(self, rows=rows, changed=set(self.changed), numeric=set(self.numeric))

    def named(self, name: str) -> list[int]:
        return [at for at, title in enumerate(self.header) if plain(title) == plain(name)]

    def column(self, at: int, numbers: Sequence[int] | None = None) -> list[str]:
        numbers = self.row_numbers if numbers is None else numbers
        return [self.rows[number - 1][at] for number in numbers]

    def describe(self, at: int) -> str:
        title = " ".join(self.header[at].split())
        return f"{at + 1} {title if len(title) <= 50 else f'{title[:30]}...{title[-17:]}'!r}"

    def set_cells(self, at: int, cells: dict[int, str]) -> None:
        """Put cells, by row number, into a column. A formula is never replaced."""
        for number, cell in cells.items():
            if (number, at) not in self.formulas:
                self.rows[number - 1][at] = cell
                self.changed.add((number, at))

    def number(self, row: int, at: int, percent: bool = False) -> float | None:
        """Return the number that a workbook should store for a cell, or None if it is text."""
        text = self.rows[row - 1][at]
        figure = text.removesuffix("%") if percent else text
        if at not in self.numeric or row <= self.header_at + 1 or not NUMBER.fullmatch(figure):
            return None
        return float(figure.replace(",", ".")) / (1 if figure == text else 100)

    def keep_as_text(self, at: int, numbers: Sequence[int]) -> None:
        """A workbook may have taken an answer such as "=mass/volume" for a formula that fails."""
        failed = [number for number in numbers if self.formulas.get((number, at)) is False]
        if len(failed) > max(len(numbers) / 2, 2):
            raise ValueError(
                f"{self.path}: column {self.describe(at)} holds formulas without their results. "
                "Open the file in a spreadsheet, and save it again."
            )
        for number in failed:
            del self.formulas[number, at]
            self.changed.add((number, at))

    def set_column(self, name: str, cells: dict[int, str], numeric: bool = False) -> int:
        """Add a column, or refill it if an earlier run added it. Return its position."""
        if not self.named(name):
            for row in self.rows[self.header_at :]:
                row.append("")
            self.set_cells(len(self.header) - 1, {self.header_at + 1: name})
        at = self.named(name)[0]
        self.set_cells(at, cells)
        if numeric:
            self.numeric.add(at)
        return at


def find_header(rows: list[list[str]], names: Sequence[str]) -> int:
    """Return the header's position: by its titles, or else the first row that is full of labels."""
    top, wanted = rows[:TITLE_ROWS], {plain(name) for name in names if not name.isdecimal()}
    known = [
        sum(cell in wanted or bool(titles.USUAL.fullmatch(cell)) for cell in set(map(plain, row)))
        for row in top
    ]
    if max(known) > 1:
        return next(at for at, count in enumerate(known) if count > 1)

    # Only the columns that most rows fill count, so that a note in the margin makes no header.
    written = list(filter(filled, rows[: 5 * TITLE_ROWS]))
    uses = Counter(at for row in written for at in filled(row))
    main = {at for at, count in uses.items() if count > max(uses.values()) / 2}
    labels = [
        {at for at in main.intersection(filled(row)) if not NUMBER.fullmatch(row[at].strip())}
        for row in top
    ]
    # "Class: 7B" starts a title row. And the first column may have no title.
    usable = [at for at, row in enumerate(top) if labels[at] and not is_caption(row)]
    most = max((labels[at] for at in usable), key=len, default=set())
    full = (at for at in usable if len(labels[at]) == len(most) or labels[at] == most - {0})
    by_shape = next(full, next((at for at, row in enumerate(top) if filled(row)), 0))
    # Below a row of labels, one known title alone may be a pupil's one-word answer.
    above = (
        at for at in range(by_shape) if known[at] and len(filled(top[at])) >= min(len(main), 2)
    )
    return next(above, by_shape)


def is_caption(row: list[str]) -> bool:
    return bool(re.match(r"[^\W\d]+:( |$)", row[filled(row)[0]].strip())) and len(filled(row)) > 1
