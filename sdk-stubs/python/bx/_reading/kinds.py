"""Judges what each column holds, from all its cells, before any is converted."""

import datetime
import enum
from dataclasses import dataclass, field
from itertools import chain

from bx._reading import codes, dates, numbers
from bx._reading.cells import GAPS, NUMBER_TYPES, ZERO_DATES, is_gap
from bx._reading.reading import Column, Reading

NO_DATE = "00000000"
BOOLEANS = {"true": True, "false": False}


class Kind(enum.Enum):
    NUMBER = enum.auto()
    DATE = enum.auto()
    NUMBERED_DATE = enum.auto()
    BOOLEAN = enum.auto()
    TEXT = enum.auto()
    CODE = enum.auto()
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


def judge(
    column: Column, reading: Reading, digits_are_text: bool, second: Column | None
) -> Verdict:
    types = set(map(type, column.cells)) - {str}
    if not types <= {*NUMBER_TYPES, bool, datetime.datetime}:
        return Verdict(column, Kind.OTHER)
    texts = [c for c in dict.fromkeys(column.cells) if type(c) is str and c not in GAPS]
    if not (texts or types):
        is_dates = not ZERO_DATES.isdisjoint(column.cells)
        return Verdict(column, Kind.DATE if is_dates else Kind.TEXT, set(dates.ORDERS))
    is_named = column.name in reading.exact or column.name in reading.dates
    if not is_named and codes.are_dotted_codes(column, texts, second):
        return Verdict(column, Kind.CODE)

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


def is_numbered_date(column: Column, reading: Reading) -> bool:
    is_named = column.name in reading.dates or dates.is_name_of_a_date(column.name)
    if not (is_named or NO_DATE in column.cells):
        return False
    cells = (cell for cell in column.cells if not is_gap(cell) and cell not in (NO_DATE, "0", 0))
    first = next(cells, None)
    if first is None:
        return is_named and NO_DATE in column.cells
    return all(dates.from_number(str(cell)) for cell in chain([first], cells))
