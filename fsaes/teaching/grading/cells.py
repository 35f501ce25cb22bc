"""A student's cells, and what their code defines and uses."""

import ast
import json
import re
import symtable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache

from IPython.core.inputtransformer2 import TransformerManager

from fsaes.teaching.worksheet import functions


@dataclass(frozen=True)
class Cell:
    id: str
    grade_id: str
    is_code: bool
    source: str
    pictures: dict = field(default_factory=dict, compare=False)


def read_cells(content: bytes) -> list[Cell]:
    """Take only the text from a notebook, so that nothing else in it can upset the grading."""
    return [
        Cell(
            str(cell.get("id")),
            str(((cell.get("metadata") or {}).get("nbgrader") or {}).get("grade_id")),
            cell["cell_type"] == "code",
            "".join(cell.get("source", "")).encode(errors="replace").decode(),
            cell.get("attachments") or {},
        )
        for cell in json.loads(content)["cells"]
    ]


def as_python(source: str) -> str:
    """Turn a cell's %magics and !commands into the calls that they stand for."""
    return TransformerManager().transform_cell(source)


@cache
def parsed(source: str) -> ast.Module:
    """Return a cell's syntax tree. One that cannot run is empty."""
    with suppress(SyntaxError, ValueError, RecursionError):
        # These two magics run the cell's body as it is.
        return ast.parse(as_python(re.sub(r"\A\s*%%(time|capture)\b.*", "", source)))
    return ast.parse("")


def statements(source: str) -> list[str]:
    """Return a cell's statements, without its comments and spacing."""
    return [ast.unparse(statement) for statement in parsed(source).body]


def is_prose(source: str) -> bool:
    """Return whether a code cell holds only comments, strings, or words that are not Python."""
    values = (getattr(statement, "value", None) for statement in parsed(source).body)
    return all(isinstance(getattr(value, "value", None), str) for value in values) and not defined(
        source
    )


@cache
def defined(source: str) -> frozenset[str]:
    """Return the names that a cell sets, or would set but for a syntax error."""
    if not parsed(source).body:
        return frozenset(functions(source))
    with suppress(SyntaxError):
        symbols = symtable.symtable(ast.unparse(parsed(source)), "cell", "exec").get_symbols()
        return frozenset(s.get_name() for s in symbols if s.is_assigned() or s.is_imported())
    return frozenset()


def used(source: str) -> set[str]:
    return {node.id for node in ast.walk(parsed(source)) if isinstance(node, ast.Name)}


@cache
def globals_read(source: str) -> frozenset[str]:
    """Like `used`, but without the arguments and local variables of functions."""
    names: set[str] = set()
    with suppress(SyntaxError):
        scopes = [symtable.symtable(ast.unparse(parsed(source)), "cell", "exec")]
        while scopes:
            scope = scopes.pop()
            scopes += scope.get_children()
            read = (symbol for symbol in scope.get_symbols() if symbol.is_referenced())
            names |= {symbol.get_name() for symbol in read if symbol.is_global()}
    return frozenset(names)


def needed_for(names: set[str], program: list[str]) -> list[str]:
    """Return the statements that define these names, and whatever those read in turn.

    >>> needed_for({"f"}, ["import math", "x = 2", "def f(x): return math.exp(x)", "f(x)"])
    ['import math', 'def f(x): return math.exp(x)']
    """
    needed = [statement for statement in program if defined(statement) & names]
    more = names.union(*map(globals_read, needed))
    return needed if more == names else needed_for(more, program)


def imports(source: str) -> list[str]:
    """Return a cell's imports, also those inside its functions."""
    nodes = ast.walk(parsed(source))
    return [ast.unparse(node) for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]


def definitions(source: str) -> list[str]:
    """Return the statements that cost nothing to run: imports, functions, classes and constants."""

    def is_free(statement: ast.stmt) -> bool:
        if isinstance(statement, ast.Assign):
            has_call = any(isinstance(node, ast.Call) for node in ast.walk(statement))
            return isinstance(statement.value, ast.Lambda) or not has_call
        return isinstance(statement, ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef)

    return [ast.unparse(statement) for statement in parsed(source).body if is_free(statement)]
