"""Run as a solved lesson's last cell, in its kernel: report on it as one line of JSON."""

import inspect
import json
import pkgutil
import re
from pathlib import Path
from textwrap import dedent

import ipywidgets
import numpy as np

from fsaes.course.values import plain


def differs(ours, theirs):
    """Compare relative to the size of the whole, which must not be nothing."""
    ours, theirs = (np.asarray(plain(value), dtype=float) for value in [ours, theirs])
    size = np.abs(theirs).max()
    return not (ours.shape == theirs.shape and np.abs(ours - theirs).max() < 1e-3 * size)


def unlike_the_module(lesson):
    return [name for name, pair in lesson.get("same", {}).items() if differs(*pair)]


def make_slip(name, right, wrong):
    """Change one of the module's functions in place, so that all who imported it have the slip."""
    function = pkgutil.resolve_name(f"fsaes.models.{name}")
    source, namespace = dedent(inspect.getsource(function)), dict(function.__globals__)
    assert source.count(right) == 1
    exec(source.replace(right, wrong), namespace)
    function.__code__ = namespace[function.__name__].__code__


def moves(control):
    """Return the smallest moves that a student could make with a control."""
    if isinstance(control, ipywidgets.Dropdown):
        return [("index", n) for n in range(len(control.options)) if n != control.index]
    if isinstance(control, ipywidgets.Checkbox):
        return [("value", not control.value)]
    if isinstance(control, ipywidgets.FloatLogSlider):
        return [("value", control.value * control.base**control.step)]
    if isinstance(control.value, str):
        return [("value", "I like bananas")]
    steps = [control.value + control.step, control.value - control.step]
    return [("value", value) for value in steps if control.min <= value <= control.max]


def dead_controls(widget):
    row, view = widget.children
    for control in row.children:
        for trait, value in moves(control):
            opening, was = view.value, getattr(control, trait)
            setattr(control, trait, value)
            if view.value == opening or re.match(r"<b>\w+Error", view.value):
                yield f"{control.description} at {value}"
            setattr(control, trait, was)


def peak_bytes():
    status = Path("/proc/self/status")
    return status.exists() and int(re.search(r"VmHWM:\s*(\d+)", status.read_text())[1]) * 1024


def report(lesson, regression, slip=None):
    """With a slip, the `regression` cell runs once more, from where it first started."""
    widgets = [shown for shown in lesson["Out"].values() if type(shown) is ipywidgets.VBox]
    found = {
        "results": {name: float(f"{value:.5g}") for name, value in lesson["results"].items()},
        "untrue": [claim for claim, holds in lesson["claims"].items() if not holds],
        "compared": len(lesson.get("same", {})),
        "unlike the module": unlike_the_module(lesson),
        "widgets": len(widgets),
        "dead controls": [move for widget in widgets for move in dead_controls(widget)],
        "peak bytes": lesson["students_peak"],
    }
    if slip:
        make_slip(*slip)
        exec(regression, again := lesson["students_names"])
        found["unlike after a slip"] = unlike_the_module(again)
    print(json.dumps(found))
