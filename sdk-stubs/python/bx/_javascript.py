"""`bx.javascript.format_row(row)`: the functions that the session's JavaScript cells defined."""

from collections.abc import Callable
from typing import Any

from bx._changes import ChangeSet
from bx._crossing_values import pack, unpack
from bx._encoding import Encoded
from bx._errors import Error

send: Callable[[dict[str, Any]], dict[str, Any]] | None = None
"""Takes a call, and returns its answer. The kernel sets it for each cell."""


class Function:
    def __init__(self, name: str) -> None:
        self.__name__ = name

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        if not send:
            raise Error("cell_ended", "JavaScript can be called only while a cell runs.")
        changes = ChangeSet.current
        packed = pack([*arguments, options] if options else arguments)
        answer = send({"name": self.__name__, "arguments": packed, "collects": bool(changes)})
        if changes:
            changes.writes += map(Encoded, answer.get("writes", []))
        if "error" in answer:
            raise to_error(**answer["error"])
        return unpack(answer["value"])

    def __repr__(self) -> str:
        return f"<function bx.javascript.{self.__name__}>"


def to_error(code: str, message: str, facts: str = "[null, {}]") -> Error:
    error = Error(code, message)
    error.status, error.details = unpack(facts)
    return error


class JavaScript:
    __module__ = "bx"
    __slots__ = ()

    def __getattr__(self, name: str) -> Function:
        if name.startswith("_"):
            raise AttributeError(f"Write bx.javascript[{name!r}] for a name that starts with _")
        return Function(name)

    def __getitem__(self, name: str) -> Function:
        if not isinstance(name, str):
            raise TypeError("bx.javascript takes the name of a function")
        return Function(name)

    def __reduce__(self) -> str:
        return "javascript"

    def __repr__(self) -> str:
        return "<bx.javascript: call a function that a JavaScript cell defined>"


javascript = JavaScript()
