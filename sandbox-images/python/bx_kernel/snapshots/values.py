"""Saves named values one after another, leaving out those that cannot be pickled."""

import pickle
from collections.abc import Iterator
from io import BufferedReader
from typing import Any

from bx_kernel.failures import summarise
from bx_kernel.snapshots import instances
from bx_kernel.snapshots.channel import Meter, Sender
from bx_kernel.snapshots.pickler import SessionPickler, UnsavableError


def select(values: dict[str, Any], sender: Sender, lost: dict[str, str]) -> dict[str, Any]:
    """A rehearsal, since bytes that were sent cannot be taken back when a value fails."""
    kept: dict[str, Any] = {}
    pickler = SessionPickler(meter := Meter())
    for name, value in values.items():
        try:
            pickler.dump(value)
        except Exception as error:
            lost[name] = explain(error, value)
            # The old pickler would take the parts that it had begun for saved.
            pickler = SessionPickler(meter := Meter())
        else:
            sender.check_room(meter.size)
            kept[name] = value
    return kept


def explain(error: Exception, value: object) -> str:
    if not isinstance(error, UnsavableError):
        return f"it could not be saved ({summarise(error)})"
    verb = "is" if error.value is value else "holds"
    return f"it {verb} {error.kind}, which cannot be saved"


def save(values: dict[str, Any], sender: Sender) -> None:
    pickler = SessionPickler(sender)
    pickler.dump(list(values))
    for value in values.values():
        pickler.dump(value)


def restore(stream: BufferedReader, lost: dict[str, str]) -> Iterator[tuple[str, Any]]:
    """Yields as it goes, since rebuilding one value may run code that uses an earlier one."""
    unpickler = pickle.Unpickler(stream)
    for name in unpickler.load():
        instances.failures.clear()
        value = unpickler.load()
        if instances.failures:
            lost[name] = instances.failures[0]
        elif type(value) is instances.Unrestored:
            lost[name] = value.reason
        else:
            yield name, value
