"""Instant feedback on an exercise."""

from collections.abc import Callable, Mapping
from copy import deepcopy
from traceback import extract_tb
from typing import Any

import numpy as np

TOLERANCE = 1e-3  # so that an expected value can be written with three decimals


def check(
    function: Callable,
    *args: Any,
    expect: Any,
    mistakes: Mapping[str, Any] | None = None,
    then: Callable[[Any], Any] | None = None,
) -> None:
    """Call a student's function and say how it did. Never raises.

    `mistakes` maps a hint to the value that its mistake would give. `then` prepares the result for
    comparing, such as `sorted` where order does not matter.

    >>> check(abs, -2, expect=2)
    ✓ Right: abs gives 2.
    """
    name = getattr(function, "__name__", "your answer")
    try:
        result = function(*deepcopy(args))
        if then and result is not None:
            result = then(result)
    except NotImplementedError:
        print(f"○ Not tried yet: write {name} in the cell above, and run both cells again.")
        return
    except (Exception, SystemExit) as error:
        lines = [step.line for step in extract_tb(error.__traceback__) if step.name == name]
        where = f"\n  It happened at: {lines[-1]}" if lines and lines[-1] else ""
        print(f"✗ {name} raised {type(error).__name__}: {error}{where}")
        return

    if matches(result, expect):
        print(f"✓ Right: {name} gives {brief(result)}.")
    elif result is None:
        print(f"✗ {name} returns nothing. End it with a return statement.")
    else:
        print(f"✗ {name} gives {brief(result)}, but it should give {brief(expect)}.")
        for hint, value in (mistakes or {}).items():
            if matches(result, value):
                print(f"  Hint: {hint}")


def as_array(value: Any) -> np.ndarray:
    return np.asarray(value.detach().tolist() if hasattr(value, "detach") else value, dtype=float)


def matches(result: Any, expected: Any) -> bool:
    try:
        if np.asarray(expected).dtype.kind == "U":
            return np.array_equal(result, expected)
        got, wanted = as_array(result), as_array(expected)
    except Exception:  # a student's function can return anything at all
        return False
    return got.shape == wanted.shape and np.allclose(got, wanted, 0, TOLERANCE, equal_nan=True)


def brief(value: Any) -> str:
    try:
        value = np.round(as_array(value) if hasattr(value, "detach") else value, 3).tolist()
    except Exception:
        value = repr(value)
    text = str(value)
    return text if len(text) <= 200 else f"{text[:200]}..."
