"""Finds the files in the working folder that are new or different since it last looked."""

import contextlib
import hashlib
import os
import stat
from collections.abc import Iterator
from typing import NamedTuple

from bx import _tape
from bx._artifacts import MAX_TOTAL_BYTES
from bx._files import WORKING_FOLDER

# File times move in ticks, so a file this young could be written again and keep its time.
TICK_NS = 20_000_000


class Seen(NamedTuple):
    stamp: tuple[int, ...] | None
    """While this stays the same, the file is not read again."""
    fingerprint: object


class Workspace:
    def __init__(self) -> None:
        self._seen: dict[str, Seen] = {}

    def take_changes(self) -> dict[str, os.stat_result]:
        before, self._seen = self._seen, {}
        changes = {}
        settled_ns = _tape.real_time_ns() - TICK_NS
        for path, status in walk():
            stamp = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
            seen = before.get(path)
            if not seen or seen.stamp != stamp:
                latest = fingerprint(path, status)
                if not seen or seen.fingerprint != latest:
                    changes[path] = status
                seen = Seen(stamp if status.st_ctime_ns < settled_ns else None, latest)
            self._seen[path] = seen
        return changes


def walk() -> Iterator[tuple[str, os.stat_result]]:
    """Files and links, none of which is followed. Hidden names are the libraries' caches."""
    folders = [str(WORKING_FOLDER)]
    while folders:
        with contextlib.suppress(OSError), os.scandir(folders.pop()) as entries:
            for entry in entries:
                if entry.name.startswith(".") or entry.name == "__pycache__":
                    continue
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
                elif entry.is_symlink() or entry.is_file():
                    # Unlike os.stat, this leaves nothing on the cell's tape.
                    yield entry.path, entry.stat(follow_symlinks=False)


def fingerprint(path: str, status: os.stat_result) -> object:
    with contextlib.suppress(OSError):
        if stat.S_ISLNK(status.st_mode):
            return os.readlink(path)
        if status.st_size <= MAX_TOTAL_BYTES:
            return hashlib.sha256(read(path)).digest()
    return status.st_size, status.st_mtime_ns // 10**9


def read(path: str) -> bytes:
    """A thread that the cell left running may have put a link or a pipe in the file's place."""
    with open(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
        return file.read()
