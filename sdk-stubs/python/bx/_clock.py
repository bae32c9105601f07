"""Puts the clock readings of user code on a tape, so that a replay sees the same times.

Every clock counts from the epoch, which lets a `monotonic()` reading outlive its machine.
"""

import ctypes
import datetime
import gc
import itertools
import sys
import threading
import time
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any

MAX_TAPE_CHARS = 255_000
# Past this length the clock's step doubles every so often, so that the tape never fills.
FINE_TAPE_CHARS = 64_000
CHARS_PER_DOUBLING = 8000

# These read the clock only on their caller's behalf, as in `pd.to_datetime("today")`.
GO_BETWEENS = ("bx._clock", "pandas", "dateutil", "timeit", "xlsxwriter")

_real_time_ns = time.time_ns


class Tape:
    """Runs of readings. A run starts on a millisecond, and each reading adds a microsecond.

    As text, a run is `milliseconds since the last run.readings`, in hexadecimal.
    """

    def __init__(self, text: str, latest_us: int) -> None:
        self.latest_us = latest_us
        self.was_read = False
        self._lock = threading.RLock()
        runs = [[int(part, 16) for part in run.split(".")] for run in text.split(",") if run]
        self._playback = self._expand(runs)
        self._readings = sum(count for _, count in runs)
        self._start_ms = sum(gap for gap, _ in runs)
        self._gap_ms, self._count = runs[-1] if runs else (0, 0)
        self._closed_runs = text[: text.rfind(",") + 1]

    @staticmethod
    def _expand(runs: list[list[int]]) -> Iterator[int]:
        starts = itertools.accumulate(gap * 1000 for gap, _ in runs)
        spans = [range(start, start + run[1]) for start, run in zip(starts, runs, strict=True)]
        return itertools.chain.from_iterable(spans)

    def read_us(self) -> int:
        with self._lock:
            self.was_read = True
            self.latest_us = next(self._playback, 0) or self._record()
            return self.latest_us

    def describe(self) -> dict[str, Any] | None:
        with self._lock:
            if not self._readings:
                return None
            return {"readings": self._readings, "tape": self._closed_runs + self._open_run()}

    def _record(self) -> int:
        now_ms = _real_time_ns() // 1_000_000
        earliest_ms = self.latest_us // 1000 + 1
        if not self._readings or (now_ms >= earliest_ms and self._may_step_to(now_ms)):
            self._start_run(max(now_ms, earliest_ms))
        self._readings += 1
        self._count += 1
        return self._start_ms * 1000 + self._count - 1

    def _may_step_to(self, now_ms: int) -> bool:
        length = len(self._closed_runs)
        step_ms = 1 << (max(0, length - FINE_TAPE_CHARS) // CHARS_PER_DOUBLING)
        return length < MAX_TAPE_CHARS and now_ms - self._start_ms >= step_ms

    def _start_run(self, start_ms: int) -> None:
        if self._count:
            self._closed_runs += f"{self._open_run()},"
        self._gap_ms, self._start_ms, self._count = start_ms - self._start_ms, start_ms, 0

    def _open_run(self) -> str:
        return f"{self._gap_ms:x}.{self._count:x}"


_tape: Tape | None = None
latest_us = 0
"""The last reading of earlier cells, which no later one may precede."""


def start(recorded: str) -> None:
    global _tape
    _tape = Tape(recorded, latest_us)


def current() -> dict[str, Any] | None:
    """Includes what has yet to be played back, so a replay never shortens a tape."""
    return _tape.describe() if _tape else None


def stop() -> dict[str, Any] | None:
    global _tape, latest_us
    tape, _tape = _tape, None
    if not (tape and tape.was_read):
        return None
    latest_us = tape.latest_us
    return tape.describe()


def read_for_user() -> int | None:
    """Microseconds since the epoch, or nothing if a library is asking for its own purposes."""
    tape = _tape
    frame: FrameType | None = sys._getframe(1)
    while tape and frame:
        module = str(frame.f_globals.get("__name__"))
        if module == "__main__":
            return tape.read_us()
        if not module.startswith(GO_BETWEENS):
            break
        frame = frame.f_back
    return None


class TapedFunction:
    """Replaces a function of `time`. Like a built-in, it does not bind as a class's attribute."""

    def __init__(self, name: str, convert: Callable[..., Any], leading_arguments: int = 0) -> None:
        self._real = getattr(time, name)
        self._convert = convert
        self._leading_arguments = leading_arguments
        self.__name__, self.__module__, self.__doc__ = name, "time", self._real.__doc__

    def __call__(self, *arguments: Any) -> Any:
        # Any further argument is a moment to convert, and then no clock is read.
        leading = self._leading_arguments
        asks_now = len(arguments) == leading or (not leading and arguments == (None,))
        if asks_now and (reading := read_for_user()):
            return self._convert(reading, *arguments[:leading])
        return self._real(*arguments)

    def __reduce__(self) -> str:
        return self.__name__

    def __repr__(self) -> str:
        return repr(self._real)


def now(cls: Any, tz: datetime.tzinfo | None = None) -> Any:
    seconds, microseconds = divmod(read_for_user() or _real_time_ns() // 1000, 1_000_000)
    return cls.fromtimestamp(seconds, tz).replace(microsecond=microseconds)


def utcnow(cls: Any) -> Any:
    return now(cls, datetime.UTC).replace(tzinfo=None)


def today(cls: Any) -> Any:
    return cls.fromtimestamp((read_for_user() or _real_time_ns() // 1000) / 1e6)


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
    for name in ("time", "monotonic", "perf_counter"):
        functions.append(TapedFunction(name, lambda us: us / 1e6))
        functions.append(TapedFunction(f"{name}_ns", lambda us: us * 1000))
    for function in functions:
        setattr(time, function.__name__, function)

    replace_class_method(datetime.datetime, now)
    replace_class_method(datetime.datetime, utcnow)
    replace_class_method(datetime.date, today)


def replace_class_method(cls: type, method: Callable[..., Any]) -> None:
    """Built-in types refuse `setattr`, and a subclass would fail checks of a value's type."""
    (attributes,) = gc.get_referents(vars(cls))
    attributes[method.__name__] = classmethod(method)
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(cls))
