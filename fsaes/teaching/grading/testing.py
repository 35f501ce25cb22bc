"""Run one test cell: its visible check, and then each group of its hidden tests."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from nbformat import NotebookNode
from nbformat.v4 import new_output
from nbgrader.utils import get_partial_grade

from fsaes.course.checks import NOT_OWN_WORK
from fsaes.teaching.grading.cells import as_python
from fsaes.teaching.worksheet import HIDDEN, grade_id

PART = re.compile(r"^### PART (\d+(?:\.\d+)?): *(.*)\n", re.MULTILINE)
HIDDEN_RUNNER = "from fsaes.teaching.grading import hidden as _hidden\n_hidden"
TIMEOUTS = {"CellTimeoutError", "KeyboardInterrupt"}

Outputs = list[NotebookNode]


@dataclass
class Result:
    points: float
    outputs: Outputs  # from which nbgrader reads those points


def of_kind(kind: str, outputs: Outputs) -> Outputs:
    return [output for output in outputs if output.output_type == kind]


def timed_out(outputs: Outputs) -> bool:
    return any(error.ename in TIMEOUTS for error in of_kind("error", outputs))


def split(test: NotebookNode) -> tuple[str, str, list[tuple[float, str, str]]]:
    """Return the visible code, the hidden code before any part, and (points, title, code) of each.

    The points that the parts leave are for passing the whole test.
    """
    visible, _, hidden = test.source.partition(HIDDEN)
    shared, *rest = PART.split(hidden)
    parts = list(zip(map(float, rest[::3]), rest[1::3], rest[2::3], strict=True))
    if parts and sum(points for points, *_ in parts) >= test.metadata.nbgrader.points:
        raise ValueError(f"The parts of {grade_id(test)} must add up to less than its points.")
    return visible, shared, parts


def run_test(test: NotebookNode, run: Callable[[str], Outputs], begin: str) -> Result:
    """`run` executes code in the student's kernel. `begin` holds the arguments of hidden.begin."""
    (visible, shared, parts), out_of = split(test), test.metadata.nbgrader.points

    def run_hidden(code: str) -> Outputs:
        outputs = run(f"{HIDDEN_RUNNER}.run({as_python(code)!r})")
        # Whatever the answer prints here could show the hidden inputs.
        return of_kind("error", outputs) + of_kind("execute_result", outputs)

    shown = run(visible)
    if {error.ename for error in of_kind("error", shown)} - {"AssertionError", *TIMEOUTS}:
        # The student may have given a name such as `check` to something else.
        shown = run(f"{HIDDEN_RUNNER}.begin({begin})\n_hidden.run({as_python(visible)!r})")
    else:
        run(f"{HIDDEN_RUNNER}.begin({begin})")
    # nbgrader would take a warning or a progress bar for a failure.
    shown = [output for output in shown if output.get("name") != "stderr"]
    if (shared or parts) and not timed_out(shown) and (parts or not of_kind("error", shown)):
        shown = [output for output in shown if output.output_type != "execute_result"]
        hidden = run_hidden(shared)
        if parts and not of_kind("error", hidden):
            return by_parts(parts, run_hidden, shown, out_of)
        shown += hidden
    if of_kind("error", shown):
        return Result(0, [output for output in shown if output.output_type != "execute_result"])
    given = [get_partial_grade(output, out_of) for output in of_kind("execute_result", shown)]
    return Result(given[0] if given else out_of, shown)


def by_parts(
    parts: list[tuple[float, str, str]],
    run_hidden: Callable[[str], Outputs],
    shown: Outputs,
    out_of: float,
) -> Result:
    errors, earned, lines = of_kind("error", shown), 0.0, []
    shown = [output for output in shown if output not in errors]
    for points, title, code in parts:
        failed = errors[-1:] if timed_out(errors) else of_kind("error", run_hidden(code))
        errors += failed
        earned += 0 if failed else points
        why = ", which ran too long" if timed_out(failed) else ""
        lines.append(f"{0 if failed else points:g} of {points:g} for {title}{why}\n")
    if borrowed := [error for error in errors if error.evalue == NOT_OWN_WORK]:
        return Result(0, shown + borrowed)
    if not earned:
        return Result(0, shown + errors)
    rest = out_of - sum(points for points, *_ in parts)
    lines.append(f"{0 if errors else rest:g} of {rest:g} for passing everything\n")
    earned = earned if errors else out_of
    result = new_output("execute_result", {"text/plain": f"{earned:g}"}, execution_count=None)
    return Result(earned, [*shown, new_output("stream", text="".join(lines)), result])
