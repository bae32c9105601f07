"""`bx.shared`: values that both languages see. The worker owns them, and a kernel holds a copy."""

import sys
from collections.abc import Iterator, MutableMapping
from typing import Any

import pandas as pd

from bx._decoding import Decoder
from bx._encoding import SHARED, encode, to_bytes
from bx._errors import Error
from bx._frames import to_frame

MAX_BYTES = 16 * 1024 * 1024
MAX_NAMES = 1000
MAX_NAME_CHARS = 100
SMALL_BYTES = 2048


class Store:
    def __init__(self) -> None:
        self.encoded: dict[str, bytes] = {}
        self._changed: dict[str, None] = {}
        self._looked_up: set[str] = set()
        self._lent: dict[str, tuple[Any, str | None]] = {}
        """The objects that this cell has read and may change in place, each as it first encoded."""

    def replace(self, texts: dict[str, str]) -> None:
        self.encoded = {name: to_bytes(text) for name, text in texts.items()}

    def apply(self, changes: dict[str, str | None]) -> None:
        """Takes in what JavaScript has changed during this cell."""
        for name, text in changes.items():
            self._lent.pop(name, None)
            if text is None:
                self.encoded.pop(name, None)
            else:
                self.encoded[name] = to_bytes(text)

    def read(self, name: str) -> Any:
        self._looked_up.add(name)
        if name not in self._lent:
            value = decode(self.encoded[name])
            self._lent[name] = value, fingerprint(value)
        return self._lent[name][0]

    def write(self, name: str, value: Any) -> None:
        if not isinstance(name, str) or len(name) > MAX_NAME_CHARS:
            rule = f"A shared value's name is text of up to {MAX_NAME_CHARS} characters."
            raise Error("invalid_arguments", rule)
        encoded = {**self.encoded, name: to_bytes(encode(value, SHARED))}
        if len(encoded) > MAX_NAMES or sum(map(len, encoded.values())) > MAX_BYTES:
            raise Error("too_large", f"bx.shared holds {MAX_NAMES:,} names, and 16 MB as JSON.")
        self.encoded = encoded
        self._mark_changed(name)

    def delete(self, name: str) -> None:
        del self.encoded[name]
        self._mark_changed(name)

    def take_changes(self) -> dict[str, str | None]:
        """Ends the cell. A name that it deleted maps to None."""
        self._looked_up.update(self._lent)
        changes = self.take_changes_so_far()
        self._lent.clear()
        return changes

    def take_changes_so_far(self) -> dict[str, str | None]:
        """A large value is compared only once per look-up, or a loop over it would crawl."""
        for name, (value, before) in list(self._lent.items()):
            is_due = name in self._looked_up or len(self.encoded[name]) <= SMALL_BYTES
            if is_due and (now := fingerprint(value)) != before:
                self._write_back(name, value)
                self._lent[name] = value, now
        changes = {
            k: self.encoded[k].decode() if k in self.encoded else None for k in self._changed
        }
        self._changed.clear()
        self._looked_up.clear()
        return changes

    def _mark_changed(self, name: str) -> None:
        self._changed[name] = None
        self._lent.pop(name, None)

    def _write_back(self, name: str, value: Any) -> None:
        try:
            self.write(name, value)
        except Exception as error:
            print(f"bx.shared[{name!r}] keeps its old value: {error}", file=sys.stderr)


def fingerprint(value: Any) -> str | None:
    try:
        return encode(value, SHARED)
    except Exception:
        return None


def decode(encoded: bytes) -> Any:
    decoder = Decoder()
    value = decoder.finish(decoder.decode(encoded))
    return with_frames(value) if b'"$table"' in encoded else value


def with_frames(value: Any) -> Any:
    match value:
        case {"$table": {"columns": list(names), "rows": list(rows)}}:
            records = [dict(zip(names, row, strict=False)) for row in rows]
            return to_frame(records, names) if names else pd.DataFrame()
        case dict():
            return {key: with_frames(item) for key, item in value.items()}
        case list():
            return [with_frames(item) for item in value]
    return value


class Shared(MutableMapping[str, Any]):
    """A dict of JSON values and tables. Assigning to it stores a copy."""

    __module__ = "bx"
    __slots__ = ()  # So that `bx.shared.rates = …`, JavaScript's spelling, fails and is not lost.

    def __getitem__(self, name: str) -> Any:
        return store.read(name)

    def __setitem__(self, name: str, value: Any) -> None:
        store.write(name, value)

    def __delitem__(self, name: str) -> None:
        store.delete(name)

    def __contains__(self, name: object) -> bool:
        return name in store.encoded

    def __iter__(self) -> Iterator[str]:
        # The worker's copy need not keep the order of assignment, and a replay must see the same.
        return iter(sorted(store.encoded))

    def __len__(self) -> int:
        return len(store.encoded)

    def setdefault(self, name: str, default: Any = None) -> Any:
        if name not in self:
            self[name] = default
        return self[name]

    def __reduce__(self) -> str:
        return "shared"

    def __repr__(self) -> str:
        return f"<bx.shared with the names {list(self)}>"


store = Store()
shared = Shared()
