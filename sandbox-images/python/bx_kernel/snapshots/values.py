"""Saves named values one after another, leaving out those that cannot be pickled."""

import pickle
from collections.abc import Iterator
from io import BufferedReader
from typing import Any

from bx_kernel.failures import summarise
from bx_kernel.snapshots import instances, views
from bx_kernel.snapshots.careful_unpickler import CarefulUnpickler
from bx_kernel.snapshots.channel import Meter, Sender
from bx_kernel.snapshots.pickler import SessionPickler, UnsavableError
from bx_kernel.snapshots.tables import RestoredTables, Tables

# Later formats start with this and the tables. Format 1 starts with the names, which are a pickle.
TABLES_FOLLOW = b"T"


class Selection:
    """A rehearsal, since bytes that were sent cannot be taken back when a value fails."""

    def __init__(self, values: dict[str, Any], sender: Sender, lost: dict[str, str]) -> None:
        self._kept: dict[str, Any] = {}
        self._tables = Tables()
        self._copies: dict[int, Any] = {}
        self._owners = views.shared_memory(values.values())
        pickler = self._pickler(meter := Meter())
        for name, value in values.items():
            try:
                pickler.dump(value)
            except MemoryError:
                raise
            except Exception as error:
                lost[name] = explain(error, value)
                # The old pickler would take the parts that it had begun for saved.
                pickler = self._pickler(meter := Meter())
            else:
                sender.check_room(meter.size)
                self._kept[name] = value

    def save(self, sender: Sender) -> None:
        sender.write(TABLES_FOLLOW)
        self._tables.save(sender)
        pickler = self._pickler(sender)
        pickler.dump(list(self._kept))
        for value in self._kept.values():
            pickler.dump(value)

    def _pickler(self, file: Meter | Sender) -> SessionPickler:
        return SessionPickler(file, self._tables, self._copies, self._owners)


def explain(error: Exception, value: object) -> str:
    if not isinstance(error, UnsavableError):
        return f"it could not be saved ({summarise(error)})"
    verb = "is" if error.value is value else "holds"
    return f"it {verb} {error.kind}, which cannot be saved"


def restore(
    stream: BufferedReader, lost: dict[str, str], *, libraries_differ: bool
) -> Iterator[tuple[str, Any]]:
    """Yields as it goes, since rebuilding one value may run code that uses an earlier one."""
    has_tables = stream.peek(1).startswith(TABLES_FOLLOW) and stream.read(1)
    tables = RestoredTables(stream if has_tables else None)
    base: Any = CarefulUnpickler if libraries_differ else pickle.Unpickler
    unpickler = type("Reader", (base,), {"persistent_load": tables.resolve})(stream)
    for name in unpickler.load():
        instances.failures.clear()
        value = unpickler.load()
        if instances.failures:
            lost[name] = instances.failures[0]
        elif type(value) is instances.Unrestored:
            lost[name] = value.reason
        else:
            yield name, value
