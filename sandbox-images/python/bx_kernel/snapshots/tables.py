"""Saves long runs of plain values in batches, apart from the rest.

A pickler remembers every object that it has seen, which for a million rows takes as much memory
as the rows. Batches need no such memory, and the other values refer to them by number.
"""

import bisect
import datetime
import decimal
import itertools
import marshal
import pickle
import sys
from collections.abc import Iterable, Iterator
from io import BufferedReader
from typing import Any

import numpy as np
import pandas as pd

from bx_kernel.snapshots import nans

CONTAINERS = frozenset({list, dict, np.ndarray})
MIN_ITEMS = 10_000
BATCH_ITEMS = 10_000
PLAIN = {str, bytes, int, float, bool, type(None), type(pd.NA), decimal.Decimal}
PLAIN |= {datetime.date, datetime.datetime}
# A reference is a table's number, and in these bits 0 for the table or else a row's position + 1.
ROW_BITS = 32


class Tables:
    """The lists, dicts and object arrays that hold only plain values, or flat rows of them."""

    def __init__(self) -> None:
        self._tables: list[Any] = []
        self._judged: dict[int, tuple[Any, int | None]] = {}
        self._row_addresses = self._row_references = np.empty(0, np.int64)
        self._sorted_addresses = memoryview(self._row_addresses)
        self._is_saved = False

    def reference_to(self, value: Any) -> int | None:
        """A pickler's `persistent_id`, for one of the containers."""
        if type(value) is np.ndarray:
            is_long = value.dtype == object and value.size >= MIN_ITEMS
            return self._table_reference(value) if is_long else None
        place = bisect.bisect_left(self._sorted_addresses, id(value))
        if place < len(self._sorted_addresses) and self._sorted_addresses[place] == id(value):
            return int(self._row_references[place])
        return self._table_reference(value) if len(value) >= MIN_ITEMS else None

    def save(self, file: Any) -> None:
        self._is_saved = True
        pickle.dump(len(self._tables), file)
        for table in self._tables:
            shape = table.shape if type(table) is np.ndarray else (len(table),)
            pickle.dump((type(table).__name__, shape), file)
            for batch in batches_of(table.items() if type(table) is dict else items_of(table)):
                save_batch(batch, file)

    def _table_reference(self, value: Any) -> int | None:
        if id(value) not in self._judged and not self._is_saved:
            self._judged[id(value)] = (value, self._add(value))
        return self._judged.get(id(value), (None, None))[1]

    def _add(self, table: Any) -> int | None:
        reference = len(self._tables) << ROW_BITS
        kinds = set(map(type, items_of(table)))
        if type(table) is dict and not are_plain(table):
            return None
        if not kinds <= PLAIN:
            if type(table) is np.ndarray or not are_flat_rows(table, kinds):
                return None
            if kinds != {tuple} and not self._index_rows(table, reference):
                return None
        self._tables.append(table)
        return reference

    def _index_rows(self, table: Any, reference: int) -> bool:
        """So that whatever else holds a row keeps that very row. False if one is known already."""
        added = np.fromiter(map(id, items_of(table)), np.int64, len(table))
        addresses = np.concatenate([self._row_addresses, added])
        order = np.argsort(addresses, kind="stable")
        addresses = addresses[order]
        if (addresses[1:] == addresses[:-1]).any():
            return False
        references = np.arange(reference + 1, reference + 1 + len(table))
        self._row_references = np.concatenate([self._row_references, references])[order]
        self._row_addresses, self._sorted_addresses = addresses, memoryview(addresses)
        return True


def items_of(table: Any) -> Iterable[Any]:
    items: Iterable[Any] = table.values() if type(table) is dict else getattr(table, "flat", table)
    return items


def are_plain(values: Iterable[Any]) -> bool:
    return PLAIN.issuperset(map(type, values))


def are_flat_rows(table: Any, kinds: set[type]) -> bool:
    rows, join = items_of(table), itertools.chain.from_iterable
    if kinds not in ({dict}, {list}, {tuple}) or max(map(len, rows)) >= MIN_ITEMS:
        return False
    return are_plain(join(rows)) and (kinds != {dict} or are_plain(join(map(dict.values, rows))))


def batches_of(items: Iterable[Any]) -> Iterator[list[Any]]:
    rest = iter(items)
    while batch := list(itertools.islice(rest, BATCH_ITEMS)):
        yield batch


def save_batch(batch: list[Any], file: Any) -> None:
    copy, copied_nans = throwaway_copy((batch, nans.NANS))
    # Looking at every value takes time, and is needless where the copy has no such NaN.
    if copy is not batch and not is_used(copied_nans):
        pickle.dump(copy, file, pickle.HIGHEST_PROTOCOL)
    else:
        nans.NanPickler(file, copied_nans).dump(copy)


def is_used(copied_nans: tuple[float, ...]) -> bool:
    """By more than this tuple, as a new float in a new tuple shows."""
    unused = max(map(sys.getrefcount, (float("nan"),)))
    return max(map(sys.getrefcount, copied_nans)) > unused


def throwaway_copy(batch: Any) -> Any:
    """Pickling leaves a UTF-8 copy inside each text that is not ASCII, for as long as it lives."""
    try:
        return marshal.loads(marshal.dumps(batch))
    except ValueError:
        return batch


class RestoredTables:
    def __init__(self, stream: BufferedReader | None) -> None:
        self._tables = [read_table(stream) for _ in range(pickle.load(stream))] if stream else []
        self._rows: dict[int, list[Any]] = {}

    def resolve(self, reference: int) -> Any:
        """An unpickler's `persistent_load`."""
        if reference < 0:
            return nans.resolve(reference)
        number, row = divmod(reference, 1 << ROW_BITS)
        table = self._tables[number]
        if row and number not in self._rows:
            self._rows[number] = list(items_of(table))
        return self._rows[number][row - 1] if row else table


def read_table(stream: BufferedReader) -> Any:
    kind, shape = pickle.load(stream)
    size = int(np.prod(shape))
    items = itertools.chain.from_iterable(read_batches(stream, size))
    if kind == "ndarray":
        return np.fromiter(items, object, size).reshape(shape)
    return dict(items) if kind == "dict" else list(items)


def read_batches(stream: BufferedReader, size: int) -> Iterator[list[Any]]:
    while size > 0:
        batch = nans.NanUnpickler(stream).load()
        size -= len(batch)
        yield batch
