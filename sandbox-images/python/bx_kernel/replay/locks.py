"""The lock and the queue on which all of `threading` is built, made to give up the turn."""

import contextlib
import queue
from _thread import allocate_lock
from collections import deque
from types import GenericAlias
from typing import Any

from bx import _tape
from bx._turns import Line, turns


class Lock:
    def __init__(self) -> None:
        self._at_fork_reinit()

    def acquire(self, blocking: bool = True, timeout: float = -1) -> bool:
        while not self._real.acquire(False):
            if not blocking or timeout == 0:
                return False
            if not turns.is_mine or _tape.is_importing():
                return self._real.acquire(True, timeout)
            limit = None if timeout < 0 else timeout
            if not turns.wait_in(self._line, limit, lambda: not self.locked()):
                return False
        return True

    def release(self) -> None:
        self._real.release()
        if self._line:
            turns.wake(self._line)

    def locked(self) -> bool:
        return self._real.locked()

    __enter__ = acquire

    def __exit__(self, *_failure: object) -> None:
        self.release()

    def _at_fork_reinit(self) -> None:
        self._real = allocate_lock()
        self._line: Line = []


class SimpleQueue:
    """Like the built-in one, and unlike its stand-in in `queue`, `put` is safe in a finaliser."""

    def __init__(self) -> None:
        self._items: deque[Any] = deque()
        self._news = Lock()

    def put(self, item: Any, block: bool = True, timeout: float | None = None) -> None:
        self._items.append(item)
        self._announce()

    def get(self, block: bool = True, timeout: float | None = None) -> Any:
        if block and timeout is not None and timeout < 0:
            raise ValueError("'timeout' must be a non-negative number")
        while True:
            with contextlib.suppress(IndexError):
                item = self._items.popleft()
                self._announce()
                return item
            if not self._news.acquire(block, -1 if timeout is None else timeout):
                raise queue.Empty

    def put_nowait(self, item: Any) -> None:
        self.put(item)

    def get_nowait(self) -> Any:
        return self.get(block=False)

    def empty(self) -> bool:
        return not self._items

    def qsize(self) -> int:
        return len(self._items)

    def __class_getitem__(cls, item: Any) -> GenericAlias:
        return GenericAlias(cls, item)

    def _announce(self) -> None:
        if self._items:
            with contextlib.suppress(RuntimeError):
                self._news.release()
