"""Finds the values that a failing statement mentions, without running any of the user's code."""

import ast
import linecache
from types import FrameType
from typing import Any

from bx_kernel.syntax import parse_cell

MISSING = object()


def involved_values(frame: FrameType, line: int) -> dict[str, Any]:
    """Maps expressions such as `orders` and `orders[0]` to their values, in source order."""
    statement = statement_at(frame.f_code.co_filename, line)
    if statement is None:
        return {}
    scope = {**frame.f_globals, **frame.f_locals}
    nodes = [n for n in ast.walk(statement) if isinstance(n, ast.Name | ast.Subscript)]
    nodes.sort(key=lambda node: (node.lineno, node.col_offset))
    values = {ast.unparse(node): look_up(node, scope) for node in nodes}
    return {text: value for text, value in values.items() if value is not MISSING}


def statement_at(filename: str, line: int) -> ast.stmt | None:
    tree = parse_cell("".join(linecache.getlines(filename)), filename)
    spanning = [
        node
        for node in ast.walk(tree)
        if isinstance(node, ast.stmt) and node.lineno <= line <= (node.end_lineno or line)
    ]
    # The walk is breadth-first, so the last is the innermost.
    return spanning[-1] if spanning else None


def look_up(node: ast.expr, scope: dict[str, Any]) -> Any:
    if isinstance(node, ast.Name):
        return scope.get(node.id, MISSING)
    if not (isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Constant)):
        return MISSING
    container, key = look_up(node.value, scope), node.slice.value
    if type(container) is dict:
        return container.get(key, MISSING)
    if type(container) is list and isinstance(key, int) and key < len(container):
        return container[key]
    return MISSING
