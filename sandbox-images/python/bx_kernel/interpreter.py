"""Runs cells in one namespace that lasts as long as the session."""

import ast
import builtins
import inspect
import linecache
import sys
import types
from typing import Any

import bx
from bx import _artifacts

from bx_kernel import delivery, figures
from bx_kernel.display import display, keep_shown
from bx_kernel.facts import numbers_as_text
from bx_kernel.failures import describe_failure
from bx_kernel.notebook.shell import Shell
from bx_kernel.syntax import CellSyntaxError, parse_cell, source_lines
from bx_kernel.values import report_value


class Interpreter:
    def __init__(self) -> None:
        # dataclasses and pickle look classes up by module, so cells need a real `__main__`.
        main = types.ModuleType("__main__")
        sys.modules["__main__"] = main
        self.namespace = vars(main)
        self.namespace.update(bx=bx, display=display, exit=sys.exit, quit=sys.exit)
        self.namespace["__builtins__"] = builtins
        self._shell = Shell(self.namespace)
        self.lost: dict[str, str] = {}
        """Why each variable that a restore could not bring back is gone."""

    def run(self, code: str, filename: str) -> dict[str, Any]:
        try:
            tree = parse_cell(code, filename)
        except CellSyntaxError as error:
            return {"error": error.report}

        lines = [f"{line}\n" for line in source_lines(code)]
        linecache.cache[filename] = (len(code), None, lines, filename)
        delivery.prepare(tree, code)
        report: dict[str, Any] = {}
        try:
            with self._shell.until_cell_ends:
                value = self._evaluate(tree, filename)
            report.update(report_value(value))
            keep_shown(value)
        except BaseException as error:
            if not (isinstance(error, SystemExit) and error.code in (None, 0)):
                report.update(describe_failure(error, filename, self.namespace, self.lost))
                figures.discard_if_spoilt(error)
        self.lost = {name: why for name, why in self.lost.items() if name not in self.namespace}
        if facts := report.pop("facts", []) + numbers_as_text(tree, self.namespace):
            report["facts"] = facts
        delivery.deliver_written_files()
        figures.finish(has_failed="error" in report)
        report["artifacts"] = _artifacts.take()
        return report

    def _evaluate(self, tree: ast.Module, filename: str) -> object:
        parts = compile_parts(tree, filename)
        if not any(map(awaits, parts)):
            return [eval(part, self.namespace) for part in parts][-1]
        import asyncio

        # The loop ends with the cell, since no snapshot could hold its tasks.
        with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
            return runner.run(self._await_parts(parts))[-1]

    async def _await_parts(self, parts: list[types.CodeType]) -> list[object]:
        values = []
        for part in parts:
            value = eval(part, self.namespace)
            values.append(await value if awaits(part) else value)
        return values


def compile_parts(tree: ast.Module, filename: str) -> list[types.CodeType]:
    """The last part gives the cell's value."""
    flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    last = tree.body[-1] if tree.body else None
    if not isinstance(last, ast.Expr):
        return [compile(tree, filename, "exec", flags)]
    body = compile(ast.Module(tree.body[:-1], []), filename, "exec", flags)
    return [body, compile(ast.Expression(last.value), filename, "eval", flags)]


def awaits(code: types.CodeType) -> bool:
    return bool(code.co_flags & inspect.CO_COROUTINE)
