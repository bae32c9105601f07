"""numpy reads "now" and "today" from the C library's `time`. This links it to the tape instead."""

import ctypes
import mmap
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bx import _clock

from bx_kernel import libc

POINTER_BYTES = ctypes.sizeof(ctypes.c_void_p)


def taped_time(destination: Any) -> int:
    seconds = _clock.read_us() // 1_000_000
    if destination:
        destination[0] = seconds
    return seconds


# numpy holds only its address.
CALLBACK = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.POINTER(ctypes.c_int64))(taped_time)


def install() -> None:
    """The linker has written the function's address into a table among the library's data."""
    library = os.path.realpath(str(sys.modules["numpy._core._multiarray_umath"].__file__))
    original, replacement = address_of(ctypes.CDLL(None).time), address_of(CALLBACK)
    for start, size, is_writable in data_regions(library):
        place = ctypes.string_at(start, size).find(original)
        if place < 0 or place % POINTER_BYTES:
            continue
        libc.call("mprotect", start, size, mmap.PROT_READ | mmap.PROT_WRITE)
        ctypes.memmove(start + place, replacement, POINTER_BYTES)
        if not is_writable:
            libc.call("mprotect", start, size, mmap.PROT_READ)
        return


def address_of(function: Any) -> bytes:
    return bytes(ctypes.cast(function, ctypes.c_void_p))


def data_regions(library: str) -> Iterator[tuple[int, int, bool]]:
    """Last first, which is where the table is."""
    for line in reversed(Path("/proc/self/maps").read_text().splitlines()):
        span, permissions, *_, path = line.split(maxsplit=5)
        if path == library and permissions[:3] in ("r--", "rw-"):
            start, end = (int(address, 16) for address in span.split("-"))
            yield start, end - start, permissions[1] == "w"
