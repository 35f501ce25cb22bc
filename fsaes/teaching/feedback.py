"""What a student is told about each exercise. It never shows a hidden test."""

import re
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from nbformat import NotebookNode

from fsaes.course.checks import NOT_OWN_WORK

TEMPLATES = Environment(
    loader=PackageLoader("fsaes.teaching", "."), autoescape=True, undefined=StrictUndefined
)
COLOURS = re.compile(r"\x1b\[[\d;]*m")
LONGEST = 1500  # characters of output: a loop may have printed without end


@dataclass
class Outcome:
    assignment: str
    exercise: str
    out_of: float
    points: float = 0.0
    answer: str = ""
    said: str = "Nothing was handed in for this exercise."


def errors(cell: NotebookNode) -> list[NotebookNode]:
    return [output for output in cell.get("outputs", []) if output.output_type == "error"]


def explanation(answer: NotebookNode, test: NotebookNode) -> str:
    """Say why a test failed, in the visible check's words where it has any."""
    printed = "".join(output.get("text", "") for output in test.outputs)[-LONGEST:].strip()
    failures = errors(test)
    if not failures:
        return printed
    if {"CellTimeoutError", "KeyboardInterrupt"} & {e.ename for e in failures + errors(answer)}:
        return "It ran too long, and was stopped. Is there a loop that never ends?"
    if own := errors(answer):
        return f"Your cell raised {own[0].ename}: {COLOURS.sub('', own[0].evalue)[:LONGEST]}"
    if "○" in printed:
        return "Not tried."
    if failures[0].evalue == NOT_OWN_WORK:
        return NOT_OWN_WORK
    if "✗" in printed:
        return printed
    if failures[0].ename == "NameError":
        return f"NameError: {failures[0].evalue}"
    return f"{printed}\nBut it fails a hidden test, on other input.".strip()


def write_feedback(student: str, outcomes: list[Outcome], notes: list[str], path: Path) -> None:
    page = TEMPLATES.get_template("feedback.html").render(
        student=student, outcomes=outcomes, notes=notes
    )
    path.write_text(page, encoding="utf-8", errors="replace")
