"""Turns columns of cells into a DataFrame with a type for each."""

import datetime
import re
from collections.abc import Callable, Iterable
from decimal import Decimal
from typing import Any

import pandas as pd

from bx._frames import whole_numbers
from bx._reading import conventions, dates, numbers
from bx._reading.cells import DASHES, ERRORS, GAPS, NUMBER_TYPES, is_gap
from bx._reading.formulas import note_errors
from bx._reading.kinds import BOOLEANS, Kind, Verdict, judge
from bx._reading.reading import Column, Reading
from bx._reading.workbooks import DIGITS_EXCEL_KEEPS

# What `bx.save`, and other careful programs, write to keep a spreadsheet from acting on text.
GUARDED = re.compile(r"""'(\s*[=+\-@＝＋－＠].*)|="([^"]*)\"""", re.DOTALL)
CELLS_SAMPLED = 200


def to_frame(columns: list[Column], reading: Reading, digits_are_text: bool = False) -> Any:
    names = [column.name for column in columns]
    as_text = names if reading.text is True else list(reading.text or ())
    check_names([*as_text, *reading.exact, *reading.dates], names, reading)

    second = columns[1] if len(columns) > 1 else None
    verdicts = [
        Verdict(column, Kind.TEXT)
        if column.name in as_text
        else judge(column, reading, digits_are_text, second if column is columns[0] else None)
        for column in columns
    ]
    for verdict in verdicts:
        if verdict.kind is Kind.TEXT and verdict.column.name not in as_text:
            explain_text(verdict.column, reading)
        if verdict.kind is Kind.CODE:
            fact = f"Kept {verdict.column.name!r} as text, since it seems to hold codes."
            reading.notes.append(f"{fact} exact= reads it as numbers.")
        if verdict.kind is not Kind.OTHER:
            report_errors(verdict.column, reading)
    conventions.keep_dotted_codes(verdicts, reading)
    return pd.DataFrame({v.column.name: convert(v, verdicts, reading) for v in verdicts})


def report_errors(column: Column, reading: Reading) -> None:
    for error in sorted(ERRORS.intersection(column.cells)):
        cells = zip(column.lines, column.cells, strict=True)
        note_errors(f"{error} in {column.name!r}", [n for n, c in cells if c == error], reading)


def check_names(wanted: list[str], names: list[str], reading: Reading) -> None:
    for name in wanted:
        if name not in names:
            problem = f"there is no column {name!r}. The columns are {names}."
            raise reading.refuse(problem, code="invalid_arguments")


def convert(verdict: Verdict, everyone: list[Verdict], reading: Reading) -> Any:
    column = verdict.column
    if column.name in reading.exact and verdict.kind is not Kind.NUMBER:
        refuse_if_filled(column, "numbers", reading)
    if column.name in reading.dates and verdict.kind not in (Kind.DATE, Kind.NUMBERED_DATE):
        refuse_if_filled(column, "dates", reading)

    match verdict.kind:
        case Kind.NUMBER:
            return to_numbers(column, conventions.settle(verdict, everyone, reading), reading)
        case Kind.DATE:
            order = conventions.settle(verdict, everyone, reading)
            moments = each(column, lambda texts: (dates.parse(text, order) for text in texts))
            return to_dates(column, moments, reading)
        case Kind.NUMBERED_DATE:
            if column.name not in reading.dates:
                advice = f"Pass text=[{column.name!r}] if they are not."
                reading.notes.append(f"Took the numbers in {column.name!r} for dates. {advice}")
            return to_dates(column, [dates.from_number(str(c)) for c in column.cells], reading)
        case Kind.BOOLEAN:
            flags = each(column, lambda texts: (BOOLEANS[text.lower()] for text in texts))
            return pd.Series(flags, dtype="boolean" if None in flags else bool)
        case Kind.OTHER:
            return pd.Series([None if cell == "" else cell for cell in column.cells])
    return to_texts(column)


def each(column: Column, parse_all: Callable[[list[str]], Iterable[Any]]) -> list[Any]:
    """Parses the texts, and leaves cells that already have a type."""
    texts = [cell for cell in column.cells if type(cell) is str and cell not in GAPS]
    values = iter(parse_all(texts))
    if len(texts) == len(column.cells):
        return list(values)
    return [None if c in GAPS else next(values) if type(c) is str else c for c in column.cells]


def to_numbers(column: Column, mark: str, reading: Reading) -> Any:
    exact = column.name in reading.exact
    values = each(column, lambda texts: numbers.parse_all(texts, mark, exact))
    texts = [cell for cell in column.cells[:CELLS_SAMPLED] if type(cell) is str]
    if None in values and any(map(numbers.is_accounting_style, texts)):
        values = [0 if c in DASHES else v for c, v in zip(column.cells, values, strict=True)]
    if any(map(numbers.SIDE.search, texts)):
        reading.notes.append(f"Took CR in {column.name!r} for negative, and DR for positive.")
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
    texts = [None if cell == "" else to_text(cell) for cell in column.cells]
    return pd.Series(texts, dtype="str")


def to_text(cell: Any) -> str:
    if type(cell) is not str:
        return dates.to_text(cell) if isinstance(cell, datetime.datetime) else str(cell)
    guarded = cell[0] in "'=" and GUARDED.fullmatch(cell)
    return (guarded[1] or guarded[2]) if guarded else cell


def explain_text(column: Column, reading: Reading) -> None:
    """Says what spoilt a column that is mostly numbers or dates."""
    sample = [cell for cell in column.cells[:CELLS_SAMPLED] if not is_gap(cell)]
    if any(type(cell) is str and numbers.is_identifier(cell) for cell in sample):
        return
    for noun in ("numbers", "dates"):
        if sum(fits(cell, noun) for cell in sample) <= len(sample) / 2:
            continue
        fact = f"Kept {column.name!r} as text"
        if lines := stray_lines(column, noun):
            reading.note_lines(f"{fact}, since not all its cells are {noun}", lines)
        elif not all(str(cell).isdigit() for cell in sample):
            reading.notes.append(f"{fact}: its {noun} mix notations or units.")


def refuse_if_filled(column: Column, noun: str, reading: Reading) -> None:
    if any(cell != "" for cell in column.cells):
        problem = f"the column {column.name!r} is not all {noun} in one notation."
        raise reading.refuse(problem, next(iter(stray_lines(column, noun)), None))


def stray_lines(column: Column, noun: str) -> list[int]:
    cells = zip(column.lines, column.cells, strict=True)
    return [line for line, cell in cells if not (is_gap(str(cell)) or fits(cell, noun))]


def fits(cell: Any, noun: str) -> bool:
    if type(cell) is str:
        return numbers.is_number(cell) if noun == "numbers" else dates.is_date(cell)
    return type(cell) in (NUMBER_TYPES if noun == "numbers" else {datetime.datetime})
