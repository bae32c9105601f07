"""Puts every clock reading on the cell's tape, so that a replay sees the same times.

Every clock but the processor's counts from the epoch, which lets a `monotonic()` reading outlive
its machine.
"""

import datetime
import sys
import time
from collections.abc import Callable
from types import FrameType
from typing import Any

from bx import _tape
from bx._built_in_types import replace_attribute

# These read the clock only on their caller's behalf, as in `pd.to_datetime("today")`.
GO_BETWEENS = ("bx._clock", "pandas", "dateutil", "timeit", "xlsxwriter")


def read_us() -> int:
    """Microseconds since the epoch."""
    if tape := _tape.running:
        if is_asked_by_cell():
            return tape.own_clock.read_us()
        if not _tape.is_importing():
            return tape.library_clock.read_us()
    return _tape.real_time_ns() // 1000


def read_processor_us() -> int:
    if _tape.running and not _tape.is_importing():
        return _tape.running.processor_clock.read_us()
    return _tape.real_process_time_ns() // 1000


def is_asked_by_cell() -> bool:
    frame: FrameType | None = sys._getframe(1)
    while frame:
        module = str(frame.f_globals.get("__name__"))
        if not module.startswith(GO_BETWEENS):
            return module == "__main__"
        frame = frame.f_back
    return False


class TapedFunction:
    """Replaces a function of `time`. Like a built-in, it does not bind as a class's attribute."""

    def __init__(
        self,
        name: str,
        convert: Callable[..., Any],
        leading_arguments: int = 0,
        read: Callable[[], int] = read_us,
    ) -> None:
        self._real = getattr(time, name)
        self._read = read
        self._convert = convert
        self._leading_arguments = leading_arguments
        self.__name__, self.__module__, self.__doc__ = name, "time", self._real.__doc__

    def __call__(self, *arguments: Any) -> Any:
        # Any further argument is a moment to convert, and then no clock is read.
        leading = self._leading_arguments
        asks_now = len(arguments) == leading or (not leading and arguments == (None,))
        if asks_now:
            return self._convert(self._read(), *arguments[:leading])
        return self._real(*arguments)

    def __reduce__(self) -> str:
        return self.__name__

    def __repr__(self) -> str:
        return repr(self._real)


def now(cls: Any, tz: datetime.tzinfo | None = None) -> Any:
    seconds, microseconds = divmod(read_us(), 1_000_000)
    return cls.fromtimestamp(seconds, tz).replace(microsecond=microseconds)


def utcnow(cls: Any) -> Any:
    return now(cls, datetime.UTC).replace(tzinfo=None)


def today(cls: Any) -> Any:
    return cls.fromtimestamp(read_us() / 1e6)


def install() -> None:
    gmtime, localtime, ctime = time.gmtime, time.localtime, time.ctime
    strftime = time.strftime
    functions = [
        TapedFunction("gmtime", lambda us: gmtime(us // 10**6)),
        TapedFunction("localtime", lambda us: localtime(us // 10**6)),
        TapedFunction("ctime", lambda us: ctime(us // 10**6)),
        TapedFunction("asctime", lambda us: ctime(us // 10**6)),
        TapedFunction("strftime", lambda us, form: strftime(form, localtime(us // 10**6)), 1),
    ]
    clocks = dict.fromkeys(("time", "monotonic", "perf_counter"), read_us)
    clocks |= dict.fromkeys(("process_time", "thread_time"), read_processor_us)
    for name, read in clocks.items():
        functions.append(TapedFunction(name, lambda us: us / 1e6, read=read))
        functions.append(TapedFunction(f"{name}_ns", lambda us: us * 1000, read=read))
    for function in functions:
        setattr(time, function.__name__, function)

    replace_attribute(datetime.datetime, "now", classmethod(now))
    replace_attribute(datetime.datetime, "utcnow", classmethod(utcnow))
    replace_attribute(datetime.date, "today", classmethod(today))
