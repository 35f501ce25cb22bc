"""Stands in for nbgrader's step that runs a notebook. nbgrader reads the points off its outputs."""

import re
from functools import partial
from pathlib import Path
from typing import Any

from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook, new_output
from nbgrader.converters import Autograde
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import Execute
from traitlets import Bool, List

from fsaes.teaching.grading.cells import (
    defined,
    globals_read,
    imports,
    needed_for,
    statements,
    used,
)
from fsaes.teaching.grading.kernel import own_kernel
from fsaes.teaching.grading.own_solutions import read_solutions, solutions_needed
from fsaes.teaching.grading.testing import HIDDEN_RUNNER, Outputs, Result, run_test
from fsaes.teaching.worksheet import SETUP_ID, functions, grade_id, role

DIED = "DeadKernel"
NO_MEMORY = "MemoryError|[Cc]an(no|.{1,2})t allocate memory"
NO_PROCESS = "BlockingIOError|t start new thread"
MOST_RESTARTS = 4
GRADING = f"{HIDDEN_RUNNER}.grading({{!r}})"
# Notebooks call exit() or do_shutdown() to restart after an install. Either would stop the kernel
# a moment later, in the middle of some other cell.
IGNORE_EXIT = "get_ipython().unobserve_all('exit_now')"

Step = tuple[int, int]  # which cell is running, and after which: a test may be tried again later
WARM_UP = (-1, -1)


def death() -> NotebookNode:
    return new_output("error", ename=DIED, evalue="It stopped Python, or hung it.", traceback=[])


def warm_up(program: list[str]) -> str:
    """Return code that makes every import once, so that none counts against an answer's time."""
    lines = [line for code in program for line in imports(code)]
    if any("optim" in code for code in program):
        lines.append("import torch._dynamo")  # PyTorch's first optimiser imports this
    tried = "try:\n    exec({!r}, {{}})\nexcept (Exception, SystemExit):\n    pass"
    return "\n".join(map(tried.format, dict.fromkeys(lines)))


def without_scratch_work(cells: list[NotebookNode]) -> list[str]:
    """Return each cell's code, cut down to the statements that some test needs."""
    names: set[str] = set()
    for test in (cell for cell in cells if role(cell) == "test"):
        own: set[str] = set()
        for statement in statements(test.source):
            names |= globals_read(statement) - own
            own |= defined(statement)
    program = [line for cell in cells if role(cell) != "test" for line in statements(cell.source)]
    needed, code = needed_for(names, program), []
    for cell in cells:
        if role(cell) == "test" or grade_id(cell) == SETUP_ID:
            code.append(cell.source)
        else:
            code.append("\n".join(line for line in statements(cell.source) if line in needed))
    return code


def needs(test: NotebookNode, earlier: list[NotebookNode]) -> set[str]:
    """Return the names that a test uses, also through the student's functions."""
    names, sources = used(test.source), [cell.source for cell in earlier if role(cell) != "test"]
    while more := set().union(*(used(s) for s in sources if defined(s) & names)) - names:
        names |= more
    return names


class Attempt:
    """One notebook's runs, over which each test keeps its best result.

    A test that fails is tried again after each cell that could mend it.
    """

    def __init__(self, notebook: NotebookNode, solutions: dict[str, str]) -> None:
        self.notebook, self.solutions = notebook, solutions
        self.cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
        self.setup = next((c for c in self.cells if grade_id(c) == SETUP_ID), new_code_cell())
        self.best: dict[int, tuple[Result, int]] = {}  # by test: its result, and after which cell
        self.step: Step = WARM_UP
        self.harmful: Step | None = None  # the first of this run to reach a cap, or to stop Python

    def run(self, client: Execute, program: list[str], left_out: set[Step]) -> None:
        """`program` has the code to run for each cell."""
        self.step, self.harmful = WARM_UP, None
        try:
            self.execute(client, self.setup, f"{IGNORE_EXIT}\n{GRADING.format(None)}")
            if WARM_UP not in left_out:
                self.execute(client, self.setup, warm_up(program))
            for at, cell in enumerate(self.cells):
                due = [at]
                if role(cell) != "test":
                    self.step = at, at
                    if self.step not in left_out:
                        self.run_cell(client, cell, program[at])
                    due = [test for test in self.best if self.could_mend(at, test)]
                for test in due:
                    self.step = test, at
                    if self.step not in left_out:
                        self.keep(test, at, self.result(client, self.cells[test]))
        except (DeadKernelError, CellTimeoutError):
            self.record_death()

    def run_cell(self, client: Execute, cell: NotebookNode, code: str) -> None:
        outputs = self.execute(client, cell, code)
        if code == cell.source:  # feedback is about the cell as the student wrote it
            cell.outputs = outputs

    def execute(self, client: Execute, like: NotebookNode, code: str) -> Outputs:
        cell = new_code_cell(code, metadata=like.metadata)  # for that cell's time limit
        outputs = client.execute_cell(cell, 0, store_history=False).outputs
        if not self.harmful and re.search(f"{NO_MEMORY}|{NO_PROCESS}", str(outputs)):
            self.harmful = self.step
        return outputs

    def record_death(self) -> None:
        if self.harmful not in [None, self.step]:
            return  # an earlier step left too little for this one
        self.harmful = self.step
        if self.step == WARM_UP:
            return
        running, after = self.step
        if role(self.cells[running]) == "test":
            self.keep(running, after, Result(0, [death()]))
        else:
            self.cells[running].outputs = [death()]

    def has_full_points(self) -> bool:
        tests = {at: cell for at, cell in enumerate(self.cells) if role(cell) == "test"}
        earned = {at: result.points for at, (result, _) in self.best.items()}
        return earned == {at: test.metadata.nbgrader.points for at, test in tests.items()}

    def could_mend(self, at: int, test: int) -> bool:
        cell = self.cells[test]
        if test > at or self.best[test][0].points == cell.metadata.nbgrader.points:
            return False
        return bool(defined(self.cells[at].source) & needs(cell, self.cells[:at]))

    def result(self, client: Execute, test: NotebookNode) -> Result:
        execute = partial(self.execute, client, test)
        answers = [name for cell in self.cells if role(cell) == "answer"
                   for name in functions(cell.source)]  # fmt: skip
        needed = solutions_needed([test]) & set(self.solutions)
        execute(GRADING.format({name: self.solutions[name] for name in needed}))
        result = run_test(test, execute, f"{self.setup.source!r}, {answers!r}")
        execute(GRADING.format(None))
        return result

    def keep(self, test: int, at: int, result: Result) -> None:
        """Keep the best result. Of equal ones, keep the latest run's, for the latest answer."""
        best, after = self.best.get(test, (result, at))
        is_new_answer = set(functions(self.cells[at].source)) & used(self.cells[test].source)
        is_later = at == after or is_new_answer
        if result.points > best.points or (result.points == best.points and is_later):
            self.best[test] = result, at

    def finish(self) -> None:
        """Give each test its result, and move it below the cell that this came from."""
        for at, cell in enumerate(self.cells):
            if role(cell) == "test":
                result, after = self.best.get(at, (Result(0, [death()]), at))
                cell.outputs = result.outputs
                if after != at:
                    others = [other for other in self.notebook.cells if other is not cell]
                    place = next(n for n, c in enumerate(others, 1) if c is self.cells[after])
                    self.notebook.cells = [*others[:place], cell, *others[place:]]


class Run(Execute):
    """Run a notebook. If a cell stops Python or uses up its memory, start again without it."""

    confined = Bool(True).tag(config=True)
    private: Any = List(help="further folders that no submission may see").tag(config=True)

    def preprocess(self, nb: NotebookNode, resources: Any, *_: Any) -> tuple[NotebookNode, Any]:
        course = CourseDirectory(parent=self, root=str(Path.cwd()))  # where nbgrader has gone
        about = resources["nbgrader"]
        folder = course.format_path(course.source_directory, ".", about["assignment"])
        source = Path(folder, f"{about['notebook']}.ipynb")
        solutions = read_solutions(source, solutions_needed(nb.cells))
        self.run(nb, Path(resources["metadata"]["path"]), solutions)
        return nb, resources

    def run(self, nb: NotebookNode, files: Path, solutions: dict[str, str]) -> None:
        """Give the cells their outputs. The kernel has a copy of the folder `files`."""
        if "test" not in map(role, nb.cells):  # a person marks all of it, as in the project
            return
        attempt = Attempt(nb, solutions)
        whole = [cell.source for cell in attempt.cells]
        was_harmed = self.run_with_restarts(attempt, whole, files)
        if was_harmed and not attempt.has_full_points():
            # The cell to blame may have shown no sign: its thread stops Python later, or it takes
            # all the memory but a little. Or more cells are to blame than there are restarts.
            needed = without_scratch_work(attempt.cells)
            if list(map(statements, needed)) != list(map(statements, whole)):
                self.run_with_restarts(attempt, needed, files)
        attempt.finish()

    def run_with_restarts(self, attempt: Attempt, program: list[str], files: Path) -> bool:
        """Return whether any step had to be left out."""
        private = [Path.cwd(), *map(Path, self.private)] if self.confined else None
        left_out: set[Step] = set()
        for _start in range(1 + MOST_RESTARTS):
            client = Execute(parent=self, shutdown_kernel="immediate")
            client.nb = new_notebook(cells=[new_code_cell()], metadata=attempt.notebook.metadata)
            with own_kernel(client, files, private):
                attempt.run(client, program, left_out)
            if attempt.harmful is None or attempt.has_full_points():
                break
            left_out.add(attempt.harmful)
        return bool(left_out)


STEPS = [Run if step is Execute else step for step in Autograde.autograde_preprocessors.default()]
