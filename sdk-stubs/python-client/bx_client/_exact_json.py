"""JSON in which no number is rounded: one with a fraction or an exponent is a Decimal."""

import dataclasses
import json
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_jsonable_python


def loads(text: str | bytes) -> Any:
    return json.loads(text, parse_float=Decimal)


def dumps(value: Any) -> str:
    """Python's own encoder, and pydantic's, can write a Decimal only as text or as a float."""
    match value:
        case Decimal() if not value.is_finite():
            raise ValueError(f"JSON has no way to write {value}.")
        case Decimal():
            return str(value)
        case None | str() | int() | float():
            return json.dumps(value, allow_nan=False)
        case BaseModel():
            return dumps(value.model_dump(by_alias=True))
        case Mapping():
            members = (f"{_name(key)}:{dumps(item)}" for key, item in value.items())
            return "{" + ",".join(members) + "}"
        case list() | tuple() | set() | frozenset() | Iterator():
            return "[" + ",".join(map(dumps, value)) + "]"
        case _ if dataclasses.is_dataclass(value) and not isinstance(value, type):
            return dumps(dataclasses.asdict(value))
        case _:
            return dumps(to_jsonable_python(value))


def _name(key: object) -> str:
    text = dumps(key)
    return text if text.startswith('"') else json.dumps(text)
