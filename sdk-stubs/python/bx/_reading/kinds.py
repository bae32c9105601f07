"""Judges what each column holds, from all its cells, before any is converted."""

import datetime
import enum
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from bx._reading import dates, numbers
from bx._reading.reading import Column, Reading

# These are gaps only among numbers or dates: in a column of text, NA may be Namibia.
GAP_WORDS = (
    *("", "na", "n/a", "n.a.", "NaN", "NaT", "null", "none", "nil", "\\N", "0000-00-00", "无"),
    *("-", "--", "–", "—", "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"),
)
GAPS = {form for word in GAP_WORDS for form in (word, word.lower(), word.upper(), word.title())}
BOOLEANS = {"true": True, "false": False}
NUMBER_TYPES = {int, float, Decimal}


class Kind(enum.Enum):
    NUMBER = enum.auto()
    DATE = enum.auto()
    NUMBERED_DATE = enum.auto()
    BOOLEAN = enum.auto()
    TEXT = enum.auto()
    OTHER = enum.auto()
    """Times of day, durations and JSON's lists, which are kept as they came."""


@dataclass
class Verdict:
    column: Column
    kind: Kind
    conventions: set[str] = field(default_factory=set)
    """The decimal marks, or the orders of day and month, that fit every cell."""
    telling: str | None = None
    """A cell whose meaning depends on the convention, if there is one."""


def judge(column: Column, reading: Reading, digits_are_text: bool) -> Verdict:
    types = set(map(type, column.cells)) - {str}
    if not types <= {*NUMBER_TYPES, bool, datetime.datetime}:
        return Verdict(column, Kind.OTHER)
    texts = [c for c in dict.fromkeys(column.cells) if type(c) is str and c not in GAPS]
    if not (texts or types):
        return Verdict(column, Kind.TEXT)

    if types <= {bool} and all(text.lower() in BOOLEANS for text in texts):
        return Verdict(column, Kind.BOOLEAN)
    if types <= NUMBER_TYPES and is_numbered_date(column, reading):
        return Verdict(column, Kind.NUMBERED_DATE)
    is_only_digits = not types and all(map(str.isdigit, texts))
    if digits_are_text and is_only_digits and column.name not in reading.exact:
        return Verdict(column, Kind.TEXT)
    if types <= NUMBER_TYPES and (marks := numbers.possible_marks(texts)):
        return Verdict(
            column, Kind.NUMBER, marks, next(filter(numbers.depends_on_mark, texts), None)
        )
    if types <= {datetime.datetime}:
        orders, telling = dates.possible_orders(texts)
        if orders:
            return Verdict(column, Kind.DATE, orders, telling)
    return Verdict(column, Kind.TEXT)


def is_gap(cell: Any) -> bool:
    return cell in GAPS


def is_numbered_date(column: Column, reading: Reading) -> bool:
    if not (column.name in reading.dates or dates.is_name_of_a_date(column.name)):
        return False
    return all(is_gap(cell) or dates.from_number(str(cell)) for cell in column.cells)
