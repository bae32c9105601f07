"""Builds DataFrames without losing digits."""

import contextlib
import sys
from typing import Any

import numpy as np
import pandas as pd

from bx._rows import Columns


def to_frame(result: Any, columns: list[str] | None) -> Any:
    if not result:
        return pd.DataFrame(columns=columns)
    table = result
    if not isinstance(table, Columns):
        table = Columns()
        table.extend(result if isinstance(result, list) else [result])
    # Each list goes as soon as it has been converted, so the rows are never held twice.
    converted = {name: to_series(table.by_name.pop(name)) for name in list(table.by_name)}
    return pd.DataFrame(converted, index=pd.RangeIndex(len(table)), copy=False)


def to_series(values: list[Any]) -> Any:
    """pandas stores an integer column that has gaps as floats, which round long ids."""
    if values and type(values[0]) is int and set(map(type, values)) == {int}:
        with contextlib.suppress(OverflowError):  # pandas takes thrice as long to find this out.
            return pd.Series(np.fromiter(values, np.int64, len(values)), copy=False)
    series = pd.Series(values)
    is_rounded = series.dtype.kind == "f" and series.hasnans
    if is_rounded and all(value is None or type(value) is int for value in values):
        return whole_numbers(values)
    return series


def whole_numbers(values: list[int | None]) -> Any:
    fits = all(value is None or -(2**63) <= value < 2**63 for value in values)
    return pd.Series(values, dtype="Int64" if fits else object)


def is_polars(value: Any, kind: str = "DataFrame") -> bool:
    """Never imports polars, which would start its threads."""
    polars = sys.modules.get("polars")
    return polars is not None and isinstance(value, getattr(polars, kind))


def is_frame(value: Any) -> bool:
    return isinstance(value, pd.DataFrame) or is_polars(value)


def from_polars(frame: Any) -> Any:
    """Polars' own `to_pandas` needs pyarrow."""
    return pd.DataFrame({column.name: from_polars_column(column) for column in frame})


def from_polars_column(column: Any) -> Any:
    kind = column.dtype
    if kind.is_integer():
        return whole_numbers(column.to_list()) if column.has_nulls() else column.to_numpy()
    if zone := getattr(kind, "time_zone", None):
        return pd.Series(column.to_numpy()).dt.tz_localize("UTC").dt.tz_convert(zone)
    if kind.is_float() or kind.base_type().__name__ in ("Date", "Datetime", "Duration"):
        return column.to_numpy()
    return pd.Series(column.to_list())


def flatten(frame: Any) -> Any:
    """Moves a meaningful index into the columns, and gives each column one name of its own."""
    if has_labels(frame.index):
        frame = frame.reset_index(allow_duplicates=True)
    names: list[str] = []
    for column in frame.columns:
        parts = column if isinstance(column, tuple) else (column,)
        name = ".".join(str(part) for part in parts if part != "")
        while name in names:
            name += "_"
        names.append(name)
    return frame.set_axis(names, axis="columns")


def has_labels(index: Any) -> bool:
    """Filtering a frame leaves unnamed integers behind, which cannot be told from years."""
    return any(name is not None for name in index.names) or index.dtype.kind != "i"
