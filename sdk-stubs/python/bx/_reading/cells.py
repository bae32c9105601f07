"""What a single cell seems to be, before its column has been judged."""

import datetime
from decimal import Decimal
from typing import Any

from bx._reading import dates, numbers
from bx._reading.reading import Row

ERRORS = {
    *("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"),
    *("#NV", "#WERT!", "#BEZUG!", "#ZAHL!", "#VALEUR!", "#NOM?", "#¡REF!", "#¡VALOR!", "#¡DIV/0!"),
    *("#N/D", "#VALOR!", "#RIF!", "#VALORE!", "#ERROR!"),
}
DASHES = {"-", "--", "–", "—", "－", "−"}
# SAP and MySQL write these for "no date".
ZERO_DATES = {
    by.join(parts) + time
    for parts in (("00", "00", "0000"), ("0000", "00", "00"), ("00", "00", "00"))
    for by in ".-/"
    for time in ("", " 00:00:00")
}
GAP_WORDS = ("", "na", "n/a", "n.a.", "NaN", "NaT", "null", "none", "nil", "\\N", "无")
# These are gaps only among numbers or dates: in a column of text, NA may be Namibia.
GAPS = {
    *(form for word in GAP_WORDS for form in (word, word.lower(), word.upper(), word.title())),
    *ERRORS,
    *DASHES,
    *ZERO_DATES,
}
NUMBER_TYPES = {int, float, Decimal}


def is_gap(cell: Any) -> bool:
    return cell in GAPS


def is_number(cell: Any) -> bool:
    return numbers.is_number(cell) if isinstance(cell, str) else type(cell) in NUMBER_TYPES


def is_moment(cell: Any) -> bool:
    return dates.is_date(cell) if isinstance(cell, str) else isinstance(cell, datetime.date)


def is_value(cell: Any) -> bool:
    return not isinstance(cell, str) or numbers.is_number(cell) or dates.is_date(cell)


def has_values(row: Row) -> bool:
    return any(map(is_value, row.cells))


def filled(row: Row) -> list[int]:
    return [position for position, cell in enumerate(row.cells) if cell != ""]


def cell_at(row: Row, position: int) -> Any:
    return row.cells[position] if position < len(row.cells) else ""
