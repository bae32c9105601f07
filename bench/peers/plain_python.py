"""Runs code in this process, with no sandbox. The result is the value of its last line."""

from typing import Any

from timing import serve

namespace: dict[str, Any] = {}


def run(code: str) -> str:
    statements, _, last_line = code.rpartition("\n")
    exec(statements, namespace)
    return repr(eval(last_line, namespace))


serve(run)
