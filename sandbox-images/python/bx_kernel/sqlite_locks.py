"""Lets SQLite use files, although the syscall filter refuses locks on them.

SQLite itself keeps the connections of one process apart, and needs Linux only against other
processes. So its locks are granted in one process, and fail in that one's forks.
"""

import ctypes
import fcntl
import os
from collections.abc import Callable

Fcntl = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_int, ctypes.c_int, ctypes.c_void_p)
SetSystemCall = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_char_p, Fcntl)

_real_fcntl = Fcntl(("fcntl", ctypes.CDLL(None)))
_owner: int | None = None


def answer(descriptor: int, command: int, argument: int) -> int:
    is_about_a_lock = command in (fcntl.F_GETLK, fcntl.F_SETLK, fcntl.F_SETLKW)
    if not is_about_a_lock or os.getpid() != _owner:
        return int(_real_fcntl(descriptor, command, argument))
    if command == fcntl.F_GETLK:
        # The first field of `struct flock` says what is in the way.
        ctypes.c_short.from_address(argument).value = fcntl.F_UNLCK
    return 0


# SQLite holds only its address.
CALLBACK = Fcntl(answer)


def install(vfs: int, set_system_call: Callable[..., int]) -> None:
    global _owner
    _owner = os.getpid()
    set_system_call(vfs, b"fcntl", CALLBACK)
