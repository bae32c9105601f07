"""The session's variables, described for a model that no longer sees the cells that made them."""

import inspect
import sys
from collections.abc import Iterable
from itertools import islice
from types import FunctionType, ModuleType
from typing import Any

import numpy as np
import pandas as pd

from bx._frames import is_frame

MAX_VARIABLES = 60
MAX_NAMES = 30
MAX_LINE_CHARS = 400
PROVIDED = ("display", "exit", "quit")


def describe_variables() -> str:
    """Each variable's name, type and shape, without its value."""
    variables = [item for item in vars(sys.modules["__main__"]).items() if is_users(*item)]
    lines = [f"{name}: {outline(value)}" for name, value in variables[-MAX_VARIABLES:]]
    if len(variables) > MAX_VARIABLES:
        lines.append(f"… and {len(variables) - MAX_VARIABLES} older variables")
    return "\n".join(line[:MAX_LINE_CHARS] for line in lines)


def is_users(name: str, value: Any) -> bool:
    if name.startswith("_") or name in PROVIDED or isinstance(value, ModuleType):
        return False
    return not isinstance(value, type | FunctionType) or value.__module__ == "__main__"


def outline(value: Any) -> str:
    kind = type(value).__name__
    if is_frame(value):
        library = type(value).__module__.partition(".")[0]
        return f"{library} {kind} of {len(value):,} rows; columns {listed(value.columns)}"
    if isinstance(value, pd.Series | np.ndarray):
        return f"{kind} of {value.dtype}, shape {value.shape}"
    if isinstance(value, FunctionType):
        return f"function({listed(inspect.getargs(value.__code__).args)})"
    if type(value) is list and value and type(value[0]) is dict:
        return f"list of {len(value):,} dicts; keys {listed(value[0])}"
    if type(value) in (list, tuple, set, dict, str, bytes):
        return f"{kind} of length {len(value):,}"
    return "class" if isinstance(value, type) else kind


def listed(names: Iterable[Any]) -> str:
    first = [str(name) for name in islice(names, MAX_NAMES + 1)]
    return ", ".join(first[:MAX_NAMES]) + (", …" if len(first) > MAX_NAMES else "")
