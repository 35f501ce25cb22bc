"""Change a function in one small way at a time: an operator, a number, an axis, a dropped call."""

import ast
from copy import deepcopy

OPERATORS = {
    ast.Add: [ast.Sub], ast.Sub: [ast.Add], ast.Mult: [ast.Div, ast.Add], ast.Pow: [ast.Mult],
    ast.Div: [ast.Mult, ast.FloorDiv], ast.FloorDiv: [ast.Mult], ast.MatMult: [ast.Mult],
    ast.BitAnd: [ast.BitOr], ast.BitOr: [ast.BitAnd], ast.And: [ast.Or], ast.USub: [ast.UAdd],
    ast.Lt: [ast.LtE, ast.Gt], ast.LtE: [ast.Lt], ast.Gt: [ast.GtE, ast.Lt], ast.GtE: [ast.Gt],
    ast.Eq: [ast.NotEq, ast.GtE], ast.NotEq: [ast.Eq, ast.Lt], ast.In: [ast.NotIn],
}  # fmt: skip
LOOKALIKES = [
    ("sum", "mean"), ("max", "min"), ("argmax", "argmin"), ("sigmoid", "tanh"), ("train", "eval"),
    ("relu", "abs"), ("stack", "cat"), ("std", "var"), ("lower", "upper"), ("AdamW", "SGD"),
]  # fmt: skip
SWAPS = dict(LOOKALIKES) | {second: first for first, second in LOOKALIKES}
MOST_TURNS = 1000


def changes(node):
    """Yield what could stand in a node's place."""

    def but(**fields):
        return type(node)(**dict(ast.iter_fields(node)) | fields)

    match node:
        case ast.BinOp(op=op) | ast.AugAssign(op=op) | ast.BoolOp(op=op) | ast.UnaryOp(op=op):
            yield from (but(op=other()) for other in OPERATORS.get(type(op), []))
            if isinstance(node, ast.BinOp):
                yield from [node.left, node.right]
        case ast.Compare(ops=[op, *rest]):
            yield from (but(ops=[other(), *rest]) for other in OPERATORS.get(type(op), []))
        case ast.Constant(value=bool(value)):
            yield but(value=not value)
        case ast.Constant(value=int(value) | float(value)):
            yield from [but(value=value + 1), but(value=value - 1)]
        case ast.Attribute(attr="T"):
            yield node.value
        case ast.Attribute(attr=name) if name in SWAPS:
            yield but(attr=SWAPS[name])
        case ast.Name(id=name, ctx=ast.Load()) if name in SWAPS:
            yield but(id=SWAPS[name])
        case ast.Expr(value=ast.Call()) | ast.Assign(targets=[ast.Subscript()]):
            yield ast.Pass()
        case ast.Call():
            if isinstance(node.func, ast.Attribute):
                yield node.func.value  # x.copy() becomes x
            yield from node.args[:1]  # deepcopy(x) becomes x
            yield from (but(keywords=[k for k in node.keywords if k is not one])
                        for one in node.keywords)  # fmt: skip
            yield ast.Call(ast.Attribute(node, "detach"), [], [])


class Replace(ast.NodeTransformer):
    def __init__(self, old, new):
        self.old, self.new = old, new

    def visit(self, node):
        return self.new if node is self.old else self.generic_visit(node)


def bounded(tree):
    """Make a `while` loop that no longer ends raise an error."""
    for loop in [node for node in ast.walk(tree) if isinstance(node, ast.While)]:
        loop.body.insert(0, ast.parse("next(turns_left)").body[0])
    return f"turns_left = iter(range({MOST_TURNS}))\n{ast.unparse(ast.fix_missing_locations(tree))}"


def mutants(code):
    original, found = ast.parse(code), set()
    for at, node in enumerate(ast.walk(original)):
        for new in changes(node):
            tree = deepcopy(original)
            found.add(bounded(Replace(list(ast.walk(tree))[at], deepcopy(new)).visit(tree)))
    return sorted(found)
