"""DuckDB with one thread and no downloads, and with its time and chance from tape and seed."""

import ctypes
import functools
import itertools
import platform
import sys
from types import ModuleType
from typing import Any

from bx import _clock, _tape

from bx_kernel import entropy, file_locks
from bx_kernel.replay import native_imports

# With more threads, rows come in the order in which the threads finish.
SETTINGS = {"threads": 1, "autoinstall_known_extensions": False}
GETRANDOM = {"x86_64": 318, "aarch64": 278}.get(platform.machine())
READERS = ("DuckDBPyRelation", "RecordBatchReader")
OWN_OBJECTS = """
select table_name from duckdb_tables() union select view_name from duckdb_views() where not internal
union select sequence_name from duckdb_sequences() union select name from duckdb_variables()
union select function_name from duckdb_functions() where not internal
union select database_name from duckdb_databases() where not internal and database_name <> 'memory'
order by 1"""

Syscall = ctypes.CFUNCTYPE(ctypes.c_long, *[ctypes.c_long] * 7, use_errno=True)
_real_syscall = Syscall(("syscall", ctypes.CDLL(None)))
_duckdb: Any = None
_draws = itertools.count()
_is_asking = False
"""Whether our own queries run depends on the process's history, so they must leave no trace."""


def syscall(number: int, *arguments: int) -> int:
    if number != GETRANDOM or _is_asking or _tape.is_importing():
        return int(_real_syscall(number, *arguments))
    destination, size = arguments[:2]
    ctypes.memmove(destination, entropy.seed_for(f"duckdb {next(_draws)}", size), size)
    return size


def now_ns() -> int:
    return _tape.real_time_ns() if _is_asking else _clock.read_us() * 1000


CALLBACKS = {
    "syscall": Syscall(syscall),
    "fcntl": file_locks.CALLBACK,
    # std::chrono::system_clock::now
    "_ZNSt6chrono3_V212system_clock3nowEv": ctypes.CFUNCTYPE(ctypes.c_int64)(now_ns),
}


def adapt(duckdb: ModuleType) -> None:
    global _duckdb
    file_locks.grant_to_this_process()
    native_imports.redirect(str(sys.modules["_duckdb"].__file__), CALLBACKS)
    real_connect = duckdb.connect

    @functools.wraps(real_connect, assigned=("__name__", "__doc__"))
    def connect(database: Any = ":memory:", read_only: bool = False, config: Any = None) -> Any:
        if database == ":default:":
            return duckdb.default_connection()
        connection = real_connect(database, read_only, {**(config or {}), **SETTINGS})
        connection.sql("set enable_progress_bar = false")
        return connection

    def close(connection: Any = None) -> None:
        """DuckDB's own would leave the next default connection without our settings."""
        (connection or duckdb.default_connection()).close()
        if connection is None:
            duckdb.set_default_connection(connect())

    connect.__module__, connect.__qualname__ = "duckdb", "connect"
    vars(duckdb).update(connect=connect, close=close)
    duckdb.set_default_connection(connect())
    _duckdb = duckdb
    reseed()


def reseed() -> None:
    """At each cell, since the default connection may be new after a restore, or old."""
    global _draws
    _draws = itertools.count()
    if _duckdb:
        seed = int.from_bytes(entropy.seed_for("duckdb", 4)) / 2**32
        ask(f"select setseed({seed})")


def losses() -> dict[str, str]:
    """The default connection is no variable, so nothing else would say that it was left out."""
    rows = ask(OWN_OBJECTS) if _duckdb else []
    held = "a result, and any tables" if rows is None else ", ".join(name for (name,) in rows)
    return {"DuckDB's default connection": f"it held {held}"} if held else {}


def ask(query: str) -> list[Any] | None:
    """Not while the code may be reading a result, which another query would silently cut short."""
    global _is_asking
    if any(type(value).__name__ in READERS for value in [*vars(sys.modules["__main__"]).values()]):
        return None
    _is_asking = True
    try:
        is_idle = _duckdb.default_connection().description is None
        return list(_duckdb.sql(query).fetchall()) if is_idle else None
    except _duckdb.Error:
        return None
    finally:
        _is_asking = False
