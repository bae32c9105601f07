"""The many things that code calls a table, as one flat DataFrame of plain cells."""

import contextlib
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from bx._encoding import SAVED, encode, items_of
from bx._errors import Error
from bx._frames import flatten, from_polars, has_labels, is_frame, is_polars, to_frame
from bx._saving.row_numbers import with_ids_named

ROWS_AT_ONCE = 10_000


def table_of(value: Any) -> Any:
    if is_polars(value, "LazyFrame"):
        value = value.collect()
    if isinstance(value, pd.Series | pd.DataFrame):
        value = with_ids_named(value)
    if isinstance(value, pd.Series) or is_polars(value, "Series"):
        value = value.to_frame("value" if value.name in (None, "") else value.name)
    if is_polars(value):
        return from_polars(value)
    if isinstance(value, pd.DataFrame):
        return flatten(value)
    if is_rows(value):
        return flatten(to_frame(value, None))
    if is_workbook(value):
        raise Error("invalid_arguments", "Several tables fit only in an .xlsx or .html file.")
    if isinstance(value, Mapping) and all(map(pd.api.types.is_scalar, value.values())):
        return flatten(to_frame(dict(value), None))
    try:
        return flatten(with_ids_named(pd.DataFrame(value)))
    except (TypeError, ValueError) as error:
        problem = f"This {type(value).__name__} is not a table: {error}"
        raise Error("invalid_arguments", problem) from None


def sheets_of(value: Any) -> dict[str, Any]:
    tables = value if is_workbook(value) else {"Sheet1": value}
    return {str(name): table_of(table) for name, table in tables.items()}


def is_workbook(value: Any) -> bool:
    if not isinstance(value, Mapping):
        return False
    return any(is_frame(table) or (is_rows(table) and table) for table in value.values())


def is_rows(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(row, dict) for row in value)


def with_labels(value: Any) -> Any:
    """As an argument a Series is only its values, but in a file its labels matter."""
    if isinstance(value, pd.Series | pd.DataFrame):
        value = with_ids_named(value)
    if isinstance(value, pd.Series) and has_labels(value.index):
        return table_of(value)
    if isinstance(value, Mapping):
        return {key: with_labels(item) for key, item in value.items()}
    return value


def rows_of(table: Any) -> Iterator[tuple[Any, ...]]:
    for start in range(0, len(table), ROWS_AT_ONCE):
        part = table.iloc[start : start + ROWS_AT_ONCE]
        yield from zip(*(cells_of(column) for _, column in part.items()), strict=True)


def cells_of(column: Any) -> list[Any]:
    """None for every kind of gap, and no numpy scalars."""
    cells = zip(items_of(column), column.isna().tolist(), strict=True)
    return [None if is_gap else plain(cell) for cell, is_gap in cells]


def plain(cell: Any) -> Any:
    if isinstance(cell, np.floating):
        return float(str(cell))
    return cell.item() if isinstance(cell, np.integer | np.bool_) else cell


def text_of(cell: Any) -> str:
    if cell is None:
        return ""
    if isinstance(cell, Decimal):
        return format(cell, "f")
    if isinstance(cell, dict | list):
        with contextlib.suppress(Error):
            return encode(cell, SAVED)
    return str(cell)


def holds_only_days(column: Any) -> bool:
    """pandas has no type for dates, so they come as midnights."""
    if column.dtype.kind != "M" or column.dt.tz:
        return False
    moments = column.dropna()
    return bool((moments == moments.dt.normalize()).all())


def with_dates(table: Any) -> Any:
    shown = table.copy(deep=False)
    for name, column in table.items():
        if holds_only_days(column):
            shown[name] = column.dt.date
    return shown


def summarise(table: Any) -> str:
    rows = "1 row" if len(table) == 1 else f"{len(table):,} rows"
    return f"{rows} of {', '.join(table.columns) or 'no columns'}"


def join_summaries(by_sheet: dict[str, str]) -> str:
    if len(by_sheet) == 1:
        return next(iter(by_sheet.values()))
    return "; ".join(f"{name}: {summary}" for name, summary in by_sheet.items())
