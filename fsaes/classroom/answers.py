"""A class's answers and marks, as a sheet gives them."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fsaes.classroom.sheet import Sheet

NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d\d?)?")


@dataclass
class Answers:
    rows: list[int]
    names: list[str]  # the id where it is unique, or else "row 7"
    texts: list[str]
    marks: NDArray  # NaN where there is none
    unreadable: dict[int, str]  # by position: what stands in place of a number
    decimal: str

    def number(self, value: float) -> str:
        """Write a score the way that the teacher writes marks."""
        return f"{value + 0.0:.12g}".replace(".", self.decimal)

    def unreadable_report(self) -> str:
        if not self.unreadable:
            return ""
        cells = [f"row {self.rows[at]} ({cell!r})" for at, cell in self.unreadable.items()]
        return (
            f"Not a number, so not used as a mark: {some(cells)}. "
            "Type a number there, or leave the cell blank."
        )


def some(items: list[str], most: int = 10) -> str:
    more = f" and {len(items) - most} more" if len(items) > most else ""
    return ", ".join(items[:most]) + more


def read_answers(sheet: Sheet, text: str, score: str | None, id: str | None) -> Answers:
    """Take the named columns from a sheet. The marks and ids are optional unless named."""
    rows = sheet.row_numbers

    def optional(name: str | None, default: str) -> list[str]:
        if name is None and not sheet.has(default):
            return [""] * len(rows)
        return [cell.strip() for cell in sheet.column(name or default, f"--{default}")]

    ids, cells = optional(id, "id"), optional(score, "score")
    uses = Counter(ids)
    readable = {at: cell for at, cell in enumerate(cells) if NUMBER.fullmatch(cell)}
    return Answers(
        rows=rows,
        names=[i if i and uses[i] == 1 else f"row {row}" for i, row in zip(ids, rows, strict=True)],
        texts=sheet.column(text, "--text"),
        marks=np.array(
            [float(readable.get(at, "nan").replace(",", ".")) for at in range(len(rows))]
        ),
        unreadable={at: cell for at, cell in enumerate(cells) if cell and at not in readable},
        decimal="," if "," in "".join(readable.values()) else ".",
    )
