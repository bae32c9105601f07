"""The tracks of a tape. Each plays back what it was given, and then goes on recording.

As text, a track is a list of runs, `value.count`, in hexadecimal.
"""

import itertools
from _thread import RLock
from collections.abc import Callable, Iterator

DOUBLINGS = 24


class Track:
    def __init__(self, text: str) -> None:
        self._runs = [parse_run(run) for run in text.split(",") if run]
        self.entries = sum(count for _, count in self._runs)
        self._value, self._count = self._runs[-1] if self._runs else (0, 0)
        self._closed_runs = text[: text.rfind(",") + 1]

    @property
    def text(self) -> str:
        """Includes what has yet to be played back, so a replay never shortens a track."""
        if not self._count:
            return ""
        return f"{self._closed_runs}{self._value:x}.{self._count:x}"

    def _start_run(self, value: int) -> None:
        if self._count:
            self._closed_runs = f"{self.text},"
        self._value, self._count = value, 0

    def _extend_run(self) -> None:
        self._count += 1
        self.entries += 1


def parse_run(text: str) -> tuple[int, int]:
    value, count = text.split(".")
    return int(value, 16), int(count, 16)


class NumberTrack(Track):
    """Any whole numbers. Once it is full it records no more, and a replay may then diverge."""

    def __init__(self, text: str, max_chars: int) -> None:
        super().__init__(text)
        self._max_chars = max_chars
        self._playback = itertools.chain.from_iterable(itertools.repeat(*run) for run in self._runs)
        self.upcoming: int | None = next(self._playback, None)

    def take(self, live: int) -> int:
        """The recorded number, or else the live one."""
        if (recorded := self.upcoming) is not None:
            self.upcoming = next(self._playback, None)
            return recorded
        if len(self._closed_runs) < self._max_chars:
            if live != self._value:
                self._start_run(live)
            self._extend_run()
        return live


class ClockTrack(Track):
    """A run starts so many milliseconds after the last, and each reading adds a microsecond.

    Past `fine_chars` the clock's step doubles every so often, so that the track never fills.
    """

    def __init__(
        self, text: str, read_ns: Callable[[], int], latest_us: int, fine_chars: int
    ) -> None:
        super().__init__(text)
        self.latest_us = latest_us
        self._read_ns = read_ns
        self._fine_chars = fine_chars
        self._lock = RLock()
        self._playback = self._expand()
        self._start_ms = sum(gap for gap, _ in self._runs)

    def read_us(self) -> int:
        with self._lock:
            self.latest_us = next(self._playback, 0) or self._record()
            return self.latest_us

    def _expand(self) -> Iterator[int]:
        starts = itertools.accumulate(gap * 1000 for gap, _ in self._runs)
        for start, (_, count) in zip(starts, self._runs, strict=True):
            yield from range(start, start + count)

    def _record(self) -> int:
        now_ms = self._read_ns() // 1_000_000
        earliest_ms = self.latest_us // 1000 + 1
        if not self.entries or (now_ms >= earliest_ms and self._may_step_to(now_ms)):
            start_ms = max(now_ms, earliest_ms)
            self._start_run(start_ms - self._start_ms)
            self._start_ms = start_ms
        self._extend_run()
        return self._start_ms * 1000 + self._count - 1

    def _may_step_to(self, now_ms: int) -> bool:
        doublings = max(0, len(self._closed_runs) - self._fine_chars) * 8 // self._fine_chars
        return doublings < DOUBLINGS and now_ms - self._start_ms >= 1 << doublings
