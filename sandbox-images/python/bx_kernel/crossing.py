"""Python's end of calls between the languages. Only one language runs at a time.

libs/sandbox/src/crossing has the protocol.
"""

import contextlib
import json
import os
import socket
import threading
from collections.abc import Iterator
from typing import Any, NamedTuple

import bx
from bx import _javascript, _shared, _tape
from bx._turns import turns

from bx_kernel import callee
from bx_kernel.streams import OutputStreams

SERVE = "__import__('bx_kernel.crossing').crossing.current.serve()"
"""Python's part in a JavaScript cell, which is a cell like any other."""

Turn = dict[str, Any]


class Channel(NamedTuple):
    """The kernel's connections to the worker."""

    control: socket.socket
    lines: Iterator[bytes]
    streams: OutputStreams


class Crossing:
    """Lasts for one cell. Calls nest, so the innermost must be the first to be answered."""

    def __init__(self, channel: Channel, marker: str, serves: bool) -> None:
        self._channel, self._marker = channel, marker
        self._pid = os.getpid()
        self._lock = threading.Lock()
        self._changed = threading.Condition(self._lock)
        self._callers: list[threading.Thread] = []
        self._has_begun = not serves
        self._is_over = False

    def call(self, call: dict[str, Any]) -> Any:
        if os.getpid() != self._pid:
            raise bx.Error("invalid_arguments", "A child process cannot call JavaScript.")
        with self._lock:
            self._changed.wait_for(self._may_call)
            if self._is_over:
                raise bx.Error("cell_ended", "The cell ended during the call.")
            return self._converse({"call": call})["answer"]

    def serve(self) -> None:
        with self._lock:
            self._has_begun = True
            self._converse({})
            self._is_over = True

    def close(self) -> None:
        """A background thread's call is seen through, since JavaScript is in the middle of it."""
        if os.getpid() == self._pid:
            with self._lock:
                self._changed.wait_for(lambda: not self._callers)
                self._is_over = True

    def _may_call(self) -> bool:
        return works_for(self._callers[-1]) if self._callers else self._has_begun

    def _converse(self, turn: Turn) -> Turn:
        """Answers JavaScript's calls until it sends something else."""
        self._callers.append(threading.current_thread())
        depth = len(self._callers)
        try:
            while "call" in (turn := self._hand_over(turn)):
                self._lock.release()
                try:
                    turn = {"answer": callee.answer(**turn["call"])}
                finally:
                    self._lock.acquire()
                self._changed.wait_for(lambda: len(self._callers) == depth)
            return turn
        finally:
            self._callers.pop()
            self._changed.notify_all()

    def _hand_over(self, turn: Turn) -> Turn:
        if os.getpid() != self._pid:
            os._exit(0)  # The function forked, and this is the child.
        control, lines, streams = self._channel
        with turns.kept():
            shared = _shared.store.take_changes_so_far()
            streams.finish(self._marker)
            progress = {
                "shared": shared,
                "clock": _tape.last.describe(),
                "printed": _tape.last.printed,
            }
            turn = {**turn, **{name: part for name, part in progress.items() if part}}
            control.sendall(json.dumps({"turn": turn}).encode() + b"\n")
            reply: Turn = json.loads(next(lines))["turn"]
        _shared.store.apply(reply.get("shared", {}))
        _tape.last.beside = reply.get("beside", _tape.last.beside)
        return reply


def works_for(caller: threading.Thread) -> bool:
    """Other threads wait for a call's end, but the function that it led to may need its own."""
    thread = threading.current_thread()
    while thread is not caller and (starter := vars(thread).get("_starter")):
        thread = starter
    return thread is caller or thread is not threading.main_thread()


current: Crossing | None = None


@contextlib.contextmanager
def during(request: dict[str, Any], channel: Channel) -> Iterator[str]:
    """Yields the cell's code."""
    global current
    serves = request.get("serves", False)
    current = Crossing(channel, request["marker"], serves)
    _javascript.send = current.call
    _tape.last.beside = request.get("beside")
    yield SERVE if serves else request["code"]
    current.close()
