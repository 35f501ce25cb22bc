"""The ways that teachers write marks: 3, 2.5, "2,5", "3 / 5", "85%", or a word from a scale."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fsaes.classroom.files.sheet import NUMBER, plain
from fsaes.models.scale import DECIMALS, MAX_LEVELS

# Moodle puts an apostrophe before a sign. Google Forms writes "-- / 5" for no mark.
MARK = re.compile(
    rf"\s*'?(?:(?P<number>{NUMBER.pattern})|-+|\u2013|\u2014)"
    rf"(?P<suffix>\s*%|\s*/\s*(?P<top>{NUMBER.pattern}))?\s*"
)
WAITING = {"requires grading", "not yet graded", "needs grading", "not graded"}
RANGE = re.compile(r"(-?[\d.]+)\s*(?::|\.\.|-|to)\s*([\d.]+)(?::([\d.]+))?")

Scale = str | Sequence[float] | Sequence[str]


def as_number(text: str) -> float:
    return float(text.replace(",", "."))


def match_mark(cell: str) -> re.Match[str] | None:
    return MARK.fullmatch(unicodedata.normalize("NFKC", re.sub(r"\s*½", ".5", cell)))


def is_blank(cell: str) -> bool:
    """Say whether a cell means "nothing here yet"."""
    found = match_mark(cell)
    return not cell.strip() or plain(cell) in WAITING or bool(found and not found["number"])


@dataclass(frozen=True)
class Notation:
    """Turns cells into numbers and back. A word's number is its position on the scale."""

    levels: tuple[float, ...] | None = None  # the scale, where the teacher gave it
    words: tuple[str, ...] = ()
    decimal: str = "."
    suffix: str = ""  # such as " / 5"

    @classmethod
    def from_scale(cls, scale: Scale | None) -> "Notation":
        """Read a scale: numbers, a range with its step, or words from the lowest to the highest.

        >>> Notation.from_scale("1:3:0.5").levels
        (1.0, 1.5, 2.0, 2.5, 3.0)
        >>> Notation.from_scale("D,C,B,A").value("b")
        2.0
        """
        if scale is None:
            return cls()
        if isinstance(scale, str) and (span := RANGE.fullmatch(scale.strip())):
            low, high, step = (float(part or 1) for part in span.groups())
            count = (high - low) / step if step else 0
            if not 1 <= count < MAX_LEVELS or abs(count - round(count)) > 1e-6:
                raise ValueError(f"The scale {scale} must rise in 1 to 1,000 equal steps.")
            return cls(tuple(np.linspace(low, high, round(count) + 1).round(DECIMALS).tolist()))
        if isinstance(scale, str):
            scale = scale.split(";" if ";" in scale else ",")
        names = [str(level).strip() for level in scale]
        if len(set(map(plain, names))) != len(names) or len(names) < 2 or not all(names):
            raise ValueError(
                "The scale must list each possible score once, from the lowest to the highest, "
                f"such as 0,1,2,3 or 0:5:0.5 or D,C,B,A. It is {names}."
            )
        if all(map(NUMBER.fullmatch, names)):
            return cls(tuple(sorted(map(as_number, names))))
        return cls(tuple(map(float, range(len(names)))), tuple(names))

    def styled_like(self, cells: list[str]) -> "Notation":
        """Take over the decimal comma and the "/ 5" of a column of marks."""
        found = [] if self.words else list(filter(None, map(match_mark, cells)))
        comma = any("," in mark[0] for mark in found)
        suffix = next((mark["suffix"] for mark in found if mark["suffix"]), "")
        return replace(self, decimal="," if comma else ".", suffix=suffix)

    def value(self, cell: str) -> float:
        """Return a cell's mark, or NaN if it holds none."""
        if self.words:
            known, word = [plain(word) for word in self.words], plain(cell).replace("\u2212", "-")
            return float(known.index(word)) if word in known else np.nan
        found = match_mark(cell)
        return as_number(found["number"]) if found and found["number"] else np.nan

    def is_mark(self, cell: str) -> bool:
        return not np.isnan(self.value(cell))

    def score(self, value: float) -> str:
        """Write a score as a bare number or word. NaN is an empty cell."""
        if np.isnan(value):
            return ""
        if self.words:
            return self.words[round(value)]
        return f"{value + 0.0:.12g}".replace(".", self.decimal)

    def mark(self, value: float) -> str:
        """Write a score the way that the teacher's own column has them."""
        return self.score(value) + self.suffix
