"""Connections to the proxy. Each serves one request at a time, so threads share nothing."""

import contextlib
import os
import socket
from collections.abc import Iterator

SOCKET_PATH = "/run/bx/rpc"
READ_BYTES = 64 * 1024

_idle: list[socket.socket] = []


@contextlib.contextmanager
def borrow() -> Iterator[tuple[socket.socket, Iterator[bytes]]]:
    """Yields a connection and the lines that come on it. It is used again only if all went well."""
    connection = _take()
    try:
        with connection.makefile("rb", READ_BYTES) as lines:
            yield connection, lines
    except BaseException:
        connection.close()
        raise
    _idle.append(connection)


def close_idle() -> None:
    while _idle:
        _idle.pop().close()


def _take() -> socket.socket:
    with contextlib.suppress(IndexError):
        while not _is_open(connection := _idle.pop()):
            connection.close()
        return connection
    connection = socket.socket(socket.AF_UNIX)
    try:
        connection.connect(SOCKET_PATH)
    except OSError:
        connection.close()
        raise
    return connection


def _is_open(connection: socket.socket) -> bool:
    """The proxy hangs up at the end of each cell."""
    try:
        connection.recv(1, socket.MSG_DONTWAIT | socket.MSG_PEEK)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


os.register_at_fork(after_in_child=close_idle)
