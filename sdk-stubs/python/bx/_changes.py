"""Change sets: many writes, shown to an approver once and sent together."""

from types import TracebackType
from typing import Any, ClassVar

from bx._encoding import Encoded, encode
from bx._errors import Error
from bx._transport import request


class ChangeSet:
    """Inside `with bx.changes(...)`, writes are collected and return None. Reads work as usual."""

    current: ClassVar["ChangeSet | None"] = None

    def __init__(self, reason: str) -> None:
        self.reason = reason
        self.results: list[Any] = []
        """What each write returned, in order, once the block has ended."""
        self._writes: list[dict[str, Any]] = []
        self._effects: dict[str, str] = {}

    def __enter__(self) -> "ChangeSet":
        if ChangeSet.current:
            raise Error("invalid_arguments", "A change set cannot be inside another")
        ChangeSet.current = self
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        ChangeSet.current = None
        writes, self._writes = self._writes, []
        if writes and error is None:
            self.results = request("bx.changes", {"reason": self.reason, "writes": writes})

    def collects(self, name: str, arguments: dict[str, Any]) -> bool:
        if name not in self._effects:
            self._effects[name] = request("catalog.describe", {"name": name})["effect"]
        if self._effects[name] != "write":
            return False
        # Encoded now, because the code may go on to change the objects it passed.
        self._writes.append({"operation": name, "arguments": Encoded(encode(arguments))})
        return True
