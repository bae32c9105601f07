"""Writes the seccomp filter for bubblewrap to put on the JavaScript host, which never forks."""

import sys

from bx_kernel.syscall_filter import compile_program

if __name__ == "__main__":
    sys.stdout.buffer.write(compile_program(may_fork=False))
