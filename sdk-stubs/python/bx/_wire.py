"""JSON in which numbers keep their digits, both ways."""

import datetime
import json
import math
import uuid
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from bx._errors import Error

MAX_DEPTH = 32
DIGITS_A_FLOAT_HOLDS = 15


def decode(line: bytes) -> Any:
    return json.loads(line, parse_float=parse_fraction)


def parse_fraction(text: str) -> float | Decimal:
    """A float, unless that would change the number."""
    number = float(text)
    if len(text) <= DIGITS_A_FLOAT_HOLDS and "e" not in text and "E" not in text:
        return number
    exact = Decimal(text)
    is_float = exact == Decimal(repr(number)) or exact == Decimal(f"{number:.17g}")
    return number if is_float else exact


class Encoded(str):
    """Text that is already JSON."""


def encode(value: Any, depth: int = 0) -> str:
    if depth > MAX_DEPTH:
        raise Error("invalid_arguments", f"Arguments are nested more than {MAX_DEPTH} deep")
    if isinstance(value, Encoded):
        return value
    if value is None or value is pd.NA or value is pd.NaT:
        return "null"
    if isinstance(value, float | Decimal) and not math.isfinite(value):
        raise Error("invalid_arguments", f"{value} cannot be sent; pass None for a missing value")
    if isinstance(value, str | bool | int | float):
        return json.dumps(value)
    if isinstance(value, Decimal):
        return format(value, "f")
    if isinstance(value, Mapping):
        pairs = (f"{json.dumps(str(k))}:{encode(v, depth + 1)}" for k, v in value.items())
        return f"{{{','.join(pairs)}}}"
    if isinstance(value, list | tuple | set | range):
        return f"[{','.join(encode(item, depth + 1) for item in value)}]"
    return encode(simplify(value), depth + 1)


def simplify(value: Any) -> Any:
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, np.datetime64):
        return None if np.isnat(value) else str(value)
    if isinstance(value, uuid.UUID):
        return str(value)
    if isinstance(value, pd.DataFrame):
        return value.to_dict("records")
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, np.ndarray | pd.Series | pd.Index | pd.api.extensions.ExtensionArray):
        return list(value)
    raise Error("invalid_arguments", f"A {type(value).__name__} cannot be sent as an argument")
