"""Python hashes NaN and plain objects by their address, which decides the order of a set.

Here they are numbered instead, in the order in which a cell first hashes them.
"""

import concurrent.futures
import importlib
import itertools
import math
import sys
import threading
import types
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np
from bx._built_in_types import replace_attribute, replace_hash

from bx_kernel.after_import import after_import

MIN_HELD = 1024

_by_address = object.__hash__
_count = itertools.count(1)
_numbers: dict[int, int] = {}
_watches: dict[int, Any] = {}
_held: list[Any] = []
"""Numbered values that take no weak reference. Holding them keeps their addresses their own."""
_max_held = MIN_HELD


def install() -> None:
    # Libraries hash these two at times that no replay repeats.
    _numbers.update({id(math.nan): 0, id(np.nan): 0})
    for cls in (np.float64, np.float32, np.datetime64, np.timedelta64, float):
        replace_hash(cls, numbering_nan(cls.__hash__))
    replace_attribute(object, "__hash__", hash_plain_object)
    number_instances(concurrent.futures.Future, threading.Thread, types.CoroutineType)
    after_import("asyncio", lambda asyncio: number_instances(asyncio.Future, asyncio.Task))
    after_import("lxml", lambda _: number_instances(importlib.import_module("lxml.etree")._Element))


def restart_count() -> None:
    global _count
    _count = itertools.count(1)


def number_instances(*classes: type) -> None:
    for cls in classes:
        replace_hash(cls, number_of)


def numbering_nan(usual_hash: Callable[[Any], int]) -> Callable[[Any], int]:
    def __hash__(value: Any) -> int:
        return usual_hash(value) if value == value else number_of(value)

    return __hash__


def hash_plain_object(value: object) -> int:
    """An object loses its number before its finaliser runs, which may yet look it up in a set."""
    cls = type(value)
    is_numbered = cls.__module__ == "__main__" and not hasattr(cls, "__del__")
    return number_of(value) if is_numbered else _by_address(value)


def number_of(value: object) -> int:
    address = id(value)
    if address not in _numbers:
        if type(value).__weakrefoffset__:
            _watches[address] = weakref.ref(value, lambda _: forget(address))
        else:
            hold(value)
        _numbers[address] = next(_count)
    return _numbers[address]


def forget(address: int) -> None:
    del _numbers[address], _watches[address]


def hold(value: object) -> None:
    if len(_held) >= _max_held:
        drop_unused()
    _held.append(value)


def drop_unused() -> None:
    global _held, _max_held
    # Counted in the same way as the rest, this shows the count of a value that only we hold.
    values = [object(), *_held]
    _held = []
    counts = list(map(sys.getrefcount, values))
    for value, count in zip(values, counts, strict=True):
        if count > counts[0]:
            _held.append(value)
        else:
            _numbers.pop(id(value), None)
    _max_held = max(MIN_HELD, 2 * len(_held))
