"""Runs a function of the session's that JavaScript has called."""

import contextlib
import inspect
import sys
from collections.abc import Callable, Iterator
from typing import Any

import bx
from bx._changes import ChangeSet
from bx._crossing_values import pack, unpack
from bx._variables import is_users, listed

from bx_kernel.failures import format_traceback, summarise, user_locations


def answer(name: str, arguments: str, collects: bool) -> dict[str, Any]:
    writes: list[str] = []
    try:
        with collecting(writes) if collects else contextlib.nullcontext():
            outcome: dict[str, Any] = {"value": pack(invoke(find(name), unpack(arguments)))}
    except BaseException as error:
        outcome = {"error": describe(error)}
    return {**outcome, "writes": writes}


@contextlib.contextmanager
def collecting(writes: list[str]) -> Iterator[None]:
    """The caller has a change set open, and these writes belong in it."""
    outer, own = ChangeSet.current, ChangeSet("")
    ChangeSet.current = own
    try:
        yield
    finally:
        ChangeSet.current = outer
        writes += own.writes


def find(name: str) -> Any:
    variables = vars(sys.modules["__main__"])
    if callable(variables.get(name)):
        return variables[name]
    names = sorted(k for k, value in variables.items() if callable(value) and is_users(k, value))
    alike = [other for other in names if spelling(other) == spelling(name)]
    if len(alike) == 1:
        return variables[alike[0]]
    known = f"It has: {listed(names)}." if names else "Define it in a Python cell first."
    raise bx.Error("not_found", f"Python has no function {name[:100]}. {known}")


def spelling(name: str) -> str:
    """The same for `formatRow` and `format_row`."""
    return name.replace("_", "").lower()


def invoke(function: Callable[..., Any], arguments: list[Any]) -> Any:
    options = arguments.pop() if ends_with_keywords(function, arguments) else {}
    result = function(*arguments, **options)
    if not inspect.iscoroutine(result):
        return result
    import asyncio
    from concurrent.futures import ThreadPoolExecutor

    # The thread that called JavaScript may be inside an event loop, and loops do not nest.
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, result).result()


def ends_with_keywords(function: Callable[..., Any], arguments: list[Any]) -> bool:
    """JavaScript has no keywords, so a last object stands for them if it fits in no other way."""
    if not (arguments and isinstance(arguments[-1], dict)):
        return False
    return not fits(function, arguments, {}) and fits(function, arguments[:-1], arguments[-1])


def fits(function: Callable[..., Any], arguments: list[Any], options: dict[str, Any]) -> bool:
    try:
        inspect.signature(function).bind(*arguments, **options)
    except (TypeError, ValueError):
        return False
    return True


def describe(error: BaseException) -> dict[str, str]:
    locations = user_locations(error)
    trace = f"\n{format_traceback(locations, '').rstrip()}" if locations else ""
    if not isinstance(error, bx.Error):
        code = "out_of_memory" if isinstance(error, MemoryError) else "runtime_error"
        return {"code": code, "message": summarise(error) + trace}
    described = {"code": str(error.code), "message": f"{error}{trace}"}
    with contextlib.suppress(Exception):
        described["facts"] = pack([error.status, error.details])
    return described
