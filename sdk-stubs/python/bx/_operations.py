"""Connectors and operations. They hold only names: the proxy knows what exists and is allowed."""

import keyword
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from bx._changes import ChangeSet
from bx._errors import Error
from bx._frames import to_frame
from bx._transport import request

MAP_CONCURRENCY = 8


class Operation:
    def __init__(self, name: str) -> None:
        self._name = name

    def __call__(self, /, *positional: Any, **named: Any) -> Any:
        """Returns the result; for a list, the rows of every page."""
        if len(positional) > 1 or (positional and not isinstance(positional[0], Mapping)):
            signature = self._describe()["signature"]
            raise Error("invalid_arguments", f"Pass arguments by name: bx.{signature}")
        arguments = dict(*positional)
        arguments.update((unescape(name), value) for name, value in named.items())
        if ChangeSet.current and ChangeSet.current.collects(self._name, arguments):
            return None
        return request(f"bx.{self._name}", arguments)

    def frame(self, /, *positional: Any, **named: Any) -> Any:
        """Returns the result as a pandas DataFrame."""
        result = self(*positional, **named)
        return to_frame(result, None if result else self._describe()["fields"])

    def map(self, arguments: Iterable[Mapping[str, Any]]) -> list[Any]:
        """Makes one call for each set of arguments, concurrently; results keep their order."""
        if ChangeSet.current:
            return [self(one) for one in arguments]  # A change set keeps its writes in order.
        pool = ThreadPoolExecutor(MAP_CONCURRENCY)
        try:
            return list(pool.map(self, arguments))
        finally:
            pool.shutdown(cancel_futures=True)

    def _describe(self) -> Any:
        return request("catalog.describe", {"name": self._name})

    def __repr__(self) -> str:
        return f"<operation bx.{self._name}: call it, or see bx.describe({self._name!r})>"


class Connector:
    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, operation: str) -> Operation:
        if operation.startswith("_"):
            raise AttributeError(operation)
        return Operation(f"{self._name}.{unescape(operation)}")

    def __call__(self, /, *_positional: Any, **_named: Any) -> Any:
        """`bx.get_orders()` lacks its connector; the proxy's refusal names the nearest match."""
        return request(f"bx.{self._name}", {})

    def __repr__(self) -> str:
        return f"<connector bx.{self._name}: list its operations with bx.search({self._name!r})>"


def unescape(name: str) -> str:
    """`from_=` stands for `from`, which Python reserves."""
    return name[:-1] if name.endswith("_") and keyword.iskeyword(name[:-1]) else name
