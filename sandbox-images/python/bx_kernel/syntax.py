"""Parses a cell, and says exactly where it is not Python."""

import ast
import re
import warnings
from typing import Any

from bx_kernel.notebook.magics import Notebook, UnknownMagic

MAX_MAGICS = 100
CONTEXT_LINES = 2
MAX_LINE_CHARS = 200


class CellSyntaxError(Exception):
    def __init__(self, report: dict[str, Any]) -> None:
        self.report = report


def parse_cell(code: str, filename: str) -> ast.Module:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = parse_with_magics(code, filename)
            # Some faults, such as `return` outside a function, show only when compiling.
            compile(tree, filename, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        return tree
    except SyntaxError as error:
        raise CellSyntaxError(describe(error, code)) from None
    except (ValueError, RecursionError, MemoryError) as error:
        cause = str(error) if isinstance(error, ValueError) else "the code is nested too deeply"
        report = {"code": "syntax_error", "message": f"SyntaxError: {cause}"}
        raise CellSyntaxError(report) from None


def parse_with_magics(code: str, filename: str) -> ast.Module:
    notebook = Notebook(source_lines(code))
    # What follows a cell magic need not be Python, and could be blamed in its place.
    first = next((n for n, line in enumerate(notebook.lines, 1) if line.strip()), 1)
    if notebook.lines[first - 1].startswith("%%"):
        translate(notebook, first)
    for _ in range(MAX_MAGICS):
        try:
            return notebook.parse(filename)
        except SyntaxError as error:
            if not (error.lineno and translate(notebook, error.lineno)):
                raise
    return notebook.parse(filename)


def translate(notebook: Notebook, number: int) -> bool:
    try:
        return number <= len(notebook.lines) and notebook.translate(number)
    except UnknownMagic as error:
        raise SyntaxError(f"{error}.", (None, number, None, None)) from None


def source_lines(code: str) -> list[str]:
    """Splits where Python's parser does; `str.splitlines` also splits at U+2028 and others."""
    return re.split(r"\r\n|\r|\n", code)


def describe(error: SyntaxError, code: str) -> dict[str, Any]:
    report: dict[str, Any] = {
        "code": "syntax_error",
        "message": f"{type(error).__name__}: {error.msg}",
    }
    if error.lineno:
        report["line"] = error.lineno
        report["traceback"] = context(source_lines(code), error.lineno, error.offset)
    if "'await'" in error.msg:
        report["hints"] = ["Make the function `async def`, or remove `await`: bx needs none."]
    elif "'return' outside" in error.msg:
        report["hints"] = ["A cell is not a function: print the result instead of returning it."]
    return report


def context(lines: list[str], number: int, column: int | None) -> str:
    shown: list[str] = []
    for index in range(max(1, number - CONTEXT_LINES), min(len(lines), number + CONTEXT_LINES) + 1):
        pointer = ">" if index == number else " "
        shown.append(f"{pointer} {index:>3} | {lines[index - 1][:MAX_LINE_CHARS]}")
        if index == number and column and column <= MAX_LINE_CHARS:
            shown.append(f"      | {' ' * (column - 1)}^")
    return "\n".join(shown)
