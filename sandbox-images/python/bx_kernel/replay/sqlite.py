"""SQLite asks its VFS for the time and for random bytes. This answers from tape and seed."""

import ctypes
import sys
from types import ModuleType
from typing import Any

from bx import _clock

from bx_kernel import entropy, file_locks

JULIAN_MS_AT_EPOCH = 210_866_760_000_000

Randomness = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p)
CurrentTime = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.POINTER(ctypes.c_int64))

_library: ctypes.CDLL | None = None


class Vfs(ctypes.Structure):
    """`sqlite3_vfs`, as far as it is used."""

    _fields_ = (
        ("version_and_sizes", ctypes.c_int * 3),
        ("names_and_file_methods", ctypes.c_void_p * 11),
        ("xRandomness", Randomness),
        ("sleep_old_time_and_error", ctypes.c_void_p * 3),
        ("xCurrentTimeInt64", CurrentTime),
        ("xSetSystemCall", file_locks.SetSystemCall),
    )


def randomness(_vfs: int, size: int, destination: int) -> int:
    ctypes.memmove(destination, entropy.seed_for("sqlite", size), size)
    return size


def current_time(_vfs: int, destination: Any) -> int:
    destination[0] = JULIAN_MS_AT_EPOCH + _clock.read_us() // 1000
    return 0


# SQLite holds only their addresses.
CALLBACKS = Randomness(randomness), CurrentTime(current_time)


def adapt(_sqlite3: ModuleType) -> None:
    global _library
    library = ctypes.CDLL(getattr(sys.modules["_sqlite3"], "__file__", None))
    if not hasattr(library, "sqlite3_vfs_find"):
        return  # This Python hides its SQLite.
    library.sqlite3_vfs_find.restype = ctypes.POINTER(Vfs)
    vfs = library.sqlite3_vfs_find(None).contents
    vfs.xRandomness, vfs.xCurrentTimeInt64 = CALLBACKS
    file_locks.grant_to_this_process()
    vfs.xSetSystemCall(ctypes.addressof(vfs), b"fcntl", file_locks.CALLBACK)
    _library = library


def reseed() -> None:
    if _library:
        _library.sqlite3_randomness(0, None)
