"""Becomes another program, under a kernel's rlimits and syscall filter, in either driver's sandbox.

It starts the JavaScript host and the scanners, none of which ever forks.
"""

import json
import os
import resource
import sys

from bx_kernel import rlimits, syscall_filter

# A host serves all of a tenant's sessions: each has four sockets, and a thread while a cell runs.
MAX_OPEN_FILES = 32_768
MAX_TASKS = 4096


def main() -> None:
    environment, command = json.loads(sys.argv[1]), sys.argv[2:]
    rlimits.lower(resource.RLIMIT_CORE, 0)
    rlimits.lower(resource.RLIMIT_NOFILE, MAX_OPEN_FILES)
    rlimits.lower(resource.RLIMIT_NPROC, MAX_TASKS)
    syscall_filter.install(syscall_filter.compile_program(may_fork=False))
    os.execve(command[0], command, environment)


if __name__ == "__main__":
    main()
