"""Hard limits that back up the cgroup, or the worker's watchdog where there is none."""

import resource


def apply(data_bytes: int, tasks: int) -> None:
    lower(resource.RLIMIT_DATA, data_bytes)
    lower(resource.RLIMIT_NPROC, tasks)


def lower(limit: int, value: int) -> None:
    inherited = resource.getrlimit(limit)[1]
    if inherited != resource.RLIM_INFINITY:
        value = min(value, inherited)
    resource.setrlimit(limit, (value, value))
