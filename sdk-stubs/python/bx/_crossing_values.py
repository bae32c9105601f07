"""Arguments and results between the languages: JSON, with `{"$": [kind, …]}` for all that it lacks.

sdk-stubs/javascript/crossing-values.ts is the other half.
"""

import base64
import datetime
import json
import math
from collections.abc import Callable, Mapping, Set, ValuesView
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from bx._encoding import MAX_DEPTH, SHARED, simplify, simplify_frame
from bx._errors import Error
from bx._files import File
from bx._frames import has_labels, is_frame, to_frame

MAX_BYTES = 16 * 1024 * 1024
MAX_SAFE_INTEGER = 2**53 - 1


def pack(value: Any) -> str:
    text = json.dumps(to_plain(value, 0), ensure_ascii=False, separators=(",", ":"))
    if len(text.encode(errors="replace")) > MAX_BYTES:
        raise Error("too_large", "A value that goes to JavaScript may take 16 MB as JSON.")
    return text


def unpack(text: str) -> Any:
    return json.loads(text, object_hook=revive)


def tagged(*parts: Any) -> dict[str, Any]:
    return {"$": parts}


def to_plain(value: Any, depth: int) -> Any:
    if depth > MAX_DEPTH:
        raise Error("invalid_arguments", f"The value is circular, or nested over {MAX_DEPTH} deep")
    if value is None or isinstance(value, str | bool):
        return value
    if isinstance(value, int):
        return value if abs(value) <= MAX_SAFE_INTEGER else tagged("integer", int.__repr__(value))
    if isinstance(value, float):
        return value if math.isfinite(value) else tagged("float", json.dumps(value))
    if isinstance(value, Mapping):
        members = {str(key): to_plain(item, depth + 1) for key, item in value.items()}
        if len(members) < len(value):
            raise Error("invalid_arguments", "Keys cross as text, and two of these would be one")
        return tagged("object", list(members.items())) if "$" in members else members
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        return to_plain(value._asdict(), depth)
    if isinstance(value, list | tuple | range | Set | ValuesView):
        return [to_plain(item, depth + 1) for item in value]
    return to_plain_object(value, depth)


def to_plain_object(value: Any, depth: int) -> Any:
    if value is pd.NA or value is pd.NaT:
        return None
    if isinstance(value, Decimal):
        return tagged("decimal", str(value))
    if isinstance(value, datetime.date):
        kind = "datetime" if isinstance(value, datetime.datetime) else "date"
        return tagged("timestamp" if isinstance(value, pd.Timestamp) else kind, value.isoformat())
    if isinstance(value, np.datetime64):
        return to_plain(pd.Timestamp(value), depth)
    if isinstance(value, bytes | bytearray | memoryview):
        return tagged("bytes", base64.b64encode(value).decode())
    if isinstance(value, pd.Series) and has_labels(value.index) and value.index.is_unique:
        return to_plain(dict(zip(value.index, map(without_nan, value), strict=True)), depth)
    if is_frame(value):
        table = simplify_frame(value, SHARED)["$table"]
        rows = [[to_plain(without_nan(item), depth + 1) for item in row] for row in table["rows"]]
        return tagged("table", table["columns"], rows)

    simple = simplify(value)
    if isinstance(simple, dict) and "$file" in simple:
        return tagged("file", simple["$file"])
    return to_plain(simple, depth + 1)


def without_nan(item: Any) -> Any:
    """In a table, and in a row of one, NaN marks a gap."""
    return None if isinstance(item, float | np.floating) and math.isnan(item) else item


def to_table(names: list[str], rows: list[list[Any]]) -> Any:
    return to_frame([dict(zip(names, row, strict=True)) for row in rows], names)


REVIVERS: dict[str, Callable[..., Any]] = {
    "integer": int,
    "float": float,
    "decimal": Decimal,
    "date": datetime.date.fromisoformat,
    "datetime": datetime.datetime.fromisoformat,
    "timestamp": pd.Timestamp,
    "bytes": base64.b64decode,
    "file": lambda file: File.from_wire({"$file": file}),
    "table": to_table,
    "object": dict,
}


def revive(members: dict[str, Any]) -> Any:
    if "$" not in members:
        return members
    kind, *parts = members["$"]
    return REVIVERS[kind](*parts)
