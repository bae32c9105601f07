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
    code: str
    message: str
    status: int | None
    details: dict[str, object]

class File:
    name: str
    content: bytes
    media_type: str
    def __init__(self, name: str, content: bytes | str, media_type: str | None = None) -> None: ...
    def text(self, encoding: str = ...) -> str: ...

class _Operation(Generic[_P, _R]):
    def __call__(self, /, *args: _P.args, **kwargs: _P.kwargs) -> _R: ...
    @property
    def again(self) -> _Operation[_P, _R]: ...
    def first(self, count: int, /, *args: _P.args, **kwargs: _P.kwargs) -> _R: ...
    def frame(self, /, *args: _P.args, **kwargs: _P.kwargs) -> Any: ...
    def map(self, arguments: Iterable[Mapping[str, Any]] | Any) -> list[_R]: ...

def _operation(method: Callable[Concatenate[Any, _P], _R]) -> _Operation[_P, _R]: ...
def call(name: str, arguments: Mapping[str, Any] | None = None, /, **more: Any) -> Any: ...
def changes(reason: str) -> AbstractContextManager[Any]: ...
def describe(name: str) -> str: ...
def describe_files(names: Iterable[str] | None = None) -> str: ...
def describe_variables() -> str: ...
def read_table(source: Any, **options: Any) -> Any: ...
def save(value: Any, name: str | _os.PathLike[str] | None = None, **options: Any) -> None: ...
def search(query: str = "") -> list[dict[str, str]]: ...

client: Any
scripts: Any
shared: MutableMapping[str, Any]
task: Any
