"""What the lessons need besides the methods: checks, data with a banner, and widgets."""

from fsaes.course.checks import check
from fsaes.course.material import lesson_data
from fsaes.course.widgets import answer_card, live

__all__ = ["answer_card", "check", "lesson_data", "live"]
