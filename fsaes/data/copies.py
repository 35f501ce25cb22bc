"""When two answers are the same. Every part of fsaes that speaks of a copy asks here."""

import re

WORD = re.compile(r"[^\W\d_]{3}")


def wording(text: str) -> str:
    """Return what the copies of an answer share: all but spacing, capitals and the last full stop.

    In an answer of symbols alone, the capitals are a part of what it says.

    >>> wording(" It  LEAKS!") == wording("it leaks."), wording("Bb") == wording("bb")
    (True, False)
    """
    text = " ".join(text.split())
    return text.casefold().rstrip(".! ") if WORD.search(text) else text.rstrip(". ")
