"""Turns a fork of the template into a sandbox of its own. Runs before any user code."""

import ctypes
import os
import resource

from bx_kernel import libc

CLONE_NEWNS = 0x00020000
CLONE_NEWUTS = 0x04000000
CLONE_NEWIPC = 0x08000000
CLONE_NEWUSER = 0x10000000
CLONE_NEWPID = 0x20000000
CLONE_NEWNET = 0x40000000

MS_RDONLY = 0x1
MS_NOSUID = 0x2
MS_NODEV = 0x4
MS_NOEXEC = 0x8
MS_REMOUNT = 0x20
MS_BIND = 0x1000
MS_REC = 0x4000
MS_PRIVATE = 0x40000

PR_CAPBSET_DROP = 24
CAPABILITY_VERSION_3 = 0x20080522

SCRATCH_OPTIONS = b"size=64m,nr_inodes=16384,mode=0700"
DEVICES = (b"/dev/null", b"/dev/zero", b"/dev/urandom")
MAX_OPEN_FILES = 256


def enter_namespaces() -> None:
    uid, gid = os.getuid(), os.getgid()
    libc.call(
        "unshare",
        CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWIPC | CLONE_NEWNET | CLONE_NEWUTS,
    )
    write_setting("/proc/self/setgroups", "deny")
    write_setting("/proc/self/uid_map", f"{uid} {uid} 1")
    write_setting("/proc/self/gid_map", f"{gid} {gid} 1")
    # When the host runs short of memory, sandboxes go before the platform does.
    write_setting("/proc/self/oom_score_adj", "1000")


def restrict_mounts(name: str) -> None:
    """Leaves the read-only runtime, a private /tmp and this sandbox's own sockets."""
    libc.call("mount", None, b"/", None, MS_REC | MS_PRIVATE, None)
    libc.call("mount", f"/run/sandboxes/{name}".encode(), b"/run/bx", None, MS_BIND, None)
    libc.call("mount", b"tmpfs", b"/tmp", b"tmpfs", MS_NOSUID | MS_NODEV, SCRATCH_OPTIONS)
    # POSIX semaphores live in /dev/shm; sharing /tmp keeps them under the same 64 MB.
    libc.call("mount", b"/tmp", b"/dev/shm", None, MS_BIND, None)
    # These are the host's own device nodes, whose mode a sandbox started by root could change.
    for device in DEVICES:
        kept = os.statvfs(device).f_flag & (MS_NOSUID | MS_NOEXEC)
        libc.call("mount", None, device, None, MS_REMOUNT | MS_BIND | MS_RDONLY | kept, None)
    # Inherited mounts are locked against unmounting, so they are covered instead.
    for path in (b"/run/sandboxes", b"/proc"):
        flags = MS_RDONLY | MS_NOSUID | MS_NODEV | MS_NOEXEC
        libc.call("mount", b"tmpfs", path, b"tmpfs", flags, b"size=4k")
    os.chdir("/tmp")


def drop_privileges() -> None:
    os.setsid()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_NOFILE, (MAX_OPEN_FILES, MAX_OPEN_FILES))

    for capability in range(64):
        try:
            libc.call("prctl", PR_CAPBSET_DROP, capability, 0, 0, 0)
        except OSError:
            if capability == 0:
                raise
            break  # Past the last capability that this Linux knows.
    header = (ctypes.c_uint32 * 2)(CAPABILITY_VERSION_3, 0)
    libc.call("capset", header, (ctypes.c_uint32 * 6)())


def write_setting(path: str, value: str) -> None:
    descriptor = os.open(path, os.O_WRONLY)
    try:
        os.write(descriptor, value.encode())
    finally:
        os.close(descriptor)
