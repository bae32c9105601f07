"""Writes Python, numpy and pandas values as JSON, in which numbers keep their digits."""

import dataclasses
import datetime
import enum
import io
import json
import math
import os
import uuid
from collections.abc import Mapping, Set, ValuesView
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bx._decoding import DECLARED_DECIMAL
from bx._errors import Error
from bx._files import File
from bx._frames import flatten, is_frame, is_polars

MAX_DEPTH = 32
ARRAYS = (np.ndarray, pd.Series, pd.Index, pd.api.extensions.ExtensionArray)

encode_plain = json.JSONEncoder(ensure_ascii=False).encode


class Encoded(str):
    """Text that is already JSON."""


def to_bytes(encoded: str) -> bytes:
    """UTF-8 has no lone surrogates, and Python escapes them just as JSON does."""
    return encoded.encode(errors="backslashreplace")


class Dialect(NamedTuple):
    nan_is_missing: bool = False
    """NaN marks a gap in a table. In an argument it comes of a slip, and must not clear a field."""
    marks_types: bool = False
    """Marks Decimals and DataFrames, so that they can be read back as such."""


ARGUMENTS = Dialect()
SAVED = Dialect(nan_is_missing=True)
SHARED = Dialect(nan_is_missing=True, marks_types=True)


def encode(value: Any, dialect: Dialect = ARGUMENTS, depth: int = 0) -> str:
    if depth > MAX_DEPTH:
        raise Error("invalid_arguments", f"The value is nested more than {MAX_DEPTH} deep")
    if isinstance(value, Encoded):
        return value
    if value is None or value is pd.NA or value is pd.NaT:
        return "null"
    if isinstance(value, str | bool):
        return encode_plain(value)
    if isinstance(value, int):
        return int.__repr__(value)
    if isinstance(value, float | Decimal):
        return encode_fraction(value, dialect)
    if isinstance(value, list | tuple | range | Set | ValuesView):
        return f"[{','.join(encode(item, dialect, depth + 1) for item in value)}]"
    if isinstance(value, Mapping):
        pairs = (
            f"{encode_plain(str(key))}:{encode(item, dialect, depth + 1)}"
            for key, item in value.items()
        )
        return f"{{{','.join(pairs)}}}"

    if isinstance(value, pd.DataFrame | pd.Series):
        dialect = dialect._replace(nan_is_missing=True)
    plain = simplify_frame(value, dialect) if is_frame(value) else simplify(value)
    return encode(plain, dialect, depth + 1)


def encode_fraction(value: float | Decimal, dialect: Dialect) -> str:
    if isinstance(value, Decimal) and value.is_finite():
        return format(value, "f") + (DECLARED_DECIMAL if dialect.marks_types else "")
    if math.isfinite(value):
        return repr(float(value))
    if dialect.nan_is_missing and math.isnan(value):
        return "null"
    raise Error("invalid_arguments", f"JSON has no {value}; use None for a missing value")


def simplify_frame(frame: Any, dialect: Dialect) -> Any:
    if is_polars(frame):
        rows = frame.rows()
    else:
        frame = flatten(frame)
        rows = list(zip(*(items_of(column) for _, column in frame.items()), strict=True))
    names = list(frame.columns)
    if dialect.marks_types:
        return {"$table": {"columns": names, "rows": rows}}
    return [dict(zip(names, row, strict=True)) for row in rows]


def simplify(value: Any) -> Any:
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, np.datetime64):
        return None if np.isnat(value) else str(value)
    if isinstance(value, datetime.timedelta | np.timedelta64):
        return None if pd.isna(value) else pd.Timedelta(value).isoformat()
    if isinstance(value, uuid.UUID | pd.Period):
        return str(value)
    if isinstance(value, np.floating):
        return float(str(value))  # Widening a float32 would turn 0.1 into 0.10000000149.
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, File | bytes | os.PathLike | io.IOBase):
        return File.of(value).to_wire()
    if isinstance(value, ARRAYS):
        return items_of(value)
    if is_polars(value, "Series"):
        return value.to_list()
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    raise Error("invalid_arguments", f"A {type(value).__name__} cannot be written as JSON")


def items_of(array: Any) -> Any:
    if array.ndim == 0:
        return array[()]
    return list(np.asarray(array) if array.dtype == np.float32 else array)
