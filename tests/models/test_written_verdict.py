"""Which replies give a mark. docs/judges.md reports the counts for the unseen forms."""

from collections import Counter

import numpy as np
import pytest
from reply_forms import AWKWARD, FITTED, UNSEEN

from fsaes.models.judge.replies import verdict_of
from fsaes.models.runtime.reply import Reply


def outcome(scale, text, mark):
    labels = {str(each): at if isinstance(each, str) else each for at, each in enumerate(scale)}
    read = verdict_of(Reply(text.strip()), labels).mark
    if np.isnan(read):
        return "rightly unread" if mark is None else "missed"
    return "right" if read == labels.get(mark, mark) else "wrong"


def test_a_mark_is_read_where_it_is_the_plain_verdict_and_nowhere_else():
    assert [form for form in FITTED if outcome(*form) in ["missed", "wrong"]] == []


def test_an_awkward_form_gives_the_right_mark_or_none():
    assert [form for form in AWKWARD if outcome(*form) == "wrong"] == []


def test_the_reader_does_as_well_on_unseen_forms_as_the_docs_say():
    counts = Counter(outcome(*form) for form in UNSEEN)
    assert counts["right"] >= 27 and counts["wrong"] <= 2


@pytest.mark.parametrize("text", [
    "2\r\nName the gas.\r\n", "**Mark:** 2\n**Reason:** Name the gas.", "2 \u2014 Name the gas.",
    "<thought>Mark: 0</thought>2\nName the gas.", '{"feedback": "Name\\nthe gas.", "marks": 2}',
    "<mark>2</mark>\n<reason>Name the gas.</reason>", "```\n2\nName the gas.\n```",
])  # fmt: skip
def test_the_reason_is_the_sentence_alone(text):
    assert verdict_of(Reply(text), {"0": 0, "2": 2}) == (2, "Name the gas.", "")


def test_a_reason_keeps_its_markup_and_can_be_written_to_a_file():
    assert verdict_of(Reply("2\nClose the <p>."), {"2": 2}).reason == "Close the <p>."
    assert verdict_of(Reply('{"mark": 2, "reason": "\\ud83d"}'), {"2": 2}).reason == "\ufffd"
