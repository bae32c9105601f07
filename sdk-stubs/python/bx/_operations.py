"""Connectors and operations. They hold only names: the proxy knows what exists and is allowed."""

import difflib
import keyword
import sys
from collections.abc import Iterable, Mapping
from typing import Any, NoReturn

import pandas as pd

from bx._changes import ChangeSet, encode_write, request_batch
from bx._concurrency import map_concurrently
from bx._errors import Error
from bx._frames import to_frame
from bx._rows import Columns, rows_as_columns
from bx._transport import request

MAP_CONCURRENCY = 8


class Operation:
    _is_again = False

    def __init__(self, name: str) -> None:
        self._name = name

    def __call__(self, /, *positional: Any, **named: Any) -> Any:
        """Returns the result; for a list, the rows of every page."""
        arguments = self._arguments(positional, named)
        if ChangeSet.current and ChangeSet.current.collects(self._name, arguments):
            return None
        return request(f"bx.{self._name}", arguments)

    @property
    def again(self) -> "Operation":
        """The same write once more, on purpose. Without it, a repeat raises `duplicate`."""
        repeat = Operation(self._name)
        repeat._is_again = True
        return repeat

    def first(self, count: int, /, *positional: Any, **named: Any) -> Any:
        """Returns the first rows of a list, and fetches no more pages than they take."""
        return self({**self._arguments(positional, named), "$first": count})

    def frame(self, /, *positional: Any, **named: Any) -> Any:
        """Returns the result as a pandas DataFrame."""
        with rows_as_columns():
            result = self(*positional, **named)
        if isinstance(result, Columns):
            return to_frame(result, list(result.by_name))
        return to_frame(result, None if result else self._describe()["fields"])

    def map(self, arguments: Iterable[Mapping[str, Any]]) -> list[Any]:
        """Makes one call for each set of arguments, concurrently; results keep their order.

        Writes go as one batch, which an approver sees whole.
        """
        if isinstance(arguments, pd.DataFrame):
            arguments = arguments.to_dict("records")
        if ChangeSet.current:
            return [self(one) for one in arguments]  # A change set keeps its writes in order.

        calls = [self._arguments((one,), {}) for one in arguments]
        if not calls:
            return []
        # The proxy knows which operations are writes, and answers None for any other.
        results = request_batch("bx.map", [encode_write(self._name, one) for one in calls])
        return map_concurrently(self, calls, MAP_CONCURRENCY) if results is None else results

    def _arguments(self, positional: tuple[Any, ...], named: dict[str, Any]) -> dict[str, Any]:
        # A Series is what iterating over a DataFrame's rows gives.
        if len(positional) > 1 or not all(isinstance(p, Mapping | pd.Series) for p in positional):
            signature = self._describe()["signature"]
            raise Error("invalid_arguments", f"Pass arguments by name: bx.{signature}")
        given = dict(*positional) | {unescape(name): value for name, value in named.items()}
        return given | {"$again": True} if self._is_again else given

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
        try:
            return request(f"bx.{self._name}", {})
        except Error as error:
            if error.code == "unknown_operation":
                error.message += self._nearest_in_sdk()
            raise

    def __getitem__(self, *_key_and_value: Any) -> NoReturn:
        raise Error(
            "unknown_operation", f"bx.{self._name} holds no values.{self._nearest_in_sdk()}"
        )

    __setitem__ = __getitem__
    __iter__ = None  # Or `__getitem__` would make a connector look like a sequence.

    def _nearest_in_sdk(self) -> str:
        names = difflib.get_close_matches(self._name, sys.modules["bx"].__all__, n=1, cutoff=0.5)
        return f" The SDK has bx.{names[0]}." if names else ""

    def __repr__(self) -> str:
        return f"<connector bx.{self._name}: list its operations with bx.search({self._name!r})>"


def unescape(name: str) -> str:
    """`from_=` stands for `from`, which Python reserves."""
    return name[:-1] if name.endswith("_") and keyword.iskeyword(name[:-1]) else name
