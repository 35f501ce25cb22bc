"""When a file was handed in, from the date that a platform put into its name."""

import re
from collections.abc import Iterable
from datetime import datetime, timedelta
from functools import cache

TIME = re.compile(r"[ ,]+(\d\d?) ?[:._h]? ?(\d\d) ?(?:([ap])\.? ?m\.?)? *$", re.IGNORECASE)
STAMP = re.compile(r"\d{4}(-\d\d){5}")
EITHER_WAY = re.compile(r"(\d\d?)[-_/ ](\d\d?)[-_/ ]\d{4}")  # with dots, the day is always first
DAY_FIRST, MONTH_FIRST = "day first", "month first"
LANGUAGES = ["en", "de", "fr", "es", "it", "nl", "pt", "sv", "da", "nb", "pl", "tr"]


def possible_orders(dates: Iterable[str]) -> list[str]:
    """Return the one order that a download's dates prove, or else both.

    >>> possible_orders(["03-09-2026", "03-13-2026"])
    ['month first']
    """
    found = [list(map(int, date.groups())) for text in dates if (date := EITHER_WAY.match(text))]
    months = {
        DAY_FIRST: [second for _, second in found],
        MONTH_FIRST: [first for first, _ in found],
    }
    return [order for order in months if max(months[order], default=0) <= 12] or list(months)


@cache
def read_date(text: str, order: str) -> datetime | None:
    """Read a date such as "Mar 9, 2026 915 PM" or "9. März 2026 2115"."""
    if STAMP.fullmatch(text):
        return datetime.strptime(text, "%Y-%m-%d-%H-%M-%S")
    clock = timedelta()
    if (time := TIME.search(text)) and re.search(r"\d{4}", text[: time.start()]):
        hour = int(time[1]) % 12 + 12 * (time[3].lower() == "p") if time[3] else int(time[1])
        text, clock = text[: time.start()], timedelta(hours=hour, minutes=int(time[2]))
    if not text:
        return None
    import dateparser  # it is slow to import, and few downloads need it

    fields = "MDY" if order == MONTH_FIRST and EITHER_WAY.match(text) else "DMY"
    fields = "YMD" if re.match(r"\d{4}", text) else fields
    settings = {"DATE_ORDER": fields, "STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
    day = dateparser.parse(text, languages=LANGUAGES, settings=settings)
    return day and day + clock
