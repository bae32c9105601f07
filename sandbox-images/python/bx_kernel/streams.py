"""Standard output and error go straight to the worker, so a killed cell keeps what it printed."""

import contextlib
import io
import os
import socket
import sys
from collections.abc import Iterator
from typing import Any

from bx import _tape


class OutputStreams:
    def __init__(self, stdout: socket.socket, stderr: socket.socket) -> None:
        self._sockets = (stdout, stderr)
        self._writers = (text_writer(1), text_writer(2))
        self.attach()
        sys.stdin = io.TextIOWrapper(io.BufferedReader(io.FileIO(0, closefd=False)))

    def attach(self) -> None:
        """Undoes whatever the last cell did to the standard streams."""
        null = os.open(os.devnull, os.O_RDONLY)
        if null != 0:
            os.dup2(null, 0)
            os.close(null)
        for descriptor, connection in enumerate(self._sockets, start=1):
            os.dup2(connection.fileno(), descriptor)
        if any(writer.closed for writer in self._writers):
            self._writers = (text_writer(1), text_writer(2))
        sys.stdout, sys.stderr = self._writers

    @contextlib.contextmanager
    def silenced(self) -> Iterator[None]:
        """Pickling runs the user's methods, and what they print belongs to no cell."""
        null = os.open(os.devnull, os.O_WRONLY)
        for descriptor in (1, 2):
            os.dup2(null, descriptor)
        os.close(null)
        yield
        self._flush()

    def finish(self, marker: str) -> None:
        """The marker tells the worker that it has read all of this cell's output."""
        self._flush()
        for connection in self._sockets:
            connection.sendall(marker.encode())

    def _flush(self) -> None:
        for writer in self._writers:
            with contextlib.suppress(OSError, ValueError):
                writer.flush()


class NotedOutput(io.FileIO):
    """Tells the tape what was printed, so that a resumed cell can be held to the same."""

    def write(self, data: Any, /) -> int:
        size = super().write(data)
        if _tape.running:
            _tape.running.note_printed(bytes(data[:size]))
        return size


def text_writer(descriptor: int) -> io.TextIOWrapper:
    raw = (NotedOutput if descriptor == 1 else io.FileIO)(descriptor, "w", closefd=False)
    return io.TextIOWrapper(
        io.BufferedWriter(raw), encoding="utf-8", errors="backslashreplace", line_buffering=True
    )
