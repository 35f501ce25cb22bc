"""Tell the instructor of answers that differ from another only in their names and comments."""

import ast
from collections import defaultdict
from pathlib import Path

import nbformat

from fsaes.classroom.reading.quiz import some
from fsaes.teaching.grading.assignment import Assignment
from fsaes.teaching.grading.cells import parsed
from fsaes.teaching.grading.feedback import Outcome

FEWEST_STATEMENTS, FEWEST_NODES = 6, 100  # honest answers that are shorter often coincide


def outline(source: str) -> str:
    """Return code with its own names numbered, and without docstrings. "" if it is too short."""
    parts = [
        node for node in parsed(source).body if isinstance(node, ast.FunctionDef | ast.ClassDef)
    ]
    tree = ast.parse("\n".join(map(ast.unparse, parts)))
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(node):
            del node.body[0]
    nodes = list(ast.walk(tree))
    own = [node.arg for node in nodes if isinstance(node, ast.arg)]
    own += [n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
    numbers = {name: f"v{number}" for number, name in enumerate(dict.fromkeys(own))}
    for node in nodes:
        if isinstance(node, ast.Name):
            node.id = numbers.get(node.id, node.id)
        elif isinstance(node, ast.arg):
            node.arg, node.annotation = numbers[node.arg], None
    statements = sum(isinstance(node, ast.stmt) for node in nodes) - len(parts)
    return ast.dump(tree) if statements >= FEWEST_STATEMENTS and len(nodes) >= FEWEST_NODES else ""


def copying_notes(
    course: Path, assignment: Assignment, outcomes: dict[str, list[Outcome]]
) -> dict[str, list[str]]:
    """Return notes by student. They name classmates, so they are not for the feedback pages."""
    source = course / "source" / assignment.name / f"{assignment.name}.ipynb"
    solutions = {
        cell.id: outline(cell.source) for cell in nbformat.read(source, as_version=4).cells
    }
    writers, notes = defaultdict(list), defaultdict(list)
    for student, own in outcomes.items():
        for each in own:
            if each.assignment == assignment.name and not each.is_written:
                writers[each.answer_id, outline(each.answer)].append(student)
    for (exercise, answer), students in writers.items():
        for student in dict.fromkeys(students) if answer else []:
            others = [other for other in dict.fromkeys(students) if other != student]
            if answer == solutions.get(exercise):
                same_as = "the course's solution"
            elif others:
                same_as = f"that of {some(others, 3)}"
            else:
                continue
            notes[student].append(f"Apart from names and comments, {exercise} is {same_as}.")
    return notes
