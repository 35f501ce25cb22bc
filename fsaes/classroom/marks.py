"""Read a column of marks, asking where a guess could teach the scorer something false."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fsaes.classroom.notation import Notation, as_number, is_blank, match_mark

ZEROS = ["marks", "unmarked"]
THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


@dataclass
class MarkColumn:
    values: NDArray  # NaN where there is no mark
    unreadable: dict[int, str]  # by position: what stands in place of a mark, such as "EX"
    notes: list[str]
    sure_zeros: NDArray  # which are a mark of 0, in a column whose other zeros are not


def read_marks(
    cells: list[str],
    where: list[str],
    notation: Notation,
    zeros: str | None,
    picked: NDArray,
    written: NDArray,
) -> MarkColumn:
    """`where` names each cell's file and row. `picked` says which the teacher was asked to mark."""
    if zeros not in [None, *ZEROS]:
        raise ValueError(f"--zeros must be 'marks' or 'unmarked', not {zeros!r}.")
    values = np.array([notation.value(cell) for cell in cells])
    unreadable = {
        at: cell for at, cell in enumerate(cells) if np.isnan(values[at]) and not is_blank(cell)
    }
    notes = []
    if placeholder := find_placeholder(cells, unreadable, notation):
        unreadable = {at: cell for at, cell in unreadable.items() if cell != placeholder}
        notes.append(f"{placeholder!r} was taken to mean that an answer is not marked yet.")

    zero = values == 0
    # A pick's 0 is surely a mark, and an empty answer may be the only one with a blank.
    unsure = np.flatnonzero(written & ~picked)
    mostly_zero = zero[unsure].sum() > len(unsure) / 2 and not any(
        is_blank(cells[at]) for at in unsure
    )
    if zeros is None and not notation.words and mostly_zero:
        if np.nanmax(np.abs(values)) > 0:
            raise ValueError(
                f"{where[zero.argmax()]}: {zero.sum()} of the {len(cells)} marks are 0, and none "
                "is blank. Some platforms show 0 for an answer that is not marked yet. Is that so "
                "here? Add --zeros unmarked if it is, or --zeros marks if they are your marks."
            )
        zeros = "unmarked"
    placeholders = zeros == "unmarked" and not notation.words
    if placeholders:
        values[zero & ~picked] = np.nan
        kept = ", except where fsaes_pick asked for a mark" if picked.any() else ""
        notes.append(f"A 0 was taken to mean that an answer is not marked yet{kept}.")
    if not notation.words:
        check_numbers(cells, where, values)
    for at in np.flatnonzero(~np.isnan(values)):
        if notation.levels and not np.isclose(values[at], notation.levels).any():
            raise ValueError(
                f"{where[at]}: the mark {cells[at]} is not on the scale that you gave. "
                "Correct the mark, or add it to --scale."
            )
    return MarkColumn(values, unreadable, notes, zero & picked & placeholders)


def find_placeholder(cells: list[str], unreadable: dict[int, str], notation: Notation) -> str:
    """Return a platform's "Requires grading" in any language: one phrase, in place of blanks."""
    for cell, count in Counter(unreadable.values()).most_common(1):
        common = count >= 3 and all(cells)
        if common and len(cell.split()) > 1 and not notation.words:
            return cell
    return ""


def check_numbers(cells: list[str], where: list[str], values: NDArray) -> None:
    tops = {
        at: as_number(found["top"])
        for at, cell in enumerate(cells)
        if (found := match_mark(cell)) and found["top"]
    }
    top = Counter(tops.values()).most_common(1)[0][0] if tops else np.inf
    highest = np.nanmax([0, *values])
    for at, cell in enumerate(cells):
        if tops.get(at, top) != top or (at not in tops and values[at] > top):
            raise ValueError(
                f"{where[at]}: the mark is {cell}, but others are out of {top:g}. Give all marks "
                "out of the same total, and write a half as 0.5."
            )
        if THOUSANDS.fullmatch(cell) and highest > 100:
            raise ValueError(
                f"{where[at]}: {cell} could be {values[at]:g} or {1000 * values[at]:g}. "
                "Write it without a thousands separator."
            )
