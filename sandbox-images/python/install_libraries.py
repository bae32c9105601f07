"""Installs an operator's libraries in a folder of their own: `install_libraries.py FOLDER PIN...`

Runs on the host, in the sandbox's Python, which it leaves as it is.
"""

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import venv
from importlib.metadata import distributions
from pathlib import Path

MARK = ".bx-libraries"


def main() -> None:
    folder, pins = Path(sys.argv[1]), sys.argv[2:]
    if folder.exists() and any(folder.iterdir()) and not (folder / MARK).exists():
        sys.exit(f"{folder} holds other files. Set BX_LIBRARIES to a folder for libraries alone.")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".installing-") as scratch:
        if pins:
            installed = install(Path(scratch), pins)
            (installed / MARK).touch()
        # The earlier libraries stay until the new ones are whole.
        if folder.exists():
            folder.rename(Path(scratch, "earlier"))
        if pins:
            shutil.move(installed, folder)


def install(scratch: Path, pins: list[str]) -> Path:
    """In a venv that sees the shipped libraries, pip fetches only what those lack."""
    prefix = scratch / "venv"
    venv.create(prefix, with_pip=True, symlinks=True)
    shipped = sysconfig.get_path("platlib")
    target = Path(sysconfig.get_path("platlib", "venv", {"platbase": str(prefix)}))
    link = target / "shipped.pth"
    link.write_text(shipped)
    # So a conflict fails here, and not in a cell.
    constraints = scratch / "shipped.txt"
    constraints.write_text(
        "".join(f"{d.name}=={d.version}\n" for d in distributions(path=[shipped]))
    )

    # Only wheels, since building a package would run its code on the host.
    pip(prefix, "install", "--only-binary", ":all:", "--constraint", str(constraints), *pins)
    link.unlink()
    pip(prefix, "uninstall", "--quiet", "--yes", "pip")
    return target


def pip(prefix: Path, *arguments: str) -> None:
    """The user's index and proxy settings apply, but not those about where packages may go."""
    environment = {k: v for k, v in os.environ.items() if k not in ("PIP_TARGET", "PIP_PREFIX")}
    command = [str(prefix / "bin/python"), "-I", "-m", "pip", "--no-input", *arguments]
    if subprocess.run(command, env=environment | {"PIP_USER": "false"}).returncode:
        sys.exit("Nothing was changed. Each library needs a wheel that agrees with bx's own pins.")


if __name__ == "__main__":
    # Sandboxes may run as another user.
    os.umask(0o022)
    main()
