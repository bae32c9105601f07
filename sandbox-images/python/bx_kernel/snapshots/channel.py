"""The two directions of the socket that carries snapshots."""

import io
import pickle
import socket
from typing import Any


class TooLargeError(BaseException):
    """Not an Exception, so that it is never taken for one value's refusal to be pickled."""


class Meter:
    """Counts what is written to it, and keeps nothing."""

    def __init__(self) -> None:
        self.size = 0

    def write(self, data: Any) -> None:
        self.size += memoryview(data).nbytes


class Sender:
    def __init__(self, connection: socket.socket, max_bytes: int) -> None:
        self._connection = connection
        self.max_bytes = max_bytes
        self.size = 0

    def check_room(self, size: int) -> None:
        if self.size + size > self.max_bytes:
            raise TooLargeError

    def write(self, data: Any) -> None:
        # An array's own memory goes to the socket, whatever its layout, without a copy.
        view = pickle.PickleBuffer(data).raw()
        self.check_room(len(view))
        self._connection.sendall(view)
        self.size += len(view)


class Receiver(io.RawIOBase):
    """Joins the worker's chunks. Each follows its length, and an empty one ends the stream."""

    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection
        self._remaining = 0
        self._ended = False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not (self._remaining or self._ended):
            self._remaining = int.from_bytes(self._connection.recv(4, socket.MSG_WAITALL))
            self._ended = not self._remaining
        if self._ended:
            return 0
        size = self._connection.recv_into(buffer, min(len(buffer), self._remaining))
        self._remaining -= size
        return size
