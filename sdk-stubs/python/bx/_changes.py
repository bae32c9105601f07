"""Batches: many writes, shown to an approver once and sent together."""

from types import TracebackType
from typing import Any, ClassVar

from bx._encoding import Encoded, encode, to_bytes
from bx._errors import Error
from bx._transport import request

# A request may have 1 MB, and also carries the cell's clock.
PART_BYTES = 600_000


def encode_write(name: str, arguments: dict[str, Any]) -> Encoded:
    """Encoded now, because the code may go on to change the objects it passed."""
    return Encoded(encode({"operation": name, "arguments": Encoded(encode(arguments))}))


def request_batch(method: str, writes: list[Encoded], **params: Any) -> Any:
    """What does not fit in one request is sent ahead in parts, which the request then names."""
    parts: list[int] = []
    held: list[Encoded] = []
    size = 0
    for write in writes:
        length = len(to_bytes(write)) + 1
        if held and size + length > PART_BYTES:
            parts.append(request("batch.part", {"writes": held}))
            held, size = [], 0
        held.append(write)
        size += length
    return request(method, {**params, "writes": held, "parts": parts})


class ChangeSet:
    """Inside `with bx.changes(...)`, writes are collected and return None. Reads work as usual."""

    current: ClassVar["ChangeSet | None"] = None

    def __init__(self, reason: str) -> None:
        self.reason = reason
        self.results: list[Any] = []
        """What each write returned, in order, once the block has ended."""
        self.writes: list[Encoded] = []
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
        writes, self.writes = self.writes, []
        if writes and error is None:
            self.results = request_batch("bx.changes", writes, reason=self.reason)

    def collects(self, name: str, arguments: dict[str, Any]) -> bool:
        if name not in self._effects:
            self._effects[name] = request("catalog.describe", {"name": name})["effect"]
        if self._effects[name] != "write":
            return False
        self.writes.append(encode_write(name, arguments))
        return True
