"""From a student's cells to the notebook that is graded: their cells in their order, our tests."""

import re
from collections.abc import Iterator
from copy import deepcopy

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from fsaes.teaching.grading.assignment import Assignment, answer_names, is_blank, same_text
from fsaes.teaching.grading.cells import Cell, defined, definitions, statements
from fsaes.teaching.worksheet import HIDDEN, SETUP_ID, grade_id, role

INSTALLS = re.compile(r"^( *)(?=([!%].*)?\b(pip3?|conda|mamba) +install\b)", re.MULTILINE)


def graded_notebook(assignment: Assignment, cells: list[Cell]) -> NotebookNode:
    """Return the notebook to grade. Each cell that nbgrader knows is in it exactly once."""
    present = [assignment.original(cell) for cell in cells]
    given = [cell for cell in assignment.cells if cell.cell_type == "code" and not role(cell)]
    program = [deepcopy(c) for c in given if c not in present or grade_id(c) == SETUP_ID]
    for cell, ours in zip(cells, present, strict=True):
        for new in stand_ins(assignment, cells, cell, ours):
            if not grade_id(new) or grade_id(new) not in map(grade_id, program):
                program.append(new)
            elif role(new) == "answer":  # a copy of its cell, or the second half of it
                program.append(new_code_cell(new.source))
    for graded in assignment.graded:
        if grade_id(graded) not in map(grade_id, program):
            program.insert(
                place_for(assignment, graded, program), restored(assignment, cells, graded)
            )
    for number, new in enumerate(program):
        new.id = grade_id(new) or f"cell-{number}"
    metadata = {"kernelspec": assignment.notebook.metadata.kernelspec, "fsaes": {"filled_in": True}}
    return new_notebook(cells=program, metadata=metadata)


def stand_ins(
    assignment: Assignment, cells: list[Cell], cell: Cell, ours: NotebookNode | None
) -> Iterator[NotebookNode]:
    """Yield what takes the place of one of the student's cells."""
    source = INSTALLS.sub(r"\1pass  # ", cell.source)  # not into the instructor's Python
    if ours is None and assignment.is_experiment(cell) and cell.is_code:
        yield from map(new_code_cell, definitions(source))
    elif any(cell in assignment.written(cells, q) for q in assignment.questions if q is not ours):
        return  # it goes into that question's own cell
    elif ours is None or not grade_id(ours):
        yield new_code_cell(source) if cell.is_code else new_markdown_cell(source)
    elif role(ours) == "answer":
        if cell.is_code and not is_blank(cell, ours):
            yield with_source(ours, source)
        elif not assignment.tries(cells, ours):  # a blank must not undo an answer
            yield deepcopy(ours)
    elif role(ours) == "test":
        added = (
            line
            for line in statements(source.partition(HIDDEN)[0])
            if line not in statements(ours.source)
        )
        yield from (new_code_cell(line) for line in added if not line.startswith("check("))
        yield deepcopy(ours)
    else:
        yield restored(assignment, cells, ours)
        if role(ours) != "written" and cell.is_code and not same_text(source, ours.source):
            yield new_code_cell(source)


def restored(assignment: Assignment, cells: list[Cell], ours: NotebookNode) -> NotebookNode:
    """Return a copy of a released cell, with the student's text if it is a written answer."""
    parts = assignment.written(cells, ours) if role(ours) == "written" else []
    cell = with_source(ours, "\n\n".join(part.source for part in parts) or ours.source)
    if pictures := {name: data for part in parts for name, data in part.pictures.items()}:
        cell.attachments = nbformat.from_dict(pictures)
    return cell


def place_for(assignment: Assignment, missing: NotebookNode, program: list[NotebookNode]) -> int:
    """Return where a deleted test belongs: after the first cell that defines its answer."""
    names = set(answer_names(assignment.answer_for(missing))) if role(missing) == "test" else set()
    after = (at for at, cell in enumerate(program, 1) if names & defined(cell.source))
    return next(after, len(program))


def with_source(ours: NotebookNode, source: str) -> NotebookNode:
    cell = deepcopy(ours)
    cell.source = source
    return cell
