"""Stands in for nbgrader's step that runs a notebook. nbgrader reads the points off its outputs."""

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

from fsaes.teaching.grading.cells import defined, imports, used
from fsaes.teaching.grading.kernel import own_kernel
from fsaes.teaching.grading.own_solutions import read_solutions, solutions_needed
from fsaes.teaching.grading.testing import HIDDEN_RUNNER, Outputs, Result, run_test
from fsaes.teaching.worksheet import SETUP_ID, functions, grade_id, role

DIED = "DeadKernel"
MOST_RESTARTS = 4
GRADING = f"{HIDDEN_RUNNER}.grading({{!r}})"


def death() -> NotebookNode:
    return new_output("error", ename=DIED, evalue="It stopped Python, or hung it.", traceback=[])


def warm_up(cells: list[NotebookNode]) -> str:
    """Return code that makes every import once, so that none counts against an answer's time."""
    lines = [line for cell in cells for line in imports(cell.source)]
    if any("optim" in cell.source for cell in cells):
        lines.append("import torch._dynamo")  # PyTorch's first optimiser imports this
    tried = "try:\n    exec({!r}, {{}})\nexcept Exception:\n    pass"
    return "\n".join([GRADING.format(None), *map(tried.format, dict.fromkeys(lines))])


def needs(test: NotebookNode, earlier: list[NotebookNode]) -> set[str]:
    """Return the names that a test uses, also through the student's functions."""
    names, sources = used(test.source), [cell.source for cell in earlier if role(cell) != "test"]
    while more := set().union(*(used(s) for s in sources if defined(s) & names)) - names:
        names |= more
    return names


class Attempt:
    """One notebook's run. A test that fails is tried again after each cell that could mend it."""

    def __init__(self, notebook: NotebookNode, solutions: dict[str, str]) -> None:
        self.notebook, self.solutions = notebook, solutions
        self.cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
        self.setup = next((c for c in self.cells if grade_id(c) == SETUP_ID), new_code_cell())
        self.best: dict[int, tuple[Result, int]] = {}  # by test: its result, and after which cell
        self.step = (-1, -1)  # what is running, and after which cell
        self.fatal: set[tuple[int, int]] = set()

    def run(self, client: Execute) -> None:
        def execute(like: NotebookNode, code: str) -> Outputs:
            cell = new_code_cell(code, metadata=like.metadata)  # for that cell's time limit
            return client.execute_cell(cell, 0, store_history=False).outputs

        execute(self.setup, warm_up(self.cells))
        for at, cell in enumerate(self.cells):
            due = [at]
            if role(cell) != "test":
                self.step = at, at
                cell.outputs = [death()] if self.step in self.fatal else execute(cell, cell.source)
                due = [test for test in self.best if self.could_mend(at, test)]
            for test in due:
                self.step = test, at
                self.keep(test, at, self.result(test, partial(execute, self.cells[test])))

    def could_mend(self, at: int, test: int) -> bool:
        cell = self.cells[test]
        if test > at or self.best[test][0].points == cell.metadata.nbgrader.points:
            return False
        return bool(defined(self.cells[at].source) & needs(cell, self.cells[:at]))

    def result(self, test: int, execute: Any) -> Result:
        if self.step in self.fatal:
            return Result(0, [death()])
        answers = [name for cell in self.cells if role(cell) == "answer"
                   for name in functions(cell.source)]  # fmt: skip
        needed = solutions_needed([self.cells[test]])
        execute(
            GRADING.format({name: self.solutions[name] for name in needed & set(self.solutions)})
        )
        result = run_test(self.cells[test], execute, f"{self.setup.source!r}, {answers!r}")
        execute(GRADING.format(None))
        return result

    def keep(self, test: int, at: int, result: Result) -> None:
        """Keep the best result, and of equal ones that of the latest version of the answer."""
        most = self.best[test][0].points if test in self.best else -1
        is_new_answer = set(functions(self.cells[at].source)) & used(self.cells[test].source)
        if result.points > most or (result.points == most and is_new_answer):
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
    """Run a notebook. If a cell kills the kernel, start again without that cell."""

    confined = Bool(True).tag(config=True)
    private: Any = List(help="further folders that no submission may see").tag(config=True)

    def preprocess(self, nb: NotebookNode, resources: Any, *_: Any) -> tuple[NotebookNode, Any]:
        course, about = CourseDirectory(parent=self), resources["nbgrader"]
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
        private = [Path.cwd(), *map(Path, self.private)] if self.confined else None
        for _start in range(1 + MOST_RESTARTS):
            client = Execute(parent=self, shutdown_kernel="immediate")
            client.nb = new_notebook(cells=[new_code_cell()], metadata=nb.metadata)
            with own_kernel(client, files, private):
                try:
                    attempt.run(client)
                    break
                except (DeadKernelError, CellTimeoutError):
                    attempt.fatal.add(attempt.step)
        attempt.finish()


STEPS = [Run if step is Execute else step for step in Autograde.autograde_preprocessors.default()]
