"""Instant feedback on an exercise."""

import os
import sys
from collections.abc import Callable, Mapping
from copy import deepcopy
from traceback import extract_tb
from typing import Any

import numpy as np

TOLERANCE = 1e-3  # so that an expected value can be written with three decimals
NOT_OWN_WORK = "This answer calls fsaes to do the work. Write the steps yourself."


def check(
    function: Callable,
    *args: Any,
    expect: Any,
    mistakes: Mapping[str, Any] | None = None,
    then: Callable[[Any], Any] | None = None,
) -> None:
    """Call a student's function and say how it did. It raises only while nbgrader runs it.

    `mistakes` maps a hint to the value that its mistake would give. `then` prepares the result for
    comparing, such as `sorted` where order does not matter.

    >>> check(abs, -2, expect=2)
    ✓ Right: abs gives 2.
    """
    said = verdict(function, args, expect, mistakes or {}, then)
    print(said)
    if os.environ.get("NBGRADER_EXECUTION") and not said.startswith("✓"):
        raise AssertionError("The visible check failed.")


def verdict(
    function: Callable, args: tuple, expect: Any, mistakes: Mapping[str, Any], then: Callable | None
) -> str:
    name = getattr(function, "__name__", "your answer")
    try:
        result = function(*deepcopy(args))
        if then and result is not None:
            result = then(result)
    except (Exception, SystemExit) as error:
        if type(error) is NotImplementedError:
            return f"○ Not tried yet: write {name} in the cell above, and run both cells again."
        lines = [step.line for step in extract_tb(error.__traceback__) if step.name == name]
        where = f"\n  It happened at: {lines[-1]}" if lines and lines[-1] else ""
        return f"✗ {name} raised {type(error).__name__}: {error}{where}"

    if matches(result, expect):
        return f"✓ Right: {name} gives {brief(result)}."
    if result is None:
        return f"✗ {name} returns nothing. End it with a return statement."
    hints = [f"\n  Hint: {hint}" for hint, value in mistakes.items() if matches(result, value)]
    return f"✗ {name} gives {brief(result)}, but it should give {brief(expect)}.{''.join(hints)}"


def own_work(function: Callable) -> Callable:
    """Wrap an answer so that it fails if it runs any code of fsaes. For hidden tests."""

    def watched(*args: Any, **options: Any) -> Any:
        modules = set()
        earlier = sys.getprofile()
        sys.setprofile(lambda frame, *_: modules.add(frame.f_globals.get("__name__", "")))
        try:
            result = function(*args, **options)
        finally:
            sys.setprofile(earlier)
        if any(name.partition(".")[0] == "fsaes" for name in modules - {__name__}):
            raise AssertionError(NOT_OWN_WORK)
        return result

    return watched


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
