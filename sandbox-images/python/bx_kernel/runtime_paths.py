"""Prints what a sandbox must see for this Python to run. Runs on the host, before any sandbox.

A private Python is mounted at a fixed place. That hides the host's folder names, and works even
when it was installed under /tmp, which each sandbox replaces with its own.
"""

import json
import os
import sys
import sysconfig
from pathlib import Path

SYSTEM_PREFIXES = ("/usr", "/usr/local")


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
        "executable": inside(executable),
        "mounts": [*mounts, (sysconfig.get_path("platlib"), "/opt/site-packages")],
        "environment": {
            "PYTHONHOME": home,
            "PYTHONPATH": "/opt/bx:/opt/site-packages",
            "LD_LIBRARY_PATH": f"{home}/lib",
        },
    }
    print(json.dumps(runtime))


def loaded_library_folders() -> set[str]:
    lines = Path("/proc/self/maps").read_text().splitlines()
    mapped = (Path(line.split(maxsplit=5)[-1]) for line in lines)
    return {str(path.parent) for path in mapped if path.is_absolute() and ".so" in path.name}


if __name__ == "__main__":
    main()
