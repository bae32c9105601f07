"""The few shell commands with which a notebook looks around. No process is started."""

import glob
import os
import re
import shlex
from pathlib import Path

from bx_kernel.notebook.magics import NO_SHELL

LINE_COUNT = re.compile(r"\s-(?:n\s*)?(\d+)(?=\s|$)")


def run(line: str) -> list[str]:
    counted = LINE_COUNT.search(line)
    count = int(counted[1]) if counted else 10
    name, *words = shlex.split(LINE_COUNT.sub("", line), comments=True)
    options = "".join(word for word in words if word.startswith("-"))
    paths = [Path(path) for word in words if not word.startswith("-") for path in expand(word)]
    match name:
        case "ls" if set(options) <= set("-lahF"):
            return [entry for path in paths or [Path()] for entry in listing(path, options)]
        case "cat" if not options:
            return [text for path in paths for text in lines_of(path)]
        case "head" if not options:
            return [text for path in paths for text in lines_of(path)[:count]]
        case "tail" if not options:
            return [text for path in paths for text in lines_of(path)[::-1][:count][::-1]]
        case "wc" if options == "-l":
            counts = (path.read_bytes().count(b"\n") for path in paths)
            return [f"{lines} {path}" for lines, path in zip(counts, paths, strict=True)]
        case "echo":
            return [line.removeprefix("echo").strip().strip("\"'")]
        case "pwd":
            return [os.getcwd()]
        case "cd":
            os.chdir(paths[0] if paths else Path.home())
        case "mkdir":
            for path in paths:
                path.mkdir(parents=True, exist_ok=True)
        case _:
            raise OSError(NO_SHELL)
    return []


def expand(word: str) -> list[str]:
    return sorted(glob.glob(word)) or [word]


def listing(path: Path, options: str) -> list[str]:
    path.stat()
    entries = (
        {entry.name: entry for entry in path.iterdir()} if path.is_dir() else {str(path): path}
    )
    shown = sorted(n for n in entries if "a" in options or not entries[n].name.startswith("."))
    if "l" not in options:
        return shown
    return [f"{entries[n].lstat().st_size:>10} {n}{'/' * entries[n].is_dir()}" for n in shown]


def lines_of(path: Path) -> list[str]:
    return path.read_text(errors="replace").splitlines()
