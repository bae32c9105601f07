"""What `get_ipython()` gives, and so what translated magics call."""

import builtins
import contextlib
import inspect
import io
import os
import shlex
import time
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import bx

from bx_kernel.notebook import commands, magics, pip


class Shell:
    def __init__(self, namespace: dict[str, Any]) -> None:
        self.user_ns = namespace
        self._at_start = dict(namespace)
        self.until_cell_ends = contextlib.ExitStack()
        vars(builtins)["get_ipython"] = lambda: self

    def run_line_magic(self, name: str, line: str = "") -> Any:
        return eval(magics.line_magic(name, line), self.user_ns)

    def system(self, line: str) -> None:
        if asked := magics.PIP.match(line):
            self.pip(asked[1])
        elif lines := self.getoutput(line):
            print(*lines, sep="\n")

    def getoutput(self, line: str) -> list[str]:
        return commands.run(line)

    def pip(self, arguments: str) -> None:
        print(pip.answer(arguments))

    def folder(self) -> str:
        return os.getcwd()

    def whos(self) -> None:
        print(eval("describe()", self.user_ns, {"describe": bx.describe_variables}))

    who = whos

    def reset(self) -> None:
        self.user_ns.clear()
        self.user_ns.update(self._at_start)

    def write_file(self, arguments: str, text: str) -> None:
        *options, path = shlex.split(arguments)
        with open(path, "a" if {"-a", "--append"} & set(options) else "w") as file:
            file.write(text)

    def capture_cell(self) -> SimpleNamespace:
        captured = SimpleNamespace(stdout="", stderr="")
        out, err = io.StringIO(), io.StringIO()
        stack = self.until_cell_ends
        stack.callback(lambda: vars(captured).update(stdout=out.getvalue(), stderr=err.getvalue()))
        stack.enter_context(contextlib.redirect_stdout(out))
        stack.enter_context(contextlib.redirect_stderr(err))
        return captured

    def time_cell(self) -> None:
        self.until_cell_ends.enter_context(self.timer())

    @contextlib.contextmanager
    def timer(self) -> Iterator[None]:
        """Even `%timeit` runs its code once, since the code may write to a system."""
        started = self.now()
        yield
        self.timed(started, None)

    def now(self) -> float:
        return time.perf_counter()

    def timed(self, started: float, value: Any) -> Any:
        print(f"Wall time: {(self.now() - started) * 1000:.0f} ms")
        return value

    def awaitable(self, value: Any) -> Any:
        """Calls to bx have their result already, and are awaited by habit."""
        return value if inspect.isawaitable(value) else ready(value)


async def ready(value: Any) -> Any:
    return value
