"""cloudpickle, corrected wherever a restored value would not behave like the original."""

import functools
import io
import marshal
import os
import pickle
import pkgutil
import threading
import typing
import weakref
from types import AsyncGeneratorType, CellType, CodeType, CoroutineType, FunctionType, GeneratorType
from typing import Any

import cloudpickle  # type: ignore[import-not-found, import-untyped, unused-ignore]
import pandas as pd
from bx._frames import is_polars

from bx_kernel.snapshots import functions, headroom, instances, nans, views
from bx_kernel.snapshots.tables import CONTAINERS, Tables

# A copy of one of these would be cut off from the library that uses it.
SINGLETONS = {
    id(pkgutil.resolve_name(name)): name
    for name in (
        "random:_inst",
        "numpy.random.mtrand:_rand",
        "dataclasses:MISSING",
        "dataclasses:KW_ONLY",
        "os:environ",
    )
}
NAN_REFERENCES = nans.references_to(nans.NANS)
FILES = (io.TextIOWrapper, io.BufferedReader, io.BufferedWriter, io.BufferedRandom, io.FileIO)
UNSAVABLE: dict[type, str] = {
    **dict.fromkeys((GeneratorType, AsyncGeneratorType), "a generator"),
    **dict.fromkeys(FILES, "an open file"),
    CoroutineType: "a coroutine",
    threading.Thread: "a thread",
}
# These pickle without complaint, and would then fail the whole restore.
UNLOADABLE = {"jinja2.environment.Template", "jinja2.nativetypes.NativeTemplate"}
# Polars writes a frame to a buffer that doubles as it grows, and then copies that.
POLARS_COPIES = 4
CACHED_FUNCTION = type(functools.cache(print))
NAMED_TYPES = ("NewType", "ParamSpec", "TypeVarTuple", "TypeAliasType")


class UnsavableError(Exception):
    def __init__(self, value: object) -> None:
        self.value = value
        self.kind = UNSAVABLE.get(type(value), f"a {type(value).__name__}")


class SessionPickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Values dumped by one pickler keep their references to each other."""

    def __init__(
        self, file: Any, tables: Tables, copies: dict[int, Any], owners: dict[int, Any]
    ) -> None:
        """The arguments are shared with a rehearsal, which must meet the very same arrays."""
        self._tables = tables
        self._copies = copies
        self._owners = owners
        self._columns: dict[int, Any] = {}
        super().__init__(file, pickle.HIGHEST_PROTOCOL)

    def persistent_id(self, value: Any) -> int | None:
        if type(value) in CONTAINERS:
            return self._tables.reference_to(value)
        return NAN_REFERENCES.get(id(value))

    def reducer_override(self, value: Any) -> Any:
        reduced = self._reduce(value)
        return super().reducer_override(value) if reduced is NotImplemented else reduced

    def _reduce(self, value: Any) -> Any:
        cls = type(value)
        if id(value) in SINGLETONS:
            return pkgutil.resolve_name, (SINGLETONS[id(value)],)
        if cls is FunctionType:
            return functions.reduce_function(value)
        if cls is CodeType:
            # cloudpickle drops the file's name, by which tracebacks know a cell.
            return marshal.loads, (marshal.dumps(value),)
        if cls is CellType:
            return functions.reduce_cell(value)
        if cls is CACHED_FUNCTION:
            return functions.reduce_cached(value)
        if cls is weakref.WeakKeyDictionary:
            # Every `singledispatch` function holds one.
            return cls, (), None, None, iter(list(value.items()))
        if id(value) in self._owners:
            return views.reduce_view(value, self._owners[id(value)])
        if cls in FILES and value.closed:
            return make_closed_file, (value.name,)
        if cls in UNSAVABLE or f"{cls.__module__}.{cls.__name__}" in UNLOADABLE:
            raise UnsavableError(value)
        if cls in (pd.DataFrame, pd.Series):
            return self._reduce_table(value)
        if is_polars(value) or is_polars(value, "Series") or is_polars(value, "LazyFrame"):
            return reduce_polars(value)
        if instances.is_derived_defaultdict(cls):
            return instances.reduce_defaultdict(value)
        if cls.__module__ == "__main__" and not issubclass(cls, type):
            return instances.reduce_instance(value)
        if cls.__name__ in NAMED_TYPES and value.__module__ == "__main__":
            return reduce_named_type(value)
        return NotImplemented

    def _reduce_table(self, table: Any) -> Any:
        """pandas shares columns until one is written to, and a pickle forgets that it must copy."""
        arrays = [backing_array(block.values) for block in table._mgr.blocks]
        if any(id(array) in self._columns for array in arrays):
            if id(table) not in self._copies:
                self._copies[id(table)] = (table, table.copy())
            return self._copies[id(table)][1].__reduce_ex__(pickle.HIGHEST_PROTOCOL)
        self._columns.update((id(array), array) for array in arrays)
        return NotImplemented


def backing_array(values: Any) -> Any:
    return getattr(values, "_ndarray", getattr(values, "_data", values))


def reduce_polars(value: Any) -> Any:
    size = value.estimated_size() if hasattr(value, "estimated_size") else 0
    with headroom.paid_in_advance(POLARS_COPIES * size):
        return value.__reduce_ex__(pickle.HIGHEST_PROTOCOL)


def reduce_named_type(value: Any) -> Any:
    """By default these are looked up in `__main__`, which is empty when they are loaded."""
    if not isinstance(value, typing.NewType):
        raise UnsavableError(value)
    return make_new_type, (vars(value)["__name__"], value.__supertype__)


def make_new_type(name: str, supertype: type) -> Any:
    new_type = vars(typing)["NewType"](name, supertype)
    new_type.__module__ = "__main__"
    return new_type


def make_closed_file(name: str | int) -> io.FileIO:
    """Every `with open(...) as f` leaves one behind, and nothing is lost with it."""
    with io.FileIO(os.devnull) as file:
        file.name = name
    return file
