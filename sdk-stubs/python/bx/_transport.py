"""JSON-RPC 2.0 to the proxy, one message per line. This socket is the sandbox's only way out."""

from collections.abc import Iterable, Mapping
from typing import Any

from bx import _clock, _connections
from bx._decoding import Decoder
from bx._encoding import encode, to_bytes
from bx._errors import Error

MAX_REQUEST_BYTES = 1024 * 1024


def request(method: str, params: Mapping[str, Any]) -> Any:
    members = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    # The cell may never finish, and must still be replayable up to this call.
    if clock := _clock.current():
        members["clock"] = clock
    message = to_bytes(encode(members))
    if len(message) > MAX_REQUEST_BYTES:
        raise Error("too_large", f"The arguments take {len(message):,} bytes; the limit is 1 MB")

    try:
        with _connections.send(message + b"\n") as lines:
            return read_result(lines)
    except (ConnectionError, FileNotFoundError) as error:
        raise Error("proxy_unavailable", f"The proxy cannot be reached: {error.strerror}") from None


def read_result(lines: Iterable[bytes]) -> Any:
    """A long list arrives as `rows` notifications; code sees none of it unless it ends well."""
    streamed: list[Any] = []
    decoder = Decoder()
    for line in lines:
        if not line.endswith(b"\n"):
            break
        message = decoder.decode(line)
        if message.get("method") == "rows":
            streamed += message["params"]["rows"]
        elif "error" in message:
            raise to_error(message["error"])
        elif streamed:
            return decoder.finish(streamed + message["result"]["rows"])
        else:
            return decoder.finish(message["result"])
    raise Error("proxy_unavailable", "The proxy closed the connection before it answered")


def to_error(failure: dict[str, Any]) -> Error:
    data = failure.get("data") or {}
    error = Error(data.get("code", "internal"), failure["message"], data.get("status"))
    error.details = data
    return error
