"""Makes ordinary code take the same path when it is run again with the same seed and tape."""

from typing import Any

from bx import _clock, _tape

from bx_kernel import entropy
from bx_kernel.after_import import after_import
from bx_kernel.replay import (
    duckdb_setup,
    file_times,
    hashes,
    numpy_now,
    polars_order,
    sqlite,
    threads,
)


def install() -> None:
    """Comes after the common libraries are imported, whose own locks and classes stay native."""
    entropy.install()
    _clock.install()
    numpy_now.install()
    file_times.install()
    hashes.install()
    threads.install()
    after_import("polars", polars_order.adapt)
    after_import("duckdb", duckdb_setup.adapt)
    after_import("sqlite3", sqlite.adapt)


def start_cell(seed: str, tape: str) -> None:
    entropy.start(seed)
    _tape.start(tape)
    hashes.restart_count()
    polars_order.reseed()
    sqlite.reseed()
    duckdb_setup.reseed()
    threads.take_first_turn()


def stop_cell() -> dict[str, Any] | None:
    """Returns the tape, if anything is on it."""
    entropy.stop()
    return _tape.stop()
