"""Turns columns of cells into a DataFrame with a type for each."""

import datetime
import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any

import pandas as pd

from bx._frames import whole_numbers
from bx._reading import conventions, dates, numbers
from bx._reading.kinds import BOOLEANS, Kind, Verdict, is_gap, judge
from bx._reading.reading import Column, Reading
from bx._reading.workbooks import DIGITS_EXCEL_KEEPS

# What `bx.save`, and other careful programs, write to keep a spreadsheet from acting on text.
GUARDED = re.compile(r"""'([=+\-@].*)|="([^"]*)\"""", re.DOTALL)
CELLS_SAMPLED = 200


def to_frame(columns: list[Column], reading: Reading, digits_are_text: bool = False) -> Any:
    names = [column.name for column in columns]
    as_text = names if reading.text is True else list(reading.text or ())
    check_names([*as_text, *reading.exact], names, reading)

    verdicts = [
        Verdict(column, Kind.TEXT)
        if column.name in as_text
        else judge(column, digits_are_text and column.name not in reading.exact)
        for column in columns
    ]
    for verdict in verdicts:
        if verdict.kind is Kind.TEXT and verdict.column.name not in as_text:
            explain_text(verdict.column, reading)
    return pd.DataFrame({v.column.name: convert(v, verdicts, reading) for v in verdicts})


def check_names(wanted: list[str], names: list[str], reading: Reading) -> None:
    for name in wanted:
        if name not in names:
            problem = f"there is no column {name!r}. The columns are {names}."
            raise reading.refuse(problem, code="invalid_arguments")


def convert(verdict: Verdict, everyone: list[Verdict], reading: Reading) -> Any:
    column = verdict.column
    if column.name in reading.exact and verdict.kind is not Kind.NUMBER and any(column.cells):
        raise reading.refuse(
            f"the column {column.name!r} is not all numbers, so it cannot be exact."
        )

    match verdict.kind:
        case Kind.NUMBER:
            return to_numbers(column, conventions.settle(verdict, everyone, reading), reading)
        case Kind.DATE:
            order = conventions.settle(verdict, everyone, reading)
            return to_dates(column, each(column, lambda text: dates.parse(text, order)), reading)
        case Kind.NUMBERED_DATE:
            advice = f"Pass text=[{column.name!r}] if they are not."
            reading.notes.append(f"Took the numbers in {column.name!r} for dates. {advice}")
            return to_dates(column, [dates.from_number(str(c)) for c in column.cells], reading)
        case Kind.BOOLEAN:
            flags = each(column, lambda text: BOOLEANS[text.lower()])
            return pd.Series(flags, dtype="boolean" if None in flags else bool)
        case Kind.OTHER:
            return pd.Series([None if cell == "" else cell for cell in column.cells])
    return to_texts(column)


def each(column: Column, parse: Callable[[str], Any]) -> list[Any]:
    """Parses each distinct text once, and leaves cells that already have a type."""
    texts = (cell for cell in set(column.cells) if type(cell) is str)
    parsed = {text: None if is_gap(text) else parse(text) for text in texts}
    return [parsed.get(cell, cell) for cell in column.cells]


def to_numbers(column: Column, mark: str, reading: Reading) -> Any:
    exact = column.name in reading.exact
    values = each(column, lambda text: numbers.parse(text, mark, exact))
    types = set(map(type, values))
    if exact or Decimal in types:
        return pd.Series([None if v is None else Decimal(str(v)) for v in values], dtype=object)
    if float in types:
        floats = pd.Series(values, dtype=float)
        if (floats.dropna().abs() >= 10**DIGITS_EXCEL_KEEPS).all():
            fact = f"{column.name!r} holds numbers of over {DIGITS_EXCEL_KEEPS} digits."
            reading.notes.append(f"{fact} If they are ids, a spreadsheet has rounded them.")
        return floats
    if None not in values:
        return pd.Series(values)
    return whole_numbers(values)


def to_dates(column: Column, moments: list[Any], reading: Reading) -> Any:
    offsets = {moment.utcoffset() for moment in moments if moment}
    if len(offsets) > 1 and None in offsets:
        reading.notes.append(f"Kept {column.name!r} as text: only some of its times have a zone.")
        return to_texts(column)
    return pd.Series(pd.to_datetime(moments, utc=len(offsets) > 1))


def to_texts(column: Column) -> Any:
    return pd.Series([None if cell == "" else to_text(cell) for cell in column.cells], dtype="str")


def to_text(cell: Any) -> str:
    if type(cell) is not str:
        return dates.to_text(cell) if isinstance(cell, datetime.datetime) else str(cell)
    guarded = cell[0] in "'=" and GUARDED.fullmatch(cell)
    return guarded[1] or guarded[2] if guarded else cell


def explain_text(column: Column, reading: Reading) -> None:
    """Says what spoilt a column that is mostly numbers or dates."""
    sample = [cell for cell in column.cells[:CELLS_SAMPLED] if not is_gap(cell)]
    if any(type(cell) is str and numbers.is_identifier(cell) for cell in sample):
        return
    for noun, fits in (("numbers", fits_number), ("dates", fits_date)):
        if sum(map(fits, sample)) <= len(sample) / 2:
            continue
        strays = {cell for cell in set(column.cells) if not (is_gap(cell) or fits(cell))}
        lines = [n for n, cell in zip(column.lines, column.cells, strict=True) if cell in strays]
        reading.note_lines(
            f"Kept {column.name!r} as text, since not all its cells are {noun}", lines
        )
        if not strays and not all(str(cell).isdigit() for cell in sample):
            reading.notes.append(
                f"Kept {column.name!r} as text: its {noun} mix notations or units."
            )


def fits_number(cell: Any) -> bool:
    return numbers.is_number(cell) if type(cell) is str else isinstance(cell, int | float | Decimal)


def fits_date(cell: Any) -> bool:
    return dates.is_date(cell) if type(cell) is str else isinstance(cell, datetime.datetime)
