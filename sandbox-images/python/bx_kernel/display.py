"""Turns the DataFrames that a cell shows into CSV artifacts."""

import contextlib
import math
from typing import Any

from bx import _artifacts
from bx._frames import is_frame
from bx._saving import tables, text_formats

MAX_CELLS = 200_000


def display(*values: Any) -> None:
    for value in values:
        print(value)
        keep_table(value)


def keep_table(value: Any) -> None:
    """Nobody asked for the file, so a table that is too large or too odd must not fail its cell."""
    with contextlib.suppress(Exception):
        if is_frame(value) and 0 < math.prod(value.shape) <= MAX_CELLS:
            artifact = text_formats.delimited(tables.table_of(value), ",")
            _artifacts.keep(_artifacts.unused_name("table", ".csv"), artifact)
