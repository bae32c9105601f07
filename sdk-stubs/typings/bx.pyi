"""The `bx` object inside a sandbox. `bx catalog stubs` adds a caller's operations to this."""

import builtins  # noqa: F401
import datetime as _datetime
import os as _os
from collections.abc import Callable, Iterable, Mapping, MutableMapping, Sequence  # noqa: F401
from contextlib import AbstractContextManager
from decimal import Decimal
from typing import (  # noqa: F401
    Any,
    BinaryIO,
    Concatenate,
    Generic,
    Literal,
    ParamSpec,
    Required,
    TypeAlias,
    TypedDict,
    TypeVar,
    overload,
)

_P = ParamSpec("_P")
_R = TypeVar("_R")

_Date: TypeAlias = str | _datetime.date
_Number: TypeAlias = float | Decimal
_Upload: TypeAlias = File | bytes | _os.PathLike[str] | BinaryIO

class Error(Exception):
    """A failed call, with `code`, `message`, `details`, and `status` if the system answered."""

    code: str
    message: str
    status: int | None
    details: dict[str, object]

class File:
    """A download or an upload, with `name`, `media_type`, `content` (bytes) and `text()`."""

    name: str
    content: bytes
    media_type: str
    def __init__(self, name: str, content: bytes | str, media_type: str | None = None) -> None: ...
    def text(self, encoding: str = ...) -> str: ...

class _Operation(Generic[_P, _R]):
    def __call__(self, /, *args: _P.args, **kwargs: _P.kwargs) -> _R: ...
    @property
    def again(self) -> _Operation[_P, _R]:
        """The same write once more, on purpose."""

    def first(self, count: int, /, *args: _P.args, **kwargs: _P.kwargs) -> _R:
        """The first rows of a list. Only the pages that they take are fetched."""

    def frame(self, /, *args: _P.args, **kwargs: _P.kwargs) -> Any:
        """The whole list, as a pandas DataFrame."""

    def map(self, arguments: Iterable[Mapping[str, Any]] | Any) -> list[_R]:
        """One call for each dict or DataFrame row, eight at a time. Writes are one batch."""

def _operation(method: Callable[Concatenate[Any, _P], _R]) -> _Operation[_P, _R]: ...
def ask(
    question: str, choices: Iterable[Any] | None = None, schema: Mapping[str, Any] | None = None
) -> Any:
    """Waits for the person's answer, which is one of `choices` or fits the JSON Schema."""

def call(name: str, arguments: Mapping[str, Any] | None = None, /, **more: Any) -> Any:
    """Calls an operation by its full name, such as `erp.get_orders`."""

def changes(reason: str) -> AbstractContextManager[Any]:
    """A `with` block whose writes are approved together, and sent in order when it ends."""

def describe(name: str) -> str:
    """An operation's arguments and result. `erp.get_orders#2` is the second page."""

def describe_files(names: Iterable[str] | None = None) -> str:
    """Each upload's rows, columns and types, without its records."""

def describe_variables() -> str:
    """The session's variables, with their types and shapes."""

def read_table(source: Any, **options: Any) -> Any:
    """Reads a path, a `bx.File`, bytes or an open file into a pandas DataFrame."""

def save(value: Any, name: str | _os.PathLike[str] | None = None, **options: Any) -> None:
    """Gives the user a file, and leaves a copy in the working folder."""

def search(query: str = "") -> list[dict[str, str]]:
    """The ten operations and scripts that best match. An empty query lists everything."""

client: Any
"""Another name for `bx`."""
javascript: Any
"""The functions that the session's JavaScript cells defined: `bx.javascript.format_row(row)`."""
scripts: Any
"""Saved scripts, as in `bx.scripts.late_orders(days=30)`."""
shared: MutableMapping[str, Any]
"""A dict that the session's JavaScript cells see too."""
task: Any
"""Starts a subagent: `bx.task(description, agent=None, schema=None)`, or `bx.task.map`."""
