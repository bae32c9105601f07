"""A session's kernel: takes cells from the worker, one JSON line each, and reports on them."""

import contextlib
import faulthandler
import json
import os
import select
import signal
import socket
import sys
from collections.abc import Callable
from typing import Any

from bx import _shared

from bx_kernel import crossing, delivery, entropy, inputs, replay, rlimits
from bx_kernel.interpreter import Interpreter
from bx_kernel.snapshots import snapshot
from bx_kernel.streams import OutputStreams

SOCKETS = "/run/bx"
SPARE_AFTER_SECONDS = 0.1


def serve(while_spare: Callable[[], None] | None = None) -> None:
    os.closerange(3, 1024)
    control = connect("control")
    streams = OutputStreams(connect("stdout"), connect("stderr"))
    state = connect("state")
    # Before it kills a cell that ran too long, the worker asks which line is running.
    faulthandler.register(signal.SIGUSR1, file=control, all_threads=True)
    if while_spare and not select.select([control], [], [], SPARE_AFTER_SECONDS)[0]:
        while_spare()
    # Every fork would otherwise continue the template's random sequence.
    entropy.seed_generators()

    sys.argv = [""]
    interpreter = Interpreter()
    kernel_pid = os.getpid()
    fresh = True
    channel = crossing.Channel(control, control.makefile("rb"), streams)
    for line in channel.lines:
        request = json.loads(line)
        if "rlimits" in request:
            rlimits.apply(**request["rlimits"])
            continue

        reap_children()
        if "code" in request:
            streams.attach()
            report = run_cell(interpreter, request, fresh, channel)
            fresh = False
        elif "snapshot" in request:
            with streams.silenced():
                report = snapshot.save(interpreter, state, **request["snapshot"])
        elif "inputs" in request:
            report = inputs.receive(state, request["inputs"])
            delivery.skip_present_files()
        else:
            with streams.silenced():
                report = snapshot.restore(interpreter, state, **request["restore"])
            delivery.skip_present_files()
            fresh = False
        if os.getpid() != kernel_pid:
            return  # The cell forked, and this is the child.
        if "marker" in request:
            streams.finish(request["marker"])
        control.sendall(json.dumps(report, allow_nan=False).encode() + b"\n")


def run_cell(
    interpreter: Interpreter, request: dict[str, Any], fresh: bool, channel: crossing.Channel
) -> dict[str, Any]:
    replay.start_cell(request["seed"], request["tape"])
    if fresh:
        entropy.seed_generators()
    if "shared" in request:
        _shared.store.replace(request["shared"])
    with crossing.during(request, channel) as code:
        report = interpreter.run(code, request["filename"])
    if changes := _shared.store.take_changes():
        report["shared"] = changes
    if clock := replay.stop_cell():
        report["clock"] = clock
    return report


def connect(name: str) -> socket.socket:
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(f"{SOCKETS}/{name}")
    return connection


def reap_children() -> None:
    """Processes that the last cell left were killed, but count against the cap until reaped."""
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
