"""The files and folders under /tmp. A pickled list of them comes first, then their bytes."""

import os
import pickle
import stat
from collections.abc import Iterator
from io import BufferedReader
from typing import NamedTuple

from bx_kernel.snapshots.channel import Sender

ROOT = "/tmp"
BLOCK_BYTES = 1024 * 1024


class Entry(NamedTuple):
    path: str
    mode: int
    modified_ns: int
    size: int = 0
    target: str | None = None
    """Where a symbolic link points, or the earlier name of a file that has several."""


def list_entries(lost: dict[str, str]) -> list[Entry]:
    entries: list[Entry] = []
    first_names: dict[int, str] = {}
    for path in walk():
        status = os.lstat(path)
        entry = Entry(path, status.st_mode, status.st_mtime_ns)
        if stat.S_ISLNK(entry.mode):
            entries.append(entry._replace(target=os.readlink(path)))
        elif not (stat.S_ISDIR(entry.mode) or stat.S_ISREG(entry.mode)):
            lost[path] = "it is a pipe or a socket, which cannot be saved"
        elif not is_readable(entry):
            lost[path] = "its permissions forbid reading it"
        elif stat.S_ISDIR(entry.mode):
            entries.append(entry)
        elif (first := first_names.setdefault(status.st_ino, path)) != path:
            entries.append(entry._replace(target=first))
        else:
            entries.append(entry._replace(size=status.st_size))
    return entries


def walk() -> Iterator[str]:
    for folder, _, _ in os.walk(ROOT):
        if os.access(folder, os.X_OK):
            # tmpfs lists the newest first, so this keeps the order of listings after a restore.
            yield from (f"{folder}/{name}" for name in reversed(os.listdir(folder)))


def is_readable(entry: Entry) -> bool:
    return os.access(entry.path, os.R_OK | os.X_OK if stat.S_ISDIR(entry.mode) else os.R_OK)


def save(entries: list[Entry], sender: Sender) -> None:
    pickle.dump(entries, sender)
    for entry in entries:
        if entry.size:
            with open(entry.path, "rb") as file:
                for block in read_blocks(file, entry.size):
                    sender.write(block)


def restore(stream: BufferedReader) -> None:
    entries: list[Entry] = pickle.load(stream)
    for entry in entries:
        if entry.target is not None:
            link = os.symlink if stat.S_ISLNK(entry.mode) else os.link
            link(entry.target, entry.path)
        elif stat.S_ISDIR(entry.mode):
            os.mkdir(entry.path)
        else:
            with open(entry.path, "wb") as file:
                file.writelines(read_blocks(stream, entry.size))
    # Folders come after their contents, since they may be read-only.
    for entry in reversed(entries):
        if entry.target is None:
            os.utime(entry.path, ns=(entry.modified_ns, entry.modified_ns))
            os.chmod(entry.path, stat.S_IMODE(entry.mode))


def read_blocks(source: BufferedReader, size: int) -> Iterator[bytes]:
    while size:
        block = source.read(min(size, BLOCK_BYTES))
        if not block:
            raise EOFError("a file ended early")
        size -= len(block)
        yield block
