"""Makes the threads that code starts take turns, and give theirs up wherever they would wait."""

import concurrent.futures.thread
import functools
import itertools
import queue
import selectors
import threading
import time
from collections.abc import Callable
from typing import Any

from bx import _tape
from bx._turns import turns

from bx_kernel.replay import turn_keepers
from bx_kernel.replay.locks import Lock, SimpleQueue

Thread = threading.Thread

_real_sleep = time.sleep
_real_start, _real_join, _real_is_alive = Thread.start, Thread.join, Thread.is_alive
_real_bootstrap = vars(Thread)["_bootstrap_inner"]


def install() -> None:
    vars(threading).update(Lock=Lock, _allocate_lock=Lock, RLock=vars(threading)["_PyRLock"])
    vars(queue)["SimpleQueue"] = SimpleQueue
    # An executor holds this one while it waits for a thread to start.
    vars(concurrent.futures.thread)["_global_shutdown_lock"] = Lock()
    # These took the clock before it was taped, and decide by it whether to wait any longer.
    vars(threading)["_time"] = vars(queue)["time"] = time.monotonic
    # Like a built-in, a static method does not bind as a class's attribute.
    vars(time)["sleep"] = staticmethod(sleep)
    for method in (start, join, is_alive, _bootstrap_inner):
        setattr(Thread, method.__name__, method)
    for selector in (selectors.SelectSelector, selectors.PollSelector, selectors.EpollSelector):
        selector.select = without_turn(selector.select)  # type: ignore[method-assign]


def take_first_turn() -> None:
    if not turns.is_mine:
        turns.begin(turns.add())
    # Threads are named by these counts, which no snapshot holds.
    vars(threading)["_counter"] = itertools.count(1).__next__
    concurrent.futures.ThreadPoolExecutor._counter = itertools.count().__next__  # type: ignore[attr-defined]


def start(thread: Thread) -> None:
    if not turns.is_mine or thread.ident is not None or _tape.is_importing():
        return _real_start(thread)
    player = turns.add()
    vars(thread).update(
        _player=player, _ended=threading.Event(), _starter=threading.current_thread()
    )
    try:
        turn_keepers.watch()
        _real_start(thread)
    except RuntimeError:
        turns.remove(player)
        raise


def _bootstrap_inner(thread: Thread) -> None:
    if not (player := vars(thread).get("_player")):
        _real_bootstrap(thread)
        return
    turns.begin(player)
    try:
        _real_bootstrap(thread)
    finally:
        vars(thread)["_ended"].set()
        turns.remove(player)


def join(thread: Thread, timeout: float | None = None) -> None:
    ended = vars(thread).get("_ended")
    if not ended or not _real_is_alive(thread) or thread is threading.current_thread():
        _real_join(thread, timeout)
    elif ended.wait(timeout):
        with turns.kept():
            _real_join(thread)


def is_alive(thread: Thread) -> bool:
    """The system ends a thread some time after its last turn."""
    ended = vars(thread).get("_ended")
    return _real_is_alive(thread) and not (ended and ended.is_set())


def sleep(seconds: float, /) -> None:
    if turns.is_mine and turns.are_shared and seconds >= 0:
        turns.sleep(float(seconds))
    else:
        _real_sleep(seconds)


def without_turn(select: Callable[..., Any]) -> Callable[..., Any]:
    """This is where asyncio waits."""

    @functools.wraps(select)
    def wait(selector: Any, timeout: float | None = None) -> Any:
        if not (turns.is_mine and turns.are_shared):
            return select(selector, timeout)
        with turns.outside():
            select(selector, timeout)
        # What is ready once the turn is back is the same in a replay. What was ready before is not.
        return select(selector, 0)

    return wait
