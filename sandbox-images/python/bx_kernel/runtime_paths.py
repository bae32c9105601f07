"""Prints what a sandbox must see for this Python to run. Runs on the host, before any sandbox.

A private Python is mounted at a fixed place. That hides the host's folder names, and works even
when it was installed under /tmp, which each sandbox replaces with its own.
"""

import json
import os
import platform
import sys
import sysconfig
from pathlib import Path

SYSTEM_PREFIXES = ("/usr", "/usr/local")
# Raise this when older snapshots stop loading. They name the functions that rebuild their values.
SNAPSHOT_FORMAT = 1


def main() -> None:
    prefix = os.path.realpath(sys.base_prefix)
    is_system = prefix in SYSTEM_PREFIXES
    home = prefix if is_system else "/opt/python"
    executable = os.path.realpath(sys.executable)

    def inside(path: str) -> str:
        return home + path.removeprefix(prefix) if Path(path).is_relative_to(prefix) else path

    # A private Python keeps its shared libraries in lib/; a system's lib/ holds much else.
    library = os.path.dirname(os.path.realpath(os.__file__)) if is_system else f"{prefix}/lib"
    paths = {executable, library, *loaded_library_folders()}
    outermost = [p for p in paths if not any(Path(q) in Path(p).parents for q in paths)]
    mounts = [(path, inside(path)) for path in sorted(outermost)]

    runtime = {
        "engine": describe_engine(),
        "executable": inside(executable),
        "mounts": [*mounts, (sysconfig.get_path("platlib"), "/opt/site-packages")],
        "environment": {
            "PYTHONHOME": home,
            "PYTHONPATH": "/opt/bx:/opt/site-packages",
            "LD_LIBRARY_PATH": f"{home}/lib",
        },
    }
    print(json.dumps(runtime))


def describe_engine() -> str:
    """Names the versions that are installed, which BX_PYTHON may make differ from the pins."""
    pins = Path(__file__).parent.with_name("requirements.txt").read_text().splitlines()
    pinned = {pin.partition("==")[0].replace("-", "_") for pin in pins}
    installed = (p.stem.lower() for p in Path(sysconfig.get_path("platlib")).glob("*.dist-info"))
    libraries = sorted(library for library in installed if library.partition("-")[0] in pinned)
    python = f"python-{platform.python_version()}"
    return " ".join([f"snapshot-{SNAPSHOT_FORMAT}", python, *libraries])


def loaded_library_folders() -> set[str]:
    lines = Path("/proc/self/maps").read_text().splitlines()
    mapped = (Path(line.split(maxsplit=5)[-1]) for line in lines)
    return {str(path.parent) for path in mapped if path.is_absolute() and ".so" in path.name}


if __name__ == "__main__":
    main()
