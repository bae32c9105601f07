"""Keeps `np.nan` and `math.nan` the very objects, which a pickle does for no float.

No NaN equals another, so only by identity is a column's gap found in a list, or counted once.
"""

import math
import pickle
from typing import Any

import numpy as np

NANS = (np.nan, math.nan)


def references_to(nans: tuple[float, ...]) -> dict[int, int]:
    """From the id of each, to its `persistent_id`. It is negative, unlike a table's."""
    return {id(nan): ~place for place, nan in enumerate(nans)}


def resolve(reference: int) -> float:
    return NANS[~reference]


class NanPickler(pickle.Pickler):
    """`nans` are those that stand for `NANS` in the values that it is given."""

    def __init__(self, file: Any, nans: tuple[float, ...]) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self._references = references_to(nans)

    def persistent_id(self, value: Any) -> int | None:
        return self._references.get(id(value))


class NanUnpickler(pickle.Unpickler):
    def persistent_load(self, reference: int) -> float:
        return resolve(reference)
