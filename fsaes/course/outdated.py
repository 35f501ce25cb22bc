"""Notice an answer that Python still holds, though the cell that defined it no longer does."""

import os
import re
from typing import Any

from IPython import get_ipython

from fsaes.course.solutions import exercises

defined: dict[str, tuple[Any, str | None]] = {}  # by exercise: its answer, and that cell's id
outdated: dict[str, Any] = {}


def after_cell(result: Any) -> None:
    """A cell with a syntax error, or with a mistyped name after `def`, leaves the old answer."""
    names, cell = get_ipython().user_ns, getattr(result, "info", None)
    if cell is None or "NBGRADER_EXECUTION" in os.environ:  # grading keeps the best try
        return
    for name in exercises().keys() & names.keys():
        answer, home = defined.get(name, (None, None))
        tried = not result.success and re.search(rf"(?m)^(def|class) +{name}\b", cell.raw_cell)
        if names[name] is not answer:
            defined[name] = names[name], cell.cell_id
        elif tried or (home and home == cell.cell_id):
            outdated[name] = answer


def is_outdated(name: str, answer: Any) -> bool:
    return name in outdated and outdated[name] is answer


if get_ipython():
    get_ipython().events.register("post_run_cell", after_cell)
