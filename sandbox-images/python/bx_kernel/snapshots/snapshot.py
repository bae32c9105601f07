"""A snapshot's layout: the files, the surroundings and what was lost, then the values."""

import io
import itertools
import pickle
import socket
from typing import Any

from bx_kernel.failures import summarise
from bx_kernel.interpreter import Interpreter
from bx_kernel.replay import duckdb_setup
from bx_kernel.snapshots import files, headroom, settings, values
from bx_kernel.snapshots.channel import Receiver, Sender, TooLargeError

MAX_LISTED = 1000
MAX_TEXT_CHARS = 300
INTERNAL_NAMES = ("__builtins__", "__warningregistry__")


def save(
    interpreter: Interpreter, connection: socket.socket, max_bytes: int, room_bytes: int | None
) -> dict[str, Any]:
    sender = Sender(connection, max_bytes)
    try:
        with headroom.limited_to(room_bytes):
            report = list_lost(write_session(interpreter, sender))
    except MemoryError:
        report = failure("failed", "the session has too little memory left to take one")
    except TooLargeError:
        report = failure("too_large", f"The session's state is over {max_bytes:,} bytes.")
    except BaseException as error:
        report = failure("failed", summarise(error))
    return {**report, "bytes": sender.size}


def restore(
    interpreter: Interpreter, connection: socket.socket, libraries_differ: bool
) -> dict[str, Any]:
    try:
        stream: io.BufferedReader = io.BufferedReader(Receiver(connection))
        return list_lost(read_session(interpreter, stream, libraries_differ))
    except BaseException as error:
        return failure("failed", summarise(error))


def write_session(interpreter: Interpreter, sender: Sender) -> dict[str, str]:
    namespace = interpreter.namespace
    variables = {name: value for name, value in namespace.items() if is_variable(name)}
    candidates = variables | settings.capture_preferences()
    lost = interpreter.lost | duckdb_setup.losses()
    with settings.undisturbed():
        kept = values.Selection(candidates, sender, lost)
        entries = files.list_entries(lost)
        sender.check_room(sum(entry.size for entry in entries))

        files.save(entries, sender)
        pickle.dump((settings.Surroundings.capture(namespace), lost), sender)
        kept.save(sender)
    return lost


def read_session(
    interpreter: Interpreter, stream: io.BufferedReader, libraries_differ: bool
) -> dict[str, str]:
    files.restore(stream)
    header: tuple[settings.Surroundings, dict[str, str]] = pickle.load(stream)
    surroundings, lost = header
    surroundings.apply()
    for name, value in values.restore(stream, lost, libraries_differ=libraries_differ):
        if is_variable(name):
            interpreter.namespace[name] = value
            continue
        try:
            settings.apply_preference(name, value)
        except Exception as error:
            lost[name] = f"it could not be set again ({summarise(error)})"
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
