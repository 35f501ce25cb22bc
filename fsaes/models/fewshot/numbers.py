"""Answers that are a number. To a reader of letters, 5.3 and -3.5 are much like 3.5."""

import re
from fractions import Fraction

from fsaes.data.copies import wording

MOST_WORDS, MOST_CHARACTERS = 6, 60
NUMBER = re.compile(
    r"(?<![\w.])(?:(?P<minus>[-\u2212\u2013])|\+)?(?:(?P<whole>\d+) (?=\d+/))?"
    r"(?P<number>(?P<thousands>[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?(?!\d))|\d*[.,]\d+|\d+)"
    r"(?: ?/ ?(?P<under>0*[1-9]\d*))?"
)


def numbers_in(text: str) -> tuple[tuple[Fraction, ...], str]:
    """Return a brief answer's numbers, and the words around them.

    >>> numbers_in("3,50 cm") == numbers_in("7/2cm.") != numbers_in("-3.5 cm")
    True
    """
    if len(text) > MOST_CHARACTERS or len(text.split()) > MOST_WORDS:
        return (), ""
    text = wording(text.replace("½", " 1/2"))
    return tuple(map(value_of, NUMBER.finditer(text))), NUMBER.sub("#", text).replace(" ", "")


def value_of(found: re.Match[str]) -> Fraction:
    number = Fraction(found["number"].replace(",", "" if found["thousands"] else "."))
    size = int(found["whole"] or 0) + number / int(found["under"] or 1)
    return -size if found["minus"] else size
