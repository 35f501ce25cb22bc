"""The checks that every scorer makes of its texts and marks."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray


def as_texts(texts: Iterable[str]) -> list[str]:
    """Return a list of strings. A missing value is an empty answer."""
    if isinstance(texts, str) or getattr(texts, "ndim", 1) != 1:
        raise ValueError('Give a list or one column of texts, such as [text] or table["text"].')
    strings = []
    for position, text in enumerate(texts):
        if not isinstance(text, str) and pd.isna(text) is not True:
            raise ValueError(f"The answer at position {position} is {text!r}, which is not text.")
        strings.append(str(text) if isinstance(text, str) else "")
    return strings


def is_written(texts: list[str]) -> NDArray:
    """Return which answers hold a letter or a digit. The others, such as "-", count as empty."""
    return np.array([any(character.isalnum() for character in text) for text in texts], dtype=bool)


def as_marks(scores: ArrayLike, texts: list[str]) -> NDArray:
    """Return the marks as floats, with NaN for "not marked", if a scorer can learn from them."""
    given = np.asarray(scores, dtype=object)
    if given.shape != (len(texts),):
        raise ValueError(
            f"There are {len(texts)} texts and {given.size} scores. "
            "Give one score for each text, and NaN where it is not marked."
        )
    blank = np.array([pd.isna(score) or str(score).strip() == "" for score in given], dtype=bool)
    marks = pd.to_numeric(pd.Series(given), errors="coerce").to_numpy(float, na_value=np.nan)
    if (unreadable := np.flatnonzero(~blank & ~np.isfinite(marks))).size:
        raise ValueError(
            f"The score at position {unreadable[0]} is {given[unreadable[0]]!r}. "
            "Give a number, or NaN for an answer that is not marked."
        )

    written = is_written(texts)
    usable = marks[~blank & written]
    if usable.size == 0:
        raise ValueError("No written answer has a mark. Mark about 20, some weak and some strong.")
    if np.ptp(usable) == 0:
        raise ValueError(
            f"Every marked answer ({usable.size} in all) has the mark {usable[0]:g}. The scorer "
            "needs marks that differ: mark some weaker or stronger answers too."
        )
    # A mark without an answer can only show where the scale starts. A higher one may be a total.
    return np.where(~written & (marks > usable.min()), np.nan, marks)
