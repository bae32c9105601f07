"""The seccomp filter: an allow-list, compiled once by libseccomp and installed in each fork.

A refused call returns an error instead of killing, because libraries probe for optional features.
"""

import ctypes
import errno
import fcntl
import os
import socket
import sys
import termios
from pathlib import Path

from bx_kernel import libc

ALLOW = 0x7FFF0000
RETURN_ERRNO = 0x00050000
EQUAL = 4
MASKED_EQUAL = 7

PR_SET_SECCOMP = 22
PR_SET_NO_NEW_PRIVS = 38
SECCOMP_MODE_FILTER = 2
INSTRUCTION_BYTES = 8

NAMESPACE_FLAGS = 0x7E020000
CLONE_THREAD = 0x00010000
PR_SET_NAME, PR_GET_NAME = 15, 16

# Syscall: (position of an argument, the values it may have).
CONDITIONAL: dict[str, tuple[int, tuple[int, ...]]] = {
    "socket": (0, (socket.AF_UNIX,)),
    "socketpair": (0, (socket.AF_UNIX,)),
    "prctl": (0, (PR_SET_NAME, PR_GET_NAME)),
    "ioctl": (1, (termios.TCGETS, termios.FIONREAD, termios.FIONBIO, termios.FIOCLEX)),
    # Without F_SETSIG (and timer_create), stopped code cannot arrange to be sent SIGCONT.
    "fcntl": (
        1,
        (
            fcntl.F_DUPFD,
            fcntl.F_DUPFD_CLOEXEC,
            fcntl.F_GETFD,
            fcntl.F_SETFD,
            fcntl.F_GETFL,
            fcntl.F_SETFL,
        ),
    ),
}

# The C library falls back from these only if they seem absent.
ABSENT = ("clone3", "openat2", "faccessat2", "fchmodat2", "close_range", "pidfd_open")
# `shutil.copy2` and `copytree` go on without these only if the file system seems to lack them.
UNSUPPORTED = ("listxattr", "llistxattr", "flistxattr")


class Comparison(ctypes.Structure):
    _fields_ = (
        ("position", ctypes.c_uint),
        ("operator", ctypes.c_int),
        ("first", ctypes.c_uint64),
        ("second", ctypes.c_uint64),
    )


class Program(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


def compile_program(may_fork: bool) -> bytes:
    seccomp = load_libseccomp()
    seccomp.seccomp_init.restype = ctypes.c_void_p
    context = ctypes.c_void_p(seccomp.seccomp_init(RETURN_ERRNO | errno.EPERM))

    def add(action: int, name: str, *comparisons: Comparison) -> None:
        number = seccomp.seccomp_syscall_resolve_name(name.encode())
        if number < 0:
            return  # This architecture has no such call.
        array = (Comparison * len(comparisons))(*comparisons)
        if seccomp.seccomp_rule_add_array(context, action, number, len(array), array) != 0:
            raise RuntimeError(f"libseccomp refused the rule for {name}")

    for name in allowed_syscalls():
        add(ALLOW, name)
    for name, (position, values) in CONDITIONAL.items():
        for value in values:
            add(ALLOW, name, Comparison(position, EQUAL, value, 0))
    clone_flags = NAMESPACE_FLAGS | CLONE_THREAD
    forking = ALLOW if may_fork else RETURN_ERRNO | errno.EAGAIN
    add(ALLOW, "clone", Comparison(0, MASKED_EQUAL, clone_flags, CLONE_THREAD))
    add(forking, "clone", Comparison(0, MASKED_EQUAL, clone_flags, 0))
    add(forking, "fork")
    add(forking, "vfork")
    for name in ABSENT:
        add(RETURN_ERRNO | errno.ENOSYS, name)
    for name in UNSUPPORTED:
        add(RETURN_ERRNO | errno.ENOTSUP, name)

    reader, writer = os.pipe()
    with open(reader, "rb") as exported:
        status = seccomp.seccomp_export_bpf(context, writer)
        os.close(writer)
        if status != 0:
            raise RuntimeError("libseccomp could not compile the syscall filter")
        return exported.read()


def install(program: bytes) -> None:
    libc.call("prctl", PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    described = Program(len(program) // INSTRUCTION_BYTES, program)
    libc.call("prctl", PR_SET_SECCOMP, SECCOMP_MODE_FILTER, ctypes.byref(described), 0, 0)


def allowed_syscalls() -> list[str]:
    lines = Path(__file__).with_name("allowed_syscalls.txt").read_text().splitlines()
    return [name for line in lines for name in line.partition("#")[0].split()]


def load_libseccomp() -> ctypes.CDLL:
    bundled = Path(sys.base_prefix, "lib", "libseccomp.so.2")
    return ctypes.CDLL(str(bundled) if bundled.exists() else "libseccomp.so.2")
