"""Finds the table in a JSON or JSON Lines file."""

import json
import re
from collections.abc import Iterator
from typing import Any

from bx._decoding import float_if_exact
from bx._reading.reading import Column, Reading

SUFFIXES = (".json", ".jsonl", ".ndjson")
OPENING = re.compile(r'\s*(\{\s*["}]|\[\s*[\[{\]])')
SPACE = re.compile(r"\s*")

Record = dict[str, Any]


def is_json(text: str, reading: Reading) -> bool:
    return reading.name.lower().endswith(SUFFIXES) or bool(OPENING.match(text))


def columns_of(text: str, reading: Reading) -> list[Column]:
    documents = list(parse(text, reading))
    table = documents[0] if len(documents) == 1 else documents
    records = [dict(flattened(row)) for row in records_in(table, reading)[: reading.nrows]]
    names = dict.fromkeys(name for record in records for name in record)
    positions = range(1, len(records) + 1)
    return [Column(name, [row.get(name, "") for row in records], positions) for name in names]


def parse(text: str, reading: Reading) -> Iterator[Any]:
    decoder = json.JSONDecoder(parse_float=float_if_exact, parse_constant=non_finite)
    position = 0
    while (space := SPACE.match(text, position)) and space.end() < len(text):
        try:
            document, position = decoder.raw_decode(text, space.end())
        except json.JSONDecodeError as error:
            problem = f"it is not valid JSON at column {error.colno}: {error.msg}."
            raise reading.refuse(problem, error.lineno) from None
        yield document


def non_finite(spelling: str) -> float | None:
    return None if spelling == "NaN" else float(spelling)


def records_in(value: Any, reading: Reading) -> list[Record]:
    match value:
        case {"columns": [*names], "data": [[*_], *_] as rows}:
            return named_rows(names, rows, reading)
        case [[str(), *_] as names, *rows] if all(isinstance(name, str) for name in names):
            return named_rows(names, rows, reading)
        case list():
            return [row if isinstance(row, dict) else {"value": row} for row in value]
        case dict():
            return records_in_object(value, reading)
    raise reading.refuse("it holds a single value, not a table.")


def named_rows(names: list[Any], rows: list[Any], reading: Reading) -> list[Record]:
    names = [str(name) for name in names]
    for number, row in enumerate(rows, start=1):
        if not isinstance(row, list) or len(row) != len(set(names)):
            raise reading.refuse(f"row {number} does not have one value for each column name.")
    return [dict(zip(names, row, strict=True)) for row in rows]


def records_in_object(members: Record, reading: Reading) -> list[Record]:
    lists = {path: rows for path, rows in flattened(members) if is_records(rows)}
    if reading.sheet in lists:
        return records_in(lists[str(reading.sheet)], reading)
    if len(lists) > 1 or reading.sheet is not None:
        problem = f"its tables are {list(lists)}. Choose one with sheet=."
        raise reading.refuse(problem, code="ambiguous_file")
    if lists:
        ((path, rows),) = lists.items()
        reading.notes.append(f"Read the list under {path!r}.")
        return records_in(rows, reading)

    columns = list(members.values())
    # pandas writes each column as an object, keyed by the row's number.
    if all(isinstance(one, dict) and all(map(str.isdigit, one)) for one in columns):
        keys = dict.fromkeys(key for column in columns for key in column)
        return [{name: column.get(key) for name, column in members.items()} for key in keys]
    if all(isinstance(one, dict) for one in columns):
        return [{"key": key, **record} for key, record in members.items()]
    if all(isinstance(one, list) and len(one) == len(columns[0]) for one in columns):
        return [dict(zip(members, row, strict=True)) for row in zip(*columns, strict=True)]
    return [members]


def is_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def flattened(record: Record, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        name = prefix + key.strip()
        if isinstance(value, dict):
            yield from flattened(value, f"{name}.")
        elif value is not None:
            yield name, value.strip() if isinstance(value, str) else value
        else:
            yield name, ""
