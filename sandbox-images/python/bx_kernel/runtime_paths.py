"""Prints what a sandbox must see for this Python to run. Runs on the host, before any sandbox.

A private Python is mounted at a fixed place. That hides the host's folder names, and works even
when it was installed under /tmp, which each sandbox replaces with its own.
"""

import json
import os
import platform
import re
import sys
import sysconfig
from importlib.metadata import Distribution, distributions
from pathlib import Path

SYSTEM_PREFIXES = ("/usr", "/usr/local")
# Earlier formats must go on loading. Snapshots name the functions that rebuild their values, so
# those keep their modules and names.
SNAPSHOT_FORMAT = 3
INSTALLERS = {"pip", "setuptools", "wheel"}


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

    pinned = pinned_names()
    # The folder of `bx install-libraries`, if there is one, is the only argument.
    extra = sys.argv[1:]
    installed = list(distributions(path=[sysconfig.get_path("platlib"), *extra]))
    shipped = [library for library in installed if name_of(library) in pinned]
    added = [library for library in installed if was_added(library, pinned)]

    runtime = {
        "engine": describe_engine([*shipped, *added]),
        "libraries": sorted({module for library in added for module in modules_of(library)}),
        "versions": {name_of(library): library.version for library in reversed(installed)},
        "executable": inside(executable),
        "mounts": [
            *mounts,
            (sysconfig.get_path("platlib"), "/opt/site-packages"),
            *((folder, "/opt/libraries") for folder in extra),
        ],
        "environment": {
            "PYTHONHOME": home,
            "PYTHONPATH": "/opt/bx:/opt/site-packages:/opt/libraries:/opt/bx/bx_kernel/stand_ins",
            "LD_LIBRARY_PATH": f"{home}/lib",
        },
    }
    print(json.dumps(runtime))


def describe_engine(libraries: list[Distribution]) -> str:
    """Names the versions that are installed, which BX_PYTHON may make differ from the pins."""
    versions = sorted(f"{name_of(library)}-{library.version}" for library in libraries)
    python = f"python-{platform.python_version()}"
    return " ".join([f"snapshot-{SNAPSHOT_FORMAT}", python, *versions])


def pinned_names() -> set[str]:
    pins = Path(__file__).parent.with_name("requirements.txt").read_text().splitlines()
    return {pin.partition("==")[0].replace("-", "_") for pin in pins}


def name_of(library: Distribution) -> str:
    return re.sub(r"[-_.]+", "_", library.name or "").lower()


def was_added(library: Distribution, pinned: set[str]) -> bool:
    """Installers mark what was asked for by name, as against what came along with it."""
    is_requested = library.read_text("REQUESTED") is not None
    return is_requested and name_of(library) not in pinned | INSTALLERS


def modules_of(library: Distribution) -> set[str]:
    """The names that code imports, which may differ from the package's: sklearn, yaml."""
    code = (file for file in library.files or [] if file.suffix in (".py", ".so"))
    names = {file.parts[0].partition(".")[0] for file in code}
    public = {name for name in names if name.isidentifier() and not name.startswith("_")}
    return public - {"test", "tests", "docs", "examples"}


def loaded_library_folders() -> set[str]:
    lines = Path("/proc/self/maps").read_text().splitlines()
    mapped = (Path(line.split(maxsplit=5)[-1]) for line in lines)
    return {str(path.parent) for path in mapped if path.is_absolute() and ".so" in path.name}


if __name__ == "__main__":
    main()
