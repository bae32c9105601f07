"""Keeps a long list small while it arrives."""

import contextlib
import itertools
from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from typing import Any

MAX_SHARED_TEXTS = 100_000
# A shorter list takes little memory, and is not worth the time.
SHARE_AFTER_ROWS = 100_000
TEXT_OR_NONE = {str, type(None)}

_wants_columns = ContextVar("wants_columns", default=False)


class Columns:
    """Rows as one list for each field, which takes a fifth of the memory that dicts do.

    If any row is not a dict, there is a single column, `value`, of whole rows.
    """

    def __init__(self) -> None:
        self.by_name: dict[Any, list[Any]] = {}
        self._length = 0
        self._has_only_dicts = True
        self._texts = SharedTexts()

    def __len__(self) -> int:
        return self._length

    def extend(self, rows: list[Any]) -> None:
        if self._has_only_dicts and not all(map(isinstance, rows, itertools.repeat(dict))):
            self._has_only_dicts = False
            fields = self.by_name.items()
            self.by_name = {"value": [{k: v[at] for k, v in fields} for at in range(self._length)]}
        if self._has_only_dicts:
            self._add_fields(rows)
        else:
            self.by_name["value"] += rows
        self._length += len(rows)

    def extend_by_name(self, columns: dict[str, list[Any]]) -> None:
        """For rows that came as columns of equal length."""
        if not self._has_only_dicts:
            self.extend(list(rows_of(columns, columns.values())))
            return
        count = len(next(iter(columns.values())))
        self._add_names(columns)
        self._add_values([columns.get(name) or [None] * count for name in self.by_name])
        self._length += count

    def _add_fields(self, rows: list[dict[Any, Any]]) -> None:
        if not self.by_name.keys() >= set().union(*rows):
            self._add_names(dict.fromkeys(itertools.chain.from_iterable(rows)))
        self._add_values([list(map(dict.get, rows, itertools.repeat(n))) for n in self.by_name])

    def _add_names(self, names: Iterable[Any]) -> None:
        for name in names:
            if name not in self.by_name:
                self.by_name[name] = [None] * self._length

    def _add_values(self, columns: list[list[Any]]) -> None:
        shared = self._texts.share_columns(columns)
        for column, values in zip(self.by_name.values(), shared, strict=True):
            column += values


class SharedTexts:
    """Makes rows with the same status, vendor or date point at one copy of that text."""

    def __init__(self) -> None:
        self._texts: dict[str | None, str | None] = {}
        self._rows_seen = 0

    def share_columns(self, columns: list[list[Any]]) -> Iterable[Iterable[Any]]:
        """Takes a fraction of the time that their rows would."""
        self._rows_seen += len(columns[0]) if columns else 0
        return columns if self._rows_seen <= SHARE_AFTER_ROWS else map(self._shared, columns)

    def _shared(self, values: list[Any]) -> Iterable[Any]:
        if not values or type(values[0]) is not str or not set(map(type, values)) <= TEXT_OR_NONE:
            return values
        if len(self._texts) > MAX_SHARED_TEXTS:
            self._texts.clear()
        return map(self._texts.setdefault, values, values)

    def share(self, rows: list[Any]) -> None:
        self._rows_seen += len(rows)
        if self._rows_seen <= SHARE_AFTER_ROWS:
            return
        if len(self._texts) > MAX_SHARED_TEXTS:
            self._texts.clear()
        first_copy = self._texts.setdefault
        for row in rows:
            if type(row) is dict:
                for name, value in row.items():
                    if type(value) is str:
                        row[name] = first_copy(value, value)


def rows_of(names: Iterable[str], columns: Iterable[Iterable[Any]]) -> Iterator[dict[str, Any]]:
    return map(dict, map(zip, itertools.repeat(names), zip(*columns, strict=True)))


@contextlib.contextmanager
def rows_as_columns() -> Iterator[None]:
    """Inside, a list that arrives in chunks is returned as `Columns`."""
    token = _wants_columns.set(True)
    try:
        yield
    finally:
        _wants_columns.reset(token)


def collection_for_rows() -> Columns | list[Any]:
    return Columns() if _wants_columns.get() else []
