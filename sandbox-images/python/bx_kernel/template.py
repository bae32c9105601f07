"""A tenant's template: imports the common libraries once, then forks a sandbox per request.

It is process 1 of a bubblewrap sandbox, and never sees user code or data. Each line on standard
input names a sandbox to start.
"""

import gc
import itertools
import os
import signal
import sys
import traceback
from typing import NoReturn

from bx_kernel import confinement, kernel, syscall_filter, warm_up


def main() -> None:
    warm_up.load_libraries()
    program = syscall_filter.compile_program(may_fork="--no-fork" not in sys.argv)
    # Collections would write to every object's header and so unshare the forks' memory.
    gc.collect()
    gc.freeze()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    os.write(1, b"ready\n")

    processors = itertools.cycle(os.sched_getaffinity(0))
    for line, processor in zip(sys.stdin.buffer, processors, strict=False):
        if os.fork() == 0:
            # Without a cgroup to ration CPU time, a sandbox is held to one processor.
            if "--pin" in sys.argv:
                os.sched_setaffinity(0, {processor})
            start_sandbox(line.decode().strip(), program)


def start_sandbox(name: str, program: bytes) -> NoReturn:
    """Reports `started NAME PID` or `failed NAME`; the process never returns to the template."""
    try:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        confinement.enter_namespaces()
        # Only a child enters the new PID namespace. As its process 1, the kernel takes all its
        # descendants with it when it is killed.
        if pid := os.fork():
            os.write(1, f"started {name} {pid}\n".encode())
            os._exit(0)
        confinement.restrict_mounts(name)
        confinement.drop_privileges()
        syscall_filter.install(program)
    except BaseException:
        traceback.print_exc()
        os.write(1, f"failed {name}\n".encode())
        os._exit(1)

    try:
        kernel.serve(while_spare=warm_up.touch_common_pages)
    finally:
        os._exit(0)


if __name__ == "__main__":
    main()
