"""The HTML inside the marking app. Whatever comes from a file is escaped here."""

import re
from html import escape

import numpy as np

from fsaes.classroom.agreement import ENOUGH_MARKS, Agreement
from fsaes.classroom.marking import Marking
from fsaes.evaluation.audit import LEAST_AGREEMENT

BLUE, ORANGE = "#0173b2", "#d55e00"
SUGGESTED_MARKS = 20
FIELDS = {
    "--text": "the box 'Answers'", "--score": "the box 'Marks'", "--id": "the box 'Names'",
    "--sheet": "the box 'Sheet'", "--scale": "the box 'Scale'", "--out": "name",
    "add --overwrite": "tick 'Replace'", "Add --zeros unmarked": "Set 'Zeros' to 'unmarked'",
    "--zeros marks": "to 'marks'",
}  # fmt: skip


def as_text(text: str) -> str:
    """Escape HTML, and set off what JupyterLab would otherwise typeset as a formula."""
    return re.sub(r"[$\\]", r"<span>\g<0></span>", escape(text))


def notice(text: str, colour: str = BLUE) -> str:
    """Show a message. One written for the command line names the app's boxes instead."""
    for flag, field in FIELDS.items():
        text = text.replace(flag, field)
    style = f"border-left: 5px solid {colour}; background: {colour}1a; padding: 0.4em 1em"
    return f'<div style="{style}; line-height: 1.5">{as_text(text)}</div>' if text else ""


def card(marking: Marking, at: int, reviewing: bool) -> str:
    """Show one answer. A pick comes without its score or name, which would sway the mark."""
    answers, heading = marking.answers, f"Row {marking.answers.rows[at]}"
    if reviewing and marking.results:
        score = answers.notation.score(marking.results.final()[at]) or "no score"
        heading = f"{answers.names[at]} has {score}. Why look: {marking.results.reasons[at]}"
    body = "white-space: pre-wrap; line-height: 1.5; height: 13em; overflow-y: auto"
    return (
        '<div style="border: 1px solid #8886; border-radius: 4px; padding: 0.5em 1em">'
        f'<b>{as_text(heading)}</b><div class="fsaes-answer" dir="auto" style="{body}">'
        f"{as_text(answers.texts[at].strip())}</div></div>"
    )


def latest(marking: Marking) -> str:
    """Say what Undo would take back, so that a double click does not go unseen."""
    if not marking.given:
        return ""
    answers, at = marking.answers, marking.given[-1]
    return f"Saved: {answers.notation.score(answers.marks[at])} for row {answers.rows[at]}"


def gauge(expected: Agreement | None) -> str:
    """Draw the expected agreement as a dot, and its interval as a band, on a line from 0 to 1."""

    def x(value: float) -> float:
        return round(10 + 400 * float(np.clip(value, 0, 1)), 1)

    shapes = [f'<path d="M{x(0)} 14H{x(1)}M{x(LEAST_AGREEMENT)} 3v22" stroke="#888"/>']
    for value, label in [
        (0, "0"),
        (LEAST_AGREEMENT, f"{LEAST_AGREEMENT:.2f}, the usual bar"),
        (1, "1"),
    ]:
        shapes.append(
            f'<text x="{x(value)}" y="39" text-anchor="middle" fill="#888">{label}</text>'
        )
    if expected:
        band = f"M{x(expected.low)} 14H{x(expected.high)}"
        shapes.append(f'<path d="{band}" stroke="{BLUE}66" stroke-width="12"/>')
        shapes.append(f'<circle cx="{x(expected.qwk)}" cy="14" r="7" fill="{BLUE}"/>')
    return f'<svg width="420" height="44" font-size="12" aria-hidden="true">{"".join(shapes)}</svg>'


def progress(marking: Marking) -> str:
    count, expected = (~np.isnan(marking.answers.marks)).sum(), marking.expected
    marked = f"<b>{count} of {len(marking.answers.texts)} marked.</b>"
    if count < SUGGESTED_MARKS:
        marked += f" Aim for {SUGGESTED_MARKS} or more."
    if expected:
        said = f"Agreement to expect: {expected}.<br>{expected.verdict}"
    else:
        said = f"The agreement to expect appears after {ENOUGH_MARKS} marks, if they differ.<br>"
    return f'<div style="line-height: 1.5">{marked}<br>{gauge(expected)}<br>{said}</div>'
