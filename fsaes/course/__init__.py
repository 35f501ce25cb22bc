"""What the lessons need besides the methods: checks, data with a banner, and widgets."""

from fsaes.course.checks import check
from fsaes.course.material import lesson_data, lesson_source, recorded
from fsaes.course.widgets import answer_card, live

__all__ = ["answer_card", "check", "lesson_data", "lesson_source", "live", "recorded"]
