"""The `bx` object inside a sandbox. Connectors appear as attributes: `bx.erp.get_orders()`."""

import sys
from collections.abc import Mapping
from typing import Any

from bx._asking import ask
from bx._changes import ChangeSet
from bx._errors import Error
from bx._files import File
from bx._importing import ConnectorImporter
from bx._javascript import javascript
from bx._operations import Connector, Operation
from bx._reading.description import describe_files
from bx._reading.read_table import read_table
from bx._saving import save
from bx._shared import shared
from bx._tasks import task
from bx._transport import request
from bx._variables import describe_variables

__all__ = [
    "Error",
    "File",
    "ask",
    "call",
    "changes",
    "client",
    "describe",
    "describe_files",
    "describe_variables",
    "javascript",
    "read_table",
    "save",
    "search",
    "shared",
    "task",
]

client = sys.modules[__name__]
sys.meta_path.append(ConnectorImporter())


def call(name: str, arguments: Mapping[str, Any] | None = None, /, **more: Any) -> Any:
    """Calls an operation by its full name, such as "erp.get_orders"."""
    return Operation(name)(arguments or {}, **more)


def changes(reason: str) -> ChangeSet:
    """Use with `with`: the writes inside are approved once, and sent when the block ends."""
    return ChangeSet(reason)


def search(query: str = "") -> list[dict[str, str]]:
    """The operations that you may use and that match the query, best first."""
    found: list[dict[str, str]] = request("catalog.search", {"query": query})
    return found


def describe(name: str) -> str:
    """An operation's arguments and what it returns."""
    return str(request("catalog.describe", {"name": name})["text"])


def __getattr__(name: str) -> Connector:
    if name.startswith("_"):
        raise AttributeError(f"module 'bx' has no attribute {name!r}")
    if name == "python":
        raise AttributeError("This cell is in Python: call its functions without bx.python")
    return Connector(name)
