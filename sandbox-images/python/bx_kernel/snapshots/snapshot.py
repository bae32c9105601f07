"""A snapshot's layout: the files, the surroundings and what was lost, then the values."""

import io
import itertools
import pickle
import socket
from typing import Any

from bx_kernel.failures import summarise
from bx_kernel.interpreter import Interpreter
from bx_kernel.snapshots import files, settings, values
from bx_kernel.snapshots.channel import Receiver, Sender, TooLargeError

MAX_LISTED = 1000
MAX_TEXT_CHARS = 300
INTERNAL_NAMES = ("__builtins__", "__warningregistry__")


def save(interpreter: Interpreter, connection: socket.socket, max_bytes: int) -> dict[str, Any]:
    sender = Sender(connection, max_bytes)
    try:
        report = list_lost(write_session(interpreter, sender))
    except TooLargeError:
        report = failure("too_large", f"The session's state is over {max_bytes:,} bytes.")
    except BaseException as error:
        report = failure("failed", summarise(error))
    return {**report, "bytes": sender.size}


def restore(interpreter: Interpreter, connection: socket.socket) -> dict[str, Any]:
    try:
        return list_lost(read_session(interpreter, io.BufferedReader(Receiver(connection))))
    except BaseException as error:
        return failure("failed", summarise(error))


def write_session(interpreter: Interpreter, sender: Sender) -> dict[str, str]:
    namespace = interpreter.namespace
    variables = {name: value for name, value in namespace.items() if is_variable(name)}
    candidates = variables | settings.capture_preferences()
    lost = dict(interpreter.lost)
    with settings.undisturbed():
        kept = values.select(candidates, sender, lost)
        entries = files.list_entries(lost)
        sender.check_room(sum(entry.size for entry in entries))

        files.save(entries, sender)
        pickle.dump((settings.Surroundings.capture(namespace), lost), sender)
        values.save(kept, sender)
    return lost


def read_session(interpreter: Interpreter, stream: io.BufferedReader) -> dict[str, str]:
    files.restore(stream)
    header: tuple[settings.Surroundings, dict[str, str]] = pickle.load(stream)
    surroundings, lost = header
    surroundings.apply()
    for name, value in values.restore(stream, lost):
        if is_variable(name):
            interpreter.namespace[name] = value
        else:
            settings.apply_preference(name, value)
    if stream.read(1):
        raise pickle.UnpicklingError("the snapshot goes on after its end")

    interpreter.lost = {name: reason for name, reason in lost.items() if is_variable(name)}
    for name in interpreter.lost:
        interpreter.namespace.pop(name, None)
    return lost


def is_variable(name: object) -> bool:
    """The names of preferences and files are never identifiers."""
    return isinstance(name, str) and name.isidentifier() and name not in INTERNAL_NAMES


def list_lost(lost: dict[str, str]) -> dict[str, Any]:
    listed = itertools.islice(lost.items(), MAX_LISTED)
    return {"lost": [{"name": k[:MAX_TEXT_CHARS], "reason": v[:MAX_TEXT_CHARS]} for k, v in listed]}


def failure(reason: str, message: str) -> dict[str, Any]:
    return {"error": {"reason": reason, "message": message[:MAX_TEXT_CHARS]}}
