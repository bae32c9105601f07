"""Puts on the tape when each file was written, which zips and workbooks carry in their bytes."""

import contextlib
import os
from typing import Any

from bx import _tape

SCRATCH = "/tmp"
NS_PER_MS = 1_000_000
EARLIEST_IN_A_ZIP_NS = 315_532_800 * 10**9

_real_stat, _real_utime = os.stat, os.utime


def install() -> None:
    vars(os).update(stat=staticmethod(stat), lstat=staticmethod(lstat), fstat=staticmethod(fstat))
    for able in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks):
        able.add(os.stat)


def stat(path: Any, *, dir_fd: int | None = None, follow_symlinks: bool = True) -> os.stat_result:
    where: dict[str, Any] = {"dir_fd": dir_fd, "follow_symlinks": follow_symlinks}
    status = _real_stat(path, **where)
    tape = _tape.running
    if not tape or _tape.is_importing() or status.st_dev != (scratch := _real_stat(SCRATCH)).st_dev:
        return status
    # Libraries and restores change this one folder at times that no replay repeats.
    if status.st_ino == scratch.st_ino:
        return dated(status, EARLIEST_IN_A_ZIP_NS)

    written_ns = status.st_mtime_ns
    # The file is given its recorded time, in whole milliseconds, and so is recorded only once.
    if written_ns % NS_PER_MS:
        written_ns = tape.file_times.take(written_ns // NS_PER_MS) * NS_PER_MS
        with contextlib.suppress(OSError):
            _real_utime(path, ns=(written_ns, written_ns), **where)
    return dated(status, written_ns)


def lstat(path: Any, *, dir_fd: int | None = None) -> os.stat_result:
    return stat(path, dir_fd=dir_fd, follow_symlinks=False)


def fstat(fd: int) -> os.stat_result:
    return stat(fd)


def dated(status: os.stat_result, time_ns: int) -> os.stat_result:
    """With one time for the last change, access and change of status."""
    others = {name: getattr(status, name) for name in ("st_blksize", "st_blocks", "st_rdev")}
    for name in ("st_atime", "st_mtime", "st_ctime"):
        others |= {name: time_ns / 1e9, f"{name}_ns": time_ns}
    return os.stat_result((*status[:7], *[time_ns // 10**9] * 3), others)
