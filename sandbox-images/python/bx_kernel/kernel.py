"""A session's kernel: takes cells from the worker, one JSON line each, and reports on them."""

import contextlib
import faulthandler
import json
import os
import random
import signal
import socket
import sys

from bx_kernel import rlimits
from bx_kernel.interpreter import Interpreter
from bx_kernel.streams import OutputStreams

SOCKETS = "/run/bx"


def serve() -> None:
    os.closerange(3, 1024)
    control = connect("control")
    streams = OutputStreams(connect("stdout"), connect("stderr"))
    # Before it kills a cell that ran too long, the worker asks which line is running.
    faulthandler.register(signal.SIGUSR1, file=control, all_threads=True)
    reseed()

    interpreter = Interpreter()
    kernel_pid = os.getpid()
    for line in control.makefile("rb"):
        request = json.loads(line)
        if "rlimits" in request:
            rlimits.apply(**request["rlimits"])
            continue

        reap_children()
        streams.attach()
        report = interpreter.run(request["code"], request["filename"])
        if os.getpid() != kernel_pid:
            return  # The cell forked, and this is the child.
        streams.finish(request["marker"])
        control.sendall(json.dumps(report, allow_nan=False).encode() + b"\n")


def connect(name: str) -> socket.socket:
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(f"{SOCKETS}/{name}")
    return connection


def reseed() -> None:
    """Every fork would otherwise continue the template's random sequence."""
    random.seed()
    sys.modules["numpy.random"].seed()


def reap_children() -> None:
    """Processes that the last cell left were killed, but count against the cap until reaped."""
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
