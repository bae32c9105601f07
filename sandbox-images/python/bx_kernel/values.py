"""Turns a cell's last expression into JSON. docs/reference/sdk.md lists the form of each type."""

import contextlib
import dataclasses
import datetime
import json
import math
import sys
from collections.abc import ItemsView, KeysView, Mapping, ValuesView
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
from bx._frames import flatten

MAX_JSON_BYTES = 1_000_000
MAX_ITEMS = 200_000
MAX_STYLED_ROWS = 60
MAX_DEPTH = 32
MAX_DIGITS = 100_000
MAX_TEXT_CHARS = 20_000


class TooLarge(Exception):
    pass


def report_value(value: object) -> dict[str, Any]:
    """The value as JSON text for programs, and as short text for people and models."""
    if value is None or is_plot(value):
        return {}
    # Python refuses to print an integer of over 4,300 digits.
    usual_digits = sys.get_int_max_str_digits()
    sys.set_int_max_str_digits(MAX_DIGITS)
    try:
        value = plain_form(value)
        text = to_text(value)
        return {**json_or_text(value, text), "text": text}
    finally:
        sys.set_int_max_str_digits(usual_digits)


def json_or_text(value: object, text: str) -> dict[str, Any]:
    """The code has run by now, so a value that resists conversion must not fail its cell."""
    try:
        converted = Converter().convert(value, 0)
        return {"json": to_json(converted), **column_order(converted)}
    except TooLarge:
        cut = f"{text}\n[value cut: as JSON it is over 1 MB or {MAX_ITEMS:,} items]"
        return {"json": json.dumps(cut)}
    except Exception:
        return {"json": json.dumps(text)}


def column_order(rows: object) -> dict[str, list[str]]:
    """JavaScript puts an object's numeric keys first, which would shuffle a pivot's columns."""
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        return {}
    names = list({name: None for row in rows for name in row})
    return {"columns": names} if any(name.isdigit() for name in names) else {}


def to_json(converted: object) -> str:
    encoded = json.dumps(converted, ensure_ascii=False, allow_nan=False)
    if len(encoded.encode(errors="replace")) > MAX_JSON_BYTES:
        raise TooLarge
    return encoded


def to_text(value: object) -> str:
    try:
        text = str(value) if isinstance(value, str | np.generic) else repr(value)
    except Exception as error:
        text = f"[value cut: printing this {type(value).__name__} raised {type(error).__name__}]"
    if len(text) <= MAX_TEXT_CHARS:
        return text
    half = MAX_TEXT_CHARS // 2
    return f"{text[:half]}\n[… {len(text) - MAX_TEXT_CHARS} characters cut …]\n{text[-half:]}"


def is_plot(value: object) -> bool:
    """Plotting calls return handles that say nothing; the figure itself becomes an artifact."""
    first = value[0] if type(value) is list and value else value
    return str(type(first).__module__).startswith(
        ("matplotlib.", "seaborn.axisgrid", "seaborn.matrix")
    )


def is_styler(value: object) -> bool:
    return type(value).__module__ == "pandas.io.formats.style"


def plain_form(value: Any) -> Any:
    """Jupyter draws these, and their own text would give only an address."""
    if is_styler(value):
        with contextlib.suppress(Exception):
            return value.to_string(delimiter=" | ", max_rows=MAX_STYLED_ROWS).rstrip()
    if str(type(value).__module__).startswith("PIL.") and hasattr(type(value), "_repr_png_"):
        return f"<Image of {value.width} x {value.height} pixels>"
    return value


class Converter:
    def __init__(self) -> None:
        self._items = 0
        self._ancestors: set[int] = set()

    def convert(self, value: Any, depth: int) -> Any:
        self._spend(1)
        if value is None or value is pd.NA or value is pd.NaT:
            return None
        if isinstance(value, float | np.floating):
            return convert_float(float(value))
        if isinstance(value, bool | int | str):
            return value
        if isinstance(value, Decimal):
            return format(value, "f")
        if isinstance(value, np.datetime64):
            return None if np.isnat(value) else str(value)
        if isinstance(value, datetime.timedelta | np.timedelta64):
            return None if pd.isna(value) else convert_duration(value)
        if isinstance(value, datetime.date | datetime.time):
            return value.isoformat()
        if isinstance(value, np.integer | np.bool_):
            return value.item()
        if id(value) in self._ancestors:
            return "[circular]"
        if depth >= MAX_DEPTH:
            return "[nested too deeply]"

        self._ancestors.add(id(value))
        try:
            return self._convert_container(value, depth + 1)
        finally:
            self._ancestors.discard(id(value))

    def _convert_container(self, value: Any, depth: int) -> Any:
        plain = self._unwrap(value)
        if isinstance(plain, Mapping):
            converted = {self._key(k, depth): self.convert(v, depth) for k, v in plain.items()}
            if len(converted) == len(plain):
                return converted
            plain = list(plain.items())  # Keys such as 1 and "1" would overwrite each other.
        if isinstance(plain, list | tuple | set | frozenset | KeysView | ValuesView | ItemsView):
            return [self.convert(item, depth) for item in plain]
        return str(plain) if plain is value else self.convert(plain, depth)

    def _unwrap(self, value: Any) -> Any:
        """Tables and arrays as plain containers. Their size is checked before they are copied."""
        polars = sys.modules.get("polars")
        if isinstance(value, pd.DataFrame | pd.Series | pd.Index | np.ndarray):
            self._check(int(value.size))
        elif polars and isinstance(value, polars.DataFrame | polars.Series):
            self._check(math.prod(value.shape))
            return value.to_dicts() if isinstance(value, polars.DataFrame) else value.to_list()

        if isinstance(value, pd.DataFrame):
            return frame_rows(value)
        if isinstance(value, pd.Series):
            if is_default(value.index):
                return value.tolist()
            return dict(value.items()) if value.index.is_unique else list(value.items())
        if isinstance(value, np.ndarray):
            return list(value) if value.ndim else value[()]
        if isinstance(value, pd.Index | pd.api.extensions.ExtensionArray):
            return list(value)
        if dataclasses.is_dataclass(value) and not isinstance(value, type):
            return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        return value

    def _key(self, key: Any, depth: int) -> str:
        converted = self.convert(key, depth)
        if isinstance(converted, str):
            return converted
        return json.dumps(converted, ensure_ascii=False)

    def _spend(self, items: int) -> None:
        self._check(items)
        self._items += items

    def _check(self, items: int) -> None:
        if self._items + items > MAX_ITEMS:
            raise TooLarge


def convert_float(value: float) -> float | str | None:
    if math.isnan(value):
        return None
    if math.isinf(value):
        return "Infinity" if value > 0 else "-Infinity"
    return value


def convert_duration(value: Any) -> str:
    """pandas has no months or years, and holds a shorter span than Python does."""
    if isinstance(value, np.timedelta64):
        unit, step = np.datetime_data(value.dtype)
        if unit in ("Y", "M"):
            return f"P{int(value.astype(int)) * step}{unit}"
    elif not isinstance(value, pd.Timedelta) and abs(value.days) > pd.Timedelta.max.days - 1:
        return f"P{value.days}DT{value.seconds}.{value.microseconds:06}S"
    return str(pd.Timedelta(value).isoformat())


def is_default(index: Any) -> bool:
    is_range = isinstance(index, pd.RangeIndex) and index.name is None
    return is_range and bool(index.equals(pd.RangeIndex(len(index))))


def frame_rows(frame: Any) -> list[dict[str, Any]]:
    flat = flatten(frame)
    names = list(flat.columns)
    return [dict(zip(names, row, strict=True)) for row in flat.itertuples(index=False, name=None)]
