"""Takes the turn from a thread that would otherwise keep it for ever."""

import dis
import sys
import time
from _thread import allocate_lock, start_new_thread
from types import CodeType
from typing import Any

from bx import _tape
from bx._turns import turns

from bx_kernel.failures import CELL_PREFIX

LAPS_PER_TURN = 200
LOOK_EVERY_SECONDS = 0.1
IDLE_LOOKS = 5
IDLE_PROCESSOR_NS = 2_000_000
MONITORING_TOOL = 3

# Python 3.11 has none, and there a loop that waits for another thread has to sleep.
_monitoring: Any = getattr(sys, "monitoring", None)
_real_sleep = time.sleep
_watching = allocate_lock()
_laps = 0
_turn_of_laps = 0


def watch() -> None:
    """Call when a thread is about to start. It costs nothing once that thread has ended."""
    global _laps
    _laps = 0
    if _monitoring:
        if not _monitoring.get_tool(MONITORING_TOOL):
            _monitoring.use_tool_id(MONITORING_TOOL, "bx")
            _monitoring.register_callback(MONITORING_TOOL, _monitoring.events.JUMP, count_lap)
        _monitoring.set_events(MONITORING_TOOL, _monitoring.events.JUMP)
    if _watching.acquire(False):
        start_new_thread(free_blocked_threads, ())


def count_lap(code: CodeType, source: int, target: int) -> Any:
    """A `while` loop may be waiting for another thread, so it gives way after so many laps."""
    global _laps, _turn_of_laps
    is_cell_loop = target <= source and code.co_filename.startswith(CELL_PREFIX)
    if not is_cell_loop or code.co_code[target] == dis.opmap["FOR_ITER"]:
        return _monitoring.DISABLE
    if not turns.are_shared:
        _monitoring.set_events(MONITORING_TOOL, 0)
    elif turns.is_mine:
        _laps = _laps + 1 if _turn_of_laps == turns.taken else 1
        _turn_of_laps = turns.taken
        if _laps >= LAPS_PER_TURN:
            turns.sleep(0)
    return None


def free_blocked_threads() -> None:
    """One that blocks where turns do not reach, as on a pipe, runs without them from then on."""
    idle_looks = 0
    while True:
        turn, used_ns = turns.taken, _tape.real_process_time_ns()
        _real_sleep(LOOK_EVERY_SECONDS)
        is_idle = _tape.real_process_time_ns() - used_ns < IDLE_PROCESSOR_NS
        is_blocked = is_idle and _tape.running and turns.taken == turn and turns.are_wanted
        idle_looks = idle_looks + 1 if is_blocked else 0
        if idle_looks >= IDLE_LOOKS:
            turns.remove_holder()
        if not turns.are_shared:
            _watching.release()
            # A thread may have started since, and found this one still watching.
            if not (turns.are_shared and _watching.acquire(False)):
                return
