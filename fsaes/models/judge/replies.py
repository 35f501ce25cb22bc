"""Read a mark from a model's reply: from its token probabilities if it has any, or its words."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from fsaes.models.runtime.reply import Reply

YES_OR_NO = {"yes": 1.0, "no": 0.0}
LEAST_SHARE = 0.05  # of the probability, which a model must put on the marks to have answered
NUMBER = r"-?\d+(?:[.,]\d+)?"
OUT_OF = rf"(?:\s*(?:/|out of)\s*(?P<top>{NUMBER}))?"
# So that neither "A good answer" nor "2 points are missing" is taken for a mark.
ITS_END = r"(?: (?:marks?|points?))?[*_\"'`]* *(?:$|[\n,:;()}\u2013\u2014]|\.(?!\d)|- )"
NAMED = r"\b(?:mark|score|grade)[*_\"' ]*(?::|=|is|of)[*_\"'` ]*"
YES_OR_NO_FIRST = re.compile(r"\W*(?P<mark>yes|no)\b(?! (?:or|comment|way to|idea))", re.IGNORECASE)


class Verdict(NamedTuple):
    """Where there is no usable reply, the mark is NaN and never 0, and `problem` says why."""

    mark: float
    reason: str = ""
    problem: str = ""


def expected_mark(chances: Mapping[str, float], labels: dict[str, float]) -> float:
    """Return the marks' mean, weighted by their probabilities.

    >>> expected_mark({"1": 0.2, "2": 0.6, "the": 0.2}, {"0": 0, "1": 1, "2": 2})
    1.75
    """
    weights = np.array([chances.get(label.lower(), 0) for label in labels])
    if weights.sum() < LEAST_SHARE:
        return np.nan
    return round(float(weights @ list(labels.values()) / weights.sum()), 12)


def find_mark(text: str, labels: dict[str, float]) -> re.Match[str] | None:
    if labels == YES_OR_NO:
        return YES_OR_NO_FIRST.match(text)
    words = sorted(labels, key=len, reverse=True)
    mark = rf"(?P<mark>{'|'.join([NUMBER, *map(re.escape, words)])}){OUT_OF}{ITS_END}"
    is_list = re.search(r"(?m)^1\. .*\n+2\. ", text)
    first = None if is_list else re.match(rf"[\s*_#\"'`]*{mark}", text, re.IGNORECASE)
    return first or re.search(NAMED + mark, text, re.IGNORECASE)


def value_of(found: re.Match[str], labels: dict[str, float]) -> float:
    """A number between two marks will do, but not one that is off the scale, or out of another."""
    by_word = {label.lower(): value for label, value in labels.items()}
    low, high, top = min(labels.values()), max(labels.values()), found.groupdict().get("top")
    if top and float(top.replace(",", ".")) != high:
        return np.nan
    if (written := found["mark"].lower()) in by_word:
        return by_word[written]
    is_numeric = all(re.fullmatch(NUMBER, label) for label in labels)
    value = float(written.replace(",", "."))
    return value if is_numeric and low <= value <= high else np.nan


def reason_in(text: str, found: re.Match[str]) -> str:
    if in_json := re.search(r'"reason"\s*:\s*"((?:[^"\\]|\\.)*)"', text):
        return in_json[1].replace('\\"', '"')
    rest = " ".join(text[found.end() :].split())
    return re.sub(r"(?i)^[\s*_.,:;)}`-]*(reason[*_]*:[*_ ]*)?", "", rest)


def chances_at(reply: Reply, at: int, labels: dict[str, float]) -> Mapping[str, float]:
    """Return the probabilities of the token at this place in the text, if it is a whole mark.

    Where one mark starts another, as 1 does 10, a token does not say which was meant.
    """
    lower = [label.lower() for label in labels]
    if any(a != b and b.startswith(a) for a in lower for b in lower):
        return {}
    for token, chances in reply.tokens:
        if (at := at - len(token)) < 0:
            return chances if token.strip().lower() in lower else {}
    return {}


def verdict_of(reply: Reply, labels: dict[str, float]) -> Verdict:
    if reply.problem:
        return Verdict(np.nan, problem=reply.problem)
    mark, reason = expected_mark(reply.chances, labels), ""
    if (found := find_mark(reply.text, labels)) is not None:
        mark, reason = value_of(found, labels), reason_in(reply.text, found)
        weighed = expected_mark(chances_at(reply, found.start("mark"), labels), labels)
        # A token 2 may have gone on to 2.5, which its probabilities do not show.
        mark = weighed if mark in labels.values() and not np.isnan(weighed) else mark
    if np.isnan(mark):
        return Verdict(np.nan, problem="its reply did not give one of the marks.")
    return Verdict(mark, reason)
