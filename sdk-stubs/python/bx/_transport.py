"""JSON-RPC 2.0 to the proxy, one message per line. This socket is the sandbox's only way out."""

import itertools
from _thread import LockType, allocate_lock
from collections.abc import Iterable, Iterator, Mapping
from socket import socket
from typing import Any

from bx import _connections, _tape
from bx._decoding import Decoder
from bx._encoding import Encoded, encode, to_bytes
from bx._errors import Error
from bx._turns import turns

MAX_REQUEST_BYTES = 1024 * 1024

_unacknowledged: dict[str, LockType] = {}
"""By its method and arguments, each threaded call that the proxy has yet to give a place."""


def request(method: str, params: Mapping[str, Any]) -> Any:
    arguments = Encoded(encode(params, depth=1))
    is_threaded = turns.is_mine and turns.are_shared
    members: dict[str, Any] = {"jsonrpc": "2.0", "id": 1, "columns": True}
    if clock := _tape.running and _tape.running.checkpoint():
        members["clock"] = clock
    if is_threaded:
        members["acknowledge"] = True
    message = to_bytes(encode({**members, "method": method, "params": arguments}))
    if len(message) > MAX_REQUEST_BYTES:
        raise Error("too_large", f"The arguments take {len(message):,} bytes; the limit is 1 MB")

    try:
        with _connections.borrow() as (connection, lines):
            if is_threaded:
                return exchange_in_turn(connection, lines, message, f"{method} {arguments}")
            connection.sendall(message + b"\n")
            return read_result(lines)
    except (ConnectionError, FileNotFoundError) as error:
        raise Error("proxy_unavailable", f"The proxy cannot be reached: {error.strerror}") from None


def exchange_in_turn(connection: socket, lines: Iterator[bytes], message: bytes, call: str) -> Any:
    """The proxy tells identical calls apart by their order, so none may overtake another."""
    with turns.kept():
        if earlier := _unacknowledged.get(call):
            earlier.acquire()
        connection.sendall(message + b"\n")
    pending = _unacknowledged[call] = allocate_lock()
    pending.acquire()
    with turns.outside():
        try:
            first = next(lines, b"")
        finally:
            del _unacknowledged[call]
            pending.release()
        return read_result(itertools.chain([first], lines))


def read_result(lines: Iterable[bytes]) -> Any:
    """A long list arrives in notifications; code sees none of it unless it ends well."""
    decoder = Decoder()
    for line in lines:
        if not line.endswith(b"\n"):
            break
        message = decoder.decode(line)
        if message.get("method") == "rows":
            decoder.add_rows(message["params"]["rows"])
        elif message.get("method") == "columns":
            decoder.add_columns(message["params"]["columns"])
        elif "error" in message:
            raise to_error(message["error"])
        elif "result" in message:
            return decoder.finish(message["result"])
    raise Error("proxy_unavailable", "The proxy closed the connection before it answered")


def to_error(failure: dict[str, Any]) -> Error:
    data = failure.get("data") or {}
    error = Error(data.get("code", "internal"), failure["message"], data.get("status"))
    error.details = data
    return error
