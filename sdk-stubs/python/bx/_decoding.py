"""Reads JSON without changing a number."""

import json
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from bx._files import File
from bx._rows import Columns, SharedTexts, collection_for_rows, rows_of

DIGITS_A_FLOAT_HOLDS = 15
DECLARED_DECIMAL = "E0"
"""The proxy ends a number with this if the system's description calls it a decimal."""

# The keys that lead to a value, without positions in lists.
Field = tuple[str, ...]


class Decoder:
    """Decodes one result, which may come in several lines."""

    def __init__(self) -> None:
        self._has_undeclared_decimals = False
        self._streamed = collection_for_rows()
        self._texts = SharedTexts()

    def decode(self, line: bytes) -> Any:
        revive = revive_file if b'"$file"' in line else None
        return json.loads(line, parse_float=self._parse_fraction, object_hook=revive)

    def add_rows(self, rows: list[Any]) -> None:
        if not isinstance(self._streamed, Columns):
            self._texts.share(rows)
        self._streamed.extend(rows)

    def add_columns(self, columns: dict[str, Any]) -> None:
        names, values = columns["names"], columns["values"]
        for place in columns["decimals"]:
            values[place] = [text and Decimal(text) for text in values[place]]
        if isinstance(self._streamed, Columns):
            self._streamed.extend_by_name(dict(zip(names, values, strict=True)))
        else:
            self._streamed += rows_of(names, self._texts.share_columns(values))

    def finish(self, result: Any) -> Any:
        """Floats and Decimals cannot be added, so a field that has one Decimal has no floats."""
        if self._streamed:
            self.add_rows(result["rows"])
            result = self._streamed
        elif isinstance(result, dict) and list(result) == ["$noRows"]:
            if isinstance(self._streamed, Columns):
                self._streamed.by_name = {name: [] for name in result["$noRows"]}
            return self._streamed
        if self._has_undeclared_decimals:
            values = result.by_name if isinstance(result, Columns) else result
            make_exact(values, (), set(decimal_fields(values, ())))
        return result

    def _parse_fraction(self, text: str) -> float | Decimal:
        if len(text) <= DIGITS_A_FLOAT_HOLDS and "E" not in text and "e" not in text:
            return float(text)
        if text.endswith(DECLARED_DECIMAL):
            return Decimal(text)
        number = float_if_exact(text)
        self._has_undeclared_decimals |= isinstance(number, Decimal)
        return number


def float_if_exact(text: str) -> float | Decimal:
    """A float, unless that would change the number."""
    number = float(text)
    if repr(number) == text:
        return number
    exact = Decimal(text)
    is_float = exact == Decimal(repr(number)) or exact == Decimal(f"{number:.17g}")
    return number if is_float else exact


def revive_file(members: dict[str, Any]) -> Any:
    return File.from_wire(members) or members


def decimal_fields(value: Any, field: Field) -> Iterator[Field]:
    if isinstance(value, Decimal):
        yield field
    elif isinstance(value, list):
        for item in value:
            yield from decimal_fields(item, field)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from decimal_fields(item, (*field, key))


def make_exact(value: Any, field: Field, exact_fields: set[Field]) -> Any:
    """In place, since a long list leaves no room for a copy."""
    if isinstance(value, list):
        for place, item in enumerate(value):
            value[place] = make_exact(item, field, exact_fields)
    elif isinstance(value, dict):
        for key, item in value.items():
            value[key] = make_exact(item, (*field, key), exact_fields)
    return Decimal(repr(value)) if isinstance(value, float) and field in exact_fields else value
