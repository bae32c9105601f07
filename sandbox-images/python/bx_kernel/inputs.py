"""Puts uploaded files under /tmp/inputs. Their bytes follow the request, on the state socket."""

import contextlib
import io
import os
import socket
from pathlib import Path
from typing import Any

from bx._files import INPUTS

from bx_kernel.snapshots.channel import Receiver

# It is a file so that snapshots keep it: what code has since changed is not put back on a restore.
RECEIVED_IDS = Path("/tmp/.received")


def receive(connection: socket.socket, files: list[dict[str, Any]]) -> dict[str, Any]:
    stream = io.BufferedReader(Receiver(connection))
    received = read_received_ids()
    lost = []
    for file in files:
        content = stream.read(file["size"])
        if file["id"] in received:
            continue
        try:
            place(INPUTS / file["name"], content)
            with RECEIVED_IDS.open("a") as record:
                print(file["id"], file=record)
        except OSError as error:
            lost.append({"name": file["name"], "reason": error.strerror or "it cannot be written"})
    stream.read()
    return {"lost": lost}


def read_received_ids() -> list[str]:
    try:
        return RECEIVED_IDS.read_text(errors="replace").split()
    except OSError:
        return []


def place(path: Path, content: bytes) -> None:
    INPUTS.mkdir(exist_ok=True)
    path.unlink(missing_ok=True)
    try:
        path.write_bytes(content)
    except OSError:
        # Half a table would be read as a whole one.
        with contextlib.suppress(OSError):
            path.unlink()
        raise
    # A replay must see the same date.
    os.utime(path, (0, 0))
