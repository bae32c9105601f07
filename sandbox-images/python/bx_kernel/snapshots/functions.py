"""Pickles functions so that they share their globals and their closures' cells, as they did.

cloudpickle would give each function a private copy of both.
"""

import functools
import importlib
import sys
from collections.abc import Callable
from types import CellType, CodeType, FunctionType
from typing import Any

ATTRIBUTES = (
    "__name__",
    "__qualname__",
    "__module__",
    "__doc__",
    "__defaults__",
    "__kwdefaults__",
    "__annotations__",
    "__dict__",
)


def reduce_function(function: FunctionType) -> Any:
    home = function.__globals__.get("__name__", "")
    has_home = getattr(sys.modules.get(home), "__dict__", None) is function.__globals__
    if not has_home or is_importable(function):
        return NotImplemented
    arguments = (function.__code__, home, function.__closure__)
    state = {name: getattr(function, name) for name in ATTRIBUTES}
    return make_function, arguments, state, None, None, set_attributes


def reduce_cell(cell: CellType) -> Any:
    """The contents come second, since they may lead back to the cell."""
    try:
        return make_cell, (), {"cell_contents": cell.cell_contents}, None, None, set_attributes
    except ValueError:
        return make_cell, ()


def reduce_cached(cached: Any) -> Any:
    """The cache itself cannot be read, so it starts empty."""
    if is_importable(cached):
        return NotImplemented
    return make_cached, (cached.__wrapped__, cached.cache_parameters())


def is_importable(function: Any) -> bool:
    if function.__module__ == "__main__":
        return False
    found: Any = sys.modules.get(function.__module__)
    for name in function.__qualname__.split("."):
        found = getattr(found, name, None)
    return found is function


def make_function(code: CodeType, home: str, closure: tuple[CellType, ...] | None) -> FunctionType:
    return FunctionType(code, vars(importlib.import_module(home)), closure=closure)


def make_cell() -> CellType:
    return CellType()


def make_cached(function: Callable[..., Any], parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


def set_attributes(target: object, attributes: dict[str, Any]) -> None:
    for name, value in attributes.items():
        setattr(target, name, value)
