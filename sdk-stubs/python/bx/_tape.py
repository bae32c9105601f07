"""What a cell learns that its code, seed and journal do not decide. A replay plays it back."""

import hashlib
import re
import sys
import time
from types import FrameType
from typing import Any

from bx._tracks import ClockTrack, NumberTrack

FORMAT = "2"
TRACKS = 5
ADDRESS = re.compile(rb" at 0x[\da-f]+", re.IGNORECASE)

real_time_ns = time.time_ns
real_process_time_ns = time.process_time_ns


class Tape:
    """As text, the format and then each track, between bars. Format 1 is the first track alone."""

    def __init__(self, text: str, previous: "Tape | None" = None) -> None:
        tracks = text.split("|")[1:] if text.startswith(f"{FORMAT}|") else [text]
        own, libraries, processor, file_times, switches = tracks + [""] * (TRACKS - len(tracks))
        latest = [clock.latest_us for clock in previous.clocks] if previous else [0, 0, 0]
        self._processor_lead_ns: int = previous._processor_lead_ns if previous else 0

        self.own_clock = ClockTrack(own, real_time_ns, latest[0], fine_chars=64_000)
        # Apart, so that a library which asks more often after an upgrade moves no other reading.
        self.library_clock = ClockTrack(libraries, real_time_ns, latest[1], fine_chars=24_000)
        self.processor_clock: ClockTrack = ClockTrack(
            processor, self._processor_ns, latest[2], fine_chars=8000
        )
        self.clocks: list[ClockTrack] = [self.own_clock, self.library_clock, self.processor_clock]
        self.file_times = NumberTrack(file_times, max_chars=32_000)
        self.switches = NumberTrack(switches, max_chars=80_000)
        self._printed: hashlib._Hash | None = None
        self.beside: dict[str, Any] | None = None
        """JavaScript's tape and output so far, if it has a part in the cell."""

    def describe(self) -> dict[str, Any] | None:
        tracks = (*self.clocks, self.file_times, self.switches)
        if not (readings := sum(track.entries for track in tracks)):
            return None
        return {"readings": readings, "tape": "|".join([FORMAT, *(t.text for t in tracks)])}

    def note_printed(self, output: bytes) -> None:
        self._printed = self._printed or hashlib.sha256()
        self._printed.update(ADDRESS.sub(b"", output))

    def checkpoint(self) -> dict[str, Any] | None:
        """Goes with each call. The cell may never finish, and must be replayable up to there."""
        clock, printed = self.describe(), self.printed
        if not (printed or self.beside):
            return clock
        clock = clock or {"readings": 0, "tape": ""}
        if beside := self.beside:
            clock["readings"] += beside["readings"]
            clock["tape"] = beside["prefix"] + clock["tape"]
            if "printed" in beside:
                printed = hashlib.sha256(f"{printed} {beside['printed']}".encode()).hexdigest()[:32]
        return {**clock, "printed": printed} if printed else clock

    @property
    def printed(self) -> str | None:
        return self._printed.hexdigest()[:32] if self._printed else None

    def _processor_ns(self) -> int:
        """The recorded process may have used more time, and this one's clock must not stall."""
        used_ns = real_process_time_ns()
        behind_ns = self.processor_clock.latest_us * 1000 - used_ns
        self._processor_lead_ns = max(self._processor_lead_ns, behind_ns)
        return used_ns + self._processor_lead_ns


running: Tape | None = None
"""The tape of the cell that is running, if one is."""
last = Tape("")
"""No reading may precede those of earlier cells."""


def start(recorded: str) -> None:
    global running, last
    running = last = Tape(recorded, last)


def stop() -> dict[str, Any] | None:
    global running
    running = None
    return last.describe()


def is_importing() -> bool:
    """Whether an import runs depends on the process's history, so it must leave no trace."""
    frame: FrameType | None = sys._getframe(1)
    while frame and frame.f_globals.get("__name__") != "__main__":
        if frame.f_code.co_filename.startswith("<frozen importlib"):
            return True
        frame = frame.f_back
    return False
