"""Keeps a snapshot within the memory that its session has left.

Going over the sandbox's limit would kill the session. Going over this one raises MemoryError.
"""

import contextlib
import mmap
import resource
from collections.abc import Iterator

MB = 1024 * 1024
# For what grows without a new mapping: stacks, socket buffers, and pages shared with the template.
MARGIN_BYTES = 16 * MB
PROBE_CEILING_BYTES = 256 * 1024 * MB


@contextlib.contextmanager
def limited_to(room_bytes: int | None) -> Iterator[None]:
    before = resource.getrlimit(resource.RLIMIT_AS)[0]
    try:
        if room_bytes is not None and before == resource.RLIM_INFINITY:
            set_limit(mapped_bytes() + max(0, room_bytes - MARGIN_BYTES))
        yield
    finally:
        set_limit(before)


@contextlib.contextmanager
def paid_in_advance(cost_bytes: int) -> Iterator[None]:
    """For Rust, which ends the process when it is refused memory."""
    limit = resource.getrlimit(resource.RLIMIT_AS)[0]
    if limit == resource.RLIM_INFINITY:
        yield
        return
    left = limit - mapped_bytes() - cost_bytes
    if left < 0:
        raise MemoryError
    set_limit(resource.RLIM_INFINITY)
    try:
        yield
    finally:
        set_limit(mapped_bytes() + left)


def mapped_bytes() -> int:
    """There is no /proc, so this finds the largest mapping that a known limit still allows."""
    before = resource.getrlimit(resource.RLIMIT_AS)[0]
    set_limit(PROBE_CEILING_BYTES)
    fits, step = 0, PROBE_CEILING_BYTES // 2
    while step >= MB:
        with contextlib.suppress(OSError):
            mmap.mmap(-1, fits + step, flags=mmap.MAP_PRIVATE, prot=0).close()
            fits += step
        step //= 2
    set_limit(before)
    return PROBE_CEILING_BYTES - fits


def set_limit(size: int) -> None:
    resource.setrlimit(resource.RLIMIT_AS, (size, resource.getrlimit(resource.RLIMIT_AS)[1]))
