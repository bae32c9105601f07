"""Lets SQLite and DuckDB use files, although the syscall filter refuses locks on them.

Each keeps the connections of one process apart itself, and needs Linux only against other
processes. So their locks are granted in one process, and fail in that one's forks.
"""

import ctypes
import fcntl
import os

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


# The libraries hold only its address.
CALLBACK = Fcntl(answer)


def grant_to_this_process() -> None:
    global _owner
    _owner = _owner or os.getpid()
