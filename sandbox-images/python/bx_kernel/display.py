"""Shows values as text, and turns the tables and pictures among them into artifacts."""

import contextlib
import math
from typing import Any

from bx import _artifacts
from bx._frames import is_frame
from bx._saving import tables, text_formats, verbatim

from bx_kernel import figures
from bx_kernel.values import is_plot, is_styler, plain_form

MAX_CELLS = 200_000


def display(*values: Any, **_options: Any) -> None:
    for value in values:
        if not is_plot(value):
            print(plain_form(value))
        keep_shown(value)


def keep_shown(value: Any) -> None:
    """Nobody asked for the file, so a value that is too large or too odd must not fail its cell."""
    with contextlib.suppress(Exception):
        table = value.data if is_styler(value) else value
        if is_frame(table) and 0 < math.prod(table.shape) <= MAX_CELLS:
            artifact = text_formats.delimited(tables.table_of(table), ",")
            _artifacts.keep(_artifacts.unused_name("table", ".csv"), artifact)
        elif is_plot(value) and hasattr(value, "savefig"):
            figures.show(value.figure)
        elif hasattr(type(value), "_repr_png_") and (png := value._repr_png_()):
            _artifacts.keep(_artifacts.unused_name("image", ".png"), verbatim(png))
