"""The files that the running cell has made for the user."""

import base64
import unicodedata
from typing import NamedTuple

from bx import _inert_csv
from bx._errors import Error

MAX_ARTIFACTS = 20
MAX_TOTAL_BYTES = 20_000_000
MAX_NAME_CHARS = 100
MAX_NAME_BYTES = 255
MAX_SUMMARY_CHARS = 600
FORBIDDEN_IN_NAMES = '/\\:*?"<>|'


class Artifact(NamedTuple):
    content: bytes
    summary: str
    """All that the model is told of it."""


_kept: dict[str, Artifact] = {}
saved_by_name: dict[str, bytes] = {}
"""The copies that `bx.save` has left in the working folder, which the user has already."""


def keep(name: str, artifact: Artifact) -> None:
    """Replaces any that the cell made under the same name."""
    check_name(name)
    check_room(name, len(artifact.content))
    content = _inert_csv.disarm(name, artifact.content)
    check_room(name, len(content))
    _kept[name] = artifact._replace(content=content)


def check_room(name: str, size: int, replaces: bool = True) -> None:
    others = [kept for other, kept in _kept.items() if not (replaces and other == name)]
    if len(others) >= MAX_ARTIFACTS:
        raise Error("too_large", f"A cell keeps at most {MAX_ARTIFACTS} files.")
    size += sum(len(kept.content) for kept in others)
    if size > MAX_TOTAL_BYTES:
        limit = f"the limit is {MAX_TOTAL_BYTES // 10**6} MB"
        raise Error("too_large", f"With {name} the cell's files take {size:,} bytes; {limit}.")


def check_name(name: str) -> None:
    is_plain = name[:1] not in ". " and all(map(fits_in_name, name))
    if not is_plain or len(name) > MAX_NAME_CHARS or len(name.encode()) > MAX_NAME_BYTES:
        raise Error(
            "invalid_arguments",
            f"{name[:200]!r} cannot name a file. Use up to {MAX_NAME_CHARS} characters, "
            f"with no leading dot and none of {FORBIDDEN_IN_NAMES}",
        )


def fits_in_name(char: str) -> bool:
    return unicodedata.category(char)[0] != "C" and char not in FORBIDDEN_IN_NAMES


def free_name(wanted: str) -> str:
    """The nearest name that is allowed, and that no other artifact of the cell has."""
    name = "".join(char if fits_in_name(char) else "_" for char in wanted).lstrip(". ") or "file"
    # The end says what kind of file it is. Room is left for a number.
    while len(name) > MAX_NAME_CHARS - 3 or len(name.encode()) > MAX_NAME_BYTES - 3:
        middle = len(name) // 2
        name = name[:middle] + name[middle + 1 :]
    stem, dot, suffix = name.partition(".")
    return unused_name(stem, dot + suffix) if name in _kept else name


def unused_name(stem: str, suffix: str) -> str:
    names = (f"{stem}-{number}{suffix}" for number in range(1, MAX_ARTIFACTS + 2))
    return next(name for name in names if name not in _kept)


def take() -> list[dict[str, str]]:
    """Ends the cell's list, in the form of the kernel's report."""
    report = [
        {"name": name, "summary": shorten(summary), "base64": base64.b64encode(content).decode()}
        for name, (content, summary) in _kept.items()
    ]
    _kept.clear()
    saved_by_name.clear()
    return report


def shorten(summary: str) -> str:
    text = summary.encode(errors="replace").decode()
    return text if len(text) <= MAX_SUMMARY_CHARS else f"{text[:MAX_SUMMARY_CHARS]}…"
