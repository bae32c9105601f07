"""Keeps variables that are views of one numpy array so, where a pickle would copy each."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np


def shared_memory(values: Iterable[Any]) -> dict[int, Any]:
    """By the id of each view, the array whose memory it shares with another of these values."""
    families: dict[int, dict[int, Any]] = defaultdict(dict)
    for value in values:
        if type(value) is np.ndarray and value.size and value.dtype.kind not in "OT":
            owner = owner_of(value)
            if owner.flags.forc and owner.flags.writeable and not owner.dtype.hasobject:
                families[id(owner)][id(value)] = owner
    return {
        view: owner
        for family in families.values()
        if len(family) > 1
        for view, owner in family.items()
        if view != id(owner)
    }


def owner_of(array: Any) -> Any:
    while type(array.base) is np.ndarray:
        array = array.base
    return array


def reduce_view(view: Any, owner: Any) -> Any:
    offset = view.ctypes.data - owner.ctypes.data
    return make_view, (owner, view.shape, view.dtype, offset, view.strides, view.flags.writeable)


def make_view(owner: Any, shape: Any, dtype: Any, offset: int, strides: Any, writable: bool) -> Any:
    view = np.ndarray(shape, dtype, owner, offset, strides)
    view.flags.writeable = writable
    return view
