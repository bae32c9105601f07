"""Tells the row numbers that filtering or sorting leaves in an index from ids.

Both are unnamed integers, so an index is marked as it is derived from a default one.
"""

import functools
from typing import Any

import pandas as pd

# The mark is kept in the cache that an index shares with its views, as a copied frame has.
MARK = "bx_row_numbers"
SELECTIONS = ("take", "delete", "_getitem_slice", "__getitem__", "copy")


def install() -> None:
    for cls in (pd.Index, pd.RangeIndex):
        for name in SELECTIONS:
            if name in vars(cls):
                setattr(cls, name, passing_mark(vars(cls)[name]))
        cls.__reduce__ = pickling_mark(cls.__reduce__)
    pd.Index.append = appending_mark(pd.Index.append)


def passing_mark(select: Any) -> Any:
    @functools.wraps(select)
    def selecting(index: Any, *positional: Any, **named: Any) -> Any:
        part = select(index, *positional, **named)
        if isinstance(part, pd.Index) and holds_row_numbers(index):
            part._cache[MARK] = True
        return part

    return selecting


def appending_mark(append: Any) -> Any:
    @functools.wraps(append)
    def appending(index: Any, other: Any) -> Any:
        whole = append(index, other)
        parts = (index, *other) if isinstance(other, list | tuple) else (index, other)
        if all(map(holds_row_numbers, parts)):
            whole._cache[MARK] = True
        return whole

    return appending


def pickling_mark(reduce: Any) -> Any:
    def reducing(index: Any) -> Any:
        recipe = reduce(index)
        return (*recipe[:2], {"_cache": {MARK: True}}) if MARK in index._cache else recipe

    return reducing


def holds_row_numbers(index: Any) -> bool:
    is_default = type(index) is pd.RangeIndex and index.start == 0 and index.step == 1
    return is_default or MARK in index._cache


def with_ids_named(table: Any) -> Any:
    """A DataFrame or Series whose index, if it may hold ids, has a name and so is saved."""
    index = table.index
    is_unnamed = index.names == [None] and index.dtype.kind == "i"
    if not is_unnamed or index.empty or holds_row_numbers(index):
        return table
    return table.rename_axis("index")
