"""Process 1 of a gVisor sandbox: starts one kernel, and stops and resumes it for the worker.

The worker cannot see or signal the processes inside gVisor. It writes `pause`, `suspend`, `resume`
or `stack` here instead, and reads `paused` or `process_limit`. The kernel, in a PID namespace of
its own, cannot reach this process.
"""

import contextlib
import gc
import os
import select
import signal
import sys
import time
import traceback
from typing import NoReturn

from bx_kernel import confinement, libc, syscall_filter

CHECK_EVERY_SECONDS = 0.1
PAUSE_POLL_SECONDS = 0.002
NOBODY = 65534


class Sandbox:
    """Every process but this one, as /proc shows them."""

    def __init__(self, proc: int, kernel: int, max_tasks: int) -> None:
        self._proc = proc
        self._max_tasks = max_tasks
        self.kernel = kernel

    def pause(self) -> None:
        """Stops the kernel's threads and kills every other process. The worker has the deadline."""
        while True:
            os.kill(self.kernel, signal.SIGSTOP)
            was_stopped = self._is_stopped()
            others = [pid for pid in self._processes() if pid != self.kernel and self._runs(pid)]
            self._signal(others, signal.SIGKILL)
            if was_stopped and not others:
                return
            time.sleep(PAUSE_POLL_SECONDS)

    def suspend(self) -> None:
        """Stops every process, and ends none."""
        while moving := [p for p in self._processes() if set(self._states(p)) - set("TZX")]:
            self._signal(moving, signal.SIGSTOP)
            time.sleep(PAUSE_POLL_SECONDS)

    def resume(self) -> None:
        self._signal(self._processes(), signal.SIGCONT)

    def has_too_many_tasks(self) -> bool:
        return sum(len(self._list(f"{pid}/task")) for pid in self._processes()) > self._max_tasks

    def _signal(self, pids: list[int], number: int) -> None:
        for pid in pids:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, number)

    def _is_stopped(self) -> bool:
        return all(state == "T" for state in self._states(self.kernel))

    def _runs(self, pid: int) -> bool:
        return any(state not in "ZX" for state in self._states(pid))

    def _processes(self) -> list[int]:
        return [int(name) for name in self._list(".") if name.isdigit() and name != "1"]

    # A process can exit at any moment, so these two treat a failure as "gone".

    def _states(self, pid: int) -> list[str]:
        states = []
        for thread in self._list(f"{pid}/task"):
            with contextlib.suppress(OSError, IndexError):
                stat = os.open(f"{pid}/task/{thread}/stat", os.O_RDONLY, dir_fd=self._proc)
                with open(stat, "rb", buffering=0) as file:
                    states.append(chr(file.read().rpartition(b") ")[2][0]))
        return states

    def _list(self, folder: str) -> list[str]:
        with contextlib.suppress(OSError):
            descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY, dir_fd=self._proc)
            try:
                return os.listdir(descriptor)
            finally:
                os.close(descriptor)
        return []


def main() -> None:
    proc = os.open("/proc", os.O_RDONLY | os.O_DIRECTORY)
    signal.signal(signal.SIGCHLD, exit_with_kernel)
    libc.call("unshare", confinement.CLONE_NEWPID)
    kernel = os.fork()
    if kernel == 0:
        start_kernel()
    supervise(Sandbox(proc, kernel, max_tasks=int(sys.argv[1])))


def exit_with_kernel(*_signal: object) -> None:
    if os.waitpid(-1, os.WNOHANG)[0]:
        os._exit(0)


def supervise(sandbox: Sandbox) -> None:
    """Returns, which ends the sandbox, when the worker has gone or the limit is broken."""
    stops = {b"pause": sandbox.pause, b"suspend": sandbox.suspend}
    is_running = False
    while True:
        timeout = CHECK_EVERY_SECONDS if is_running else None
        has_commands = select.select([0], [], [], timeout)[0]
        commands = os.read(0, 4096).split() if has_commands else [b"check"]
        if not commands:
            return
        for command in commands:
            if command in (b"check", *stops) and sandbox.has_too_many_tasks():
                os.write(1, b"process_limit\n")
                return
            if command in stops:
                stops[command]()
                is_running = False
                os.write(1, b"paused\n")
            elif command == b"resume":
                sandbox.resume()
                is_running = True
            elif command == b"stack":
                os.kill(sandbox.kernel, signal.SIGUSR1)


def start_kernel() -> NoReturn:
    try:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        # Imported only here, so that the supervisor stays small.
        from bx_kernel import kernel, warm_up

        gc.disable()
        warm_up.load_libraries()
        gc.freeze()
        gc.enable()
        program = syscall_filter.compile_program(may_fork=True)
        restrict_mounts()
        confinement.drop_privileges()
        syscall_filter.install(program)
    except BaseException:
        traceback.print_exc()
        os._exit(1)

    try:
        kernel.serve()
    finally:
        os._exit(0)


def restrict_mounts() -> None:
    """The supervisor keeps its own way into /proc. gVisor's /dev cannot be made read-only."""
    for path in (b"/proc", b"/sys"):
        libc.call("mount", b"tmpfs", path, b"tmpfs", confinement.MS_RDONLY, None)
    os.chmod("/dev", 0o755)
    for name in (".", "net", "null", "zero", "full", "random", "urandom"):
        with contextlib.suppress(FileNotFoundError):
            os.chown(f"/dev/{name}", NOBODY, NOBODY)
    os.chdir("/tmp")


if __name__ == "__main__":
    main()
