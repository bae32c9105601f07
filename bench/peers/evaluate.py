"""Runs code as a notebook's cell."""

from typing import Any


def evaluate(code: str, namespace: dict[str, Any]) -> str:
    """The result is the value of its last line."""
    statements, _, last_line = code.rpartition("\n")
    exec(statements, namespace)
    return repr(eval(last_line, namespace))
