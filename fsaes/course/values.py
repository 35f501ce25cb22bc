"""Compare and show whatever an answer returns: numbers, lists, arrays or tensors."""

from typing import Any

import numpy as np

TOLERANCE = 1e-3  # so that an expected value can be written with three decimals
LONGEST = 200  # characters of one value in a message
MOST_NUMBERS = 9


def plain(value: Any, digits: int | None = None) -> Any:
    """Return a value in Python's own types. A function or a network becomes its name."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple | range):
        return [plain(part, digits) for part in value]
    if isinstance(value, dict):
        return {key: plain(part, digits) for key, part in value.items()}
    if isinstance(value, set):
        return sorted(value, key=repr)
    if isinstance(value, float) and digits is not None:
        return round(value, digits) + 0.0  # the sum turns -0.0 into 0.0
    return getattr(value, "__name__", type(value).__name__) if callable(value) else value


def matches(result: Any, expected: Any) -> bool:
    """Return whether two values have one shape, and the same text or nearly the same numbers.

    >>> matches((1, 2.0004), np.array([1, 2])), matches([None], [np.nan]), matches(["1"], [1])
    (True, False, False)
    """
    try:
        got, wanted = np.asarray(plain(result)), np.asarray(plain(expected))
        if wanted.dtype.kind == "U":
            return np.array_equal(got, wanted)
        if got.shape != wanted.shape or None in got.ravel().tolist() or got.dtype.kind == "U":
            return False
        return np.allclose(got.astype(float), wanted.astype(float), 0, TOLERANCE, equal_nan=True)
    except Exception:  # a student's function can return anything at all
        return False


def brief(value: Any) -> str:
    text = repr(plain(value, digits=3))
    return text if len(text) <= LONGEST else f"{text[:LONGEST]}..."


def outline(value: Any) -> str:
    """Like `brief`, but give only the shape of an array that is too large to follow by hand."""
    shape = tuple(getattr(value, "shape", ()))
    return f"<numbers of shape {shape}>" if np.prod(shape) > MOST_NUMBERS else brief(value)
