"""A table of text cells, kept whole so that it can be written back with nothing lost."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

TITLE_ROWS = 20  # how far down the header may be
NUMBER = re.compile(r"[+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][+-]?\d\d?)?")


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
    changed: set[tuple[int, int]] = field(default_factory=set)  # (row number, column)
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
        """Put cells, by row number, into a column."""
        for number, cell in cells.items():
            self.rows[number - 1][at] = cell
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


def row_naming(top: list[list[str]], names: Sequence[str]) -> int | None:
    """Return the position of the first row that holds one of these names."""
    wanted = {plain(name) for name in names if not name.isdecimal()}
    widest = max(len(filled(row)) for row in top)
    # A title may be the bare name too, above a table of several columns.
    found = [at for at, row in enumerate(top) if wanted & set(map(plain, row))]
    wide = [at for at in found if len(filled(top[at])) > 1 or widest <= 2]
    return min(wide, default=None)


def find_header(rows: list[list[str]], names: Sequence[str]) -> int:
    """Return the header's position: by a column's name, or else the first row full of labels."""
    top = rows[:TITLE_ROWS]
    labels = [sum(not NUMBER.fullmatch(row[at].strip()) for at in filled(row)) for row in top]
    most = max(labels)
    last = max(filled(top[labels.index(most)]), default=0)
    # One column, such as the first, may have no title.
    by_shape = next(
        at
        for at, count in enumerate(labels)
        if count == most or (count == most - 1 and max(filled(top[at]), default=-1) >= last)
    )
    by_name = row_naming(top, names)
    if by_name is None:
        return by_shape
    # Below a row of labels, one name alone may be a pupil's one-word answer.
    several = len(set(map(plain, names)) & set(map(plain, top[by_name]))) > 1
    return by_name if by_name <= by_shape or labels[by_shape] == 1 or several else by_shape
