"""JSON in which numbers keep their digits, both ways."""

import datetime
import json
import math
import uuid
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from bx._errors import Error

MAX_DEPTH = 32
DIGITS_A_FLOAT_HOLDS = 15

# The keys that lead to a value, without positions in lists.
Field = tuple[str, ...]


def decode(line: bytes) -> Any:
    has_decimals = False

    def parse(text: str) -> float | Decimal:
        nonlocal has_decimals
        number = parse_fraction(text)
        has_decimals = has_decimals or isinstance(number, Decimal)
        return number

    message = json.loads(line, parse_float=parse)
    return unify_fractions(message) if has_decimals else message


def unify_fractions(data: Any) -> Any:
    """Floats and Decimals cannot be added, so a field that has one Decimal has no floats."""
    exact_fields = set(decimal_fields(data, ()))
    return with_decimals(data, (), exact_fields) if exact_fields else data


def decimal_fields(value: Any, field: Field) -> Iterator[Field]:
    if isinstance(value, Decimal):
        yield field
    elif isinstance(value, list):
        for item in value:
            yield from decimal_fields(item, field)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from decimal_fields(item, (*field, key))


def with_decimals(value: Any, field: Field, exact_fields: set[Field]) -> Any:
    if isinstance(value, list):
        return [with_decimals(item, field, exact_fields) for item in value]
    if isinstance(value, dict):
        return {k: with_decimals(v, (*field, k), exact_fields) for k, v in value.items()}
    return Decimal(repr(value)) if isinstance(value, float) and field in exact_fields else value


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
