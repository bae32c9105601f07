"""Tells a formula that the code wrote from data that only looks like one.

The kernel turns each string of a cell's source that starts with = into a `Formula`. What comes from
a business system or a file is a plain `str`, however the code then trims or joins it.
"""

import re
from collections.abc import Callable
from typing import Any

MAX_FORMULA_CHARS = 8192
# It refers to a cell or a column, calls a function, or is the ="007" that keeps a code's zeros.
PURPOSEFUL = re.compile(
    r'\b[A-Z]{1,3}\$?[1-9]\d*\b|\b[A-Z]{1,3}:\$?[A-Z]{1,3}\b|\[@|[A-Z]\(|\A="[^"]*"\Z'
)

awaited: set[str] = set()
"""A DataFrame or a CSV file keeps only a string's characters, so these are known by them."""


def continuing(method: Callable[..., str]) -> Callable[..., Any]:
    return lambda *positional, **named: built(method(*positional, **named))


class Formula(str):
    __slots__ = ()

    def __add__(self, other: Any) -> Any:
        return built(str.__add__(self, other)) if isinstance(other, str) else NotImplemented

    __mod__ = continuing(str.__mod__)
    format = continuing(str.format)
    format_map = continuing(str.format_map)
    replace = continuing(str.replace)
    strip = continuing(str.strip)
    upper = continuing(str.upper)


def looks_like_one(text: str) -> bool:
    return text.startswith(("=", "{="))


def built(text: str) -> str:
    """For a string that the code computed or put in a place, which may be a table's column."""
    if not looks_like_one(text):
        return text
    if len(text) <= MAX_FORMULA_CHARS and PURPOSEFUL.search(text):
        awaited.add(str(text))
    return Formula(text)


def built_column(value: Any) -> Any:
    """For `"=B" + rows.astype(str)`, whose strings pandas or numpy joins."""
    if getattr(value, "ndim", None) == 1:
        for text in value:
            if isinstance(text, str):
                built(text)
    return value


def continued(start: object, text: str) -> str:
    return built(text) if isinstance(start, Formula) else text


def is_meant(text: str) -> bool:
    """Asked as a string goes into a sheet."""
    if not isinstance(text, Formula):
        return text in awaited
    # It has arrived, so the same characters from now on are someone else's.
    awaited.discard(text)
    return True
