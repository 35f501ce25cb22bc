"""What the lessons need besides the methods: checks, data with a banner, and widgets."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from fsaes.course.checks import check, own_work

if TYPE_CHECKING:
    from fsaes.course.material import lesson_data, lesson_source, recorded
    from fsaes.course.widgets import answer_card, live

__all__ = ["answer_card", "check", "lesson_data", "lesson_source", "live", "own_work", "recorded"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that grading a notebook does not wait for pandas and matplotlib.
    if name in __all__:
        module = "widgets" if name in ["answer_card", "live"] else "material"
        return getattr(import_module(f"fsaes.course.{module}"), name)
    raise AttributeError(f"module 'fsaes.course' has no attribute {name!r}")
