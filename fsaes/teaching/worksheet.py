"""Cut a lesson down to its exercises: the source notebook of an nbgrader assignment."""

import ast
import re
from copy import deepcopy

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from fsaes.course.solutions import imports_for

HIDDEN = "### BEGIN HIDDEN TESTS\n"
EXERCISE, SETUP_ID = "### Exercise", "setup"
INTRODUCTION = """# Assignment: {title}

The lesson explains each idea. Write your answers in place of `raise NotImplementedError()`, and
hand in this file. You may add cells for helpers.

Each check shows one example. The points come from further, hidden ones, and an exercise earns all
of its points or none. An answer that calls `fsaes` to do the work earns none."""
QUIET = """import warnings

warnings.simplefilter("ignore")  # nbgrader would count a warning as a failed test"""


def role(cell: NotebookNode) -> str:
    """Return "answer", "test" or ""."""
    given = cell.metadata.get("nbgrader", {})
    return "answer" if given.get("solution") else "test" if given.get("grade") else ""


def functions(code: str) -> list[str]:
    return re.findall(r"^(?:def|class) (\w+)", code, re.MULTILINE)


def needed_imports(cells: list[NotebookNode], code: str) -> list[str]:
    """Return the lesson's imports that this code uses, and NumPy, which an answer may want."""
    lesson = ast.parse("\n".join(cell.source for cell in cells if cell.cell_type == "code"))
    return list(dict.fromkeys(["import numpy as np", *imports_for(ast.parse(code), lesson.body)]))


def task(prose: list[str]) -> str:
    """Return an exercise's own text, and under it, folded, its section of the lesson so far."""
    _, heading, own = "".join(prose[-1:]).rpartition(EXERCISE)
    if not heading:
        return own
    teaching = "\n\n".join(cell.partition(EXERCISE)[0] for cell in prose)
    section = re.split(r"^#{1,2} .*\n", teaching, flags=re.MULTILINE)[-1].strip()
    folded = f"\n\n<details><summary>From the lesson</summary>\n\n{section}\n</details>"
    return f"## Exercise{own}{folded if section else ''}"


def guarded(test: NotebookNode, answer: NotebookNode) -> NotebookNode:
    """Make the hidden tests refuse an answer that calls the module's own implementation."""
    test = deepcopy(test)
    guards = "".join(f"{name} = own_work({name})\n" for name in functions(answer.source))
    test.source = test.source.replace(
        HIDDEN, f"{HIDDEN}from fsaes.course import own_work\n{guards}"
    )
    return test


def worksheet(lesson: NotebookNode, name: str) -> NotebookNode:
    cells: list[NotebookNode] = []
    prose: list[str] = []
    answer = None
    for cell in lesson.cells:
        if role(cell) == "answer":
            cells += [new_markdown_cell(task(prose), id=f"task-{len(cells)}"), cell]
            answer = cell
        elif role(cell) == "test":
            cells.append(guarded(cell, answer) if answer else cell)
        elif "assignment" in cell.metadata.get("tags", []):
            cells.append(cell)
        elif cell.cell_type == "markdown":
            prose.append(cell.source)
    if answer is None or "test" not in map(role, cells):
        raise ValueError(f"{name} has no exercise with a test. See docs/teaching.md for the form.")

    code = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
    setup = new_code_cell("\n".join([*needed_imports(lesson.cells, code), QUIET]), id=SETUP_ID)
    locked = {"grade": False, "solution": False, "locked": True, "task": False, "schema_version": 3}
    setup.metadata["nbgrader"] = locked | {"grade_id": SETUP_ID}
    first_line = lesson.cells[0].source.partition("\n")[0]
    title = first_line.removeprefix("# ") if first_line.startswith("# ") else name
    cells = [new_markdown_cell(INTRODUCTION.format(title=title), id="introduction"), setup, *cells]
    # A student may hand in the whole lesson instead. Its experiments must then not be run.
    left_out = [cell.id for cell in lesson.cells if cell.cell_type == "code" and cell not in cells]
    return new_notebook(cells=cells, metadata=lesson.metadata | {"fsaes": {"left_out": left_out}})
