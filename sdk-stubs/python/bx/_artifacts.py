"""The files that the running cell has made for the user."""

import base64
import unicodedata
from typing import NamedTuple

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


def keep(name: str, artifact: Artifact) -> None:
    """Replaces any that the cell made under the same name."""
    check_name(name)
    others = [kept for other, kept in _kept.items() if other != name]
    if len(others) >= MAX_ARTIFACTS:
        raise Error("too_large", f"A cell keeps at most {MAX_ARTIFACTS} files.")
    size = sum(len(kept.content) for kept in (*others, artifact))
    if size > MAX_TOTAL_BYTES:
        limit = f"the limit is {MAX_TOTAL_BYTES // 10**6} MB"
        raise Error("too_large", f"With {name} the cell's files take {size:,} bytes; {limit}.")
    _kept[name] = artifact


def check_name(name: str) -> None:
    is_printable = all(unicodedata.category(char)[0] != "C" for char in name)
    is_plain = is_printable and name[:1] not in ". " and not set(name) & set(FORBIDDEN_IN_NAMES)
    if not is_plain or len(name) > MAX_NAME_CHARS or len(name.encode()) > MAX_NAME_BYTES:
        raise Error(
            "invalid_arguments",
            f"{name[:200]!r} cannot name a file. Use up to {MAX_NAME_CHARS} characters, "
            f"with no leading dot and none of {FORBIDDEN_IN_NAMES}",
        )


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
    return report


def shorten(summary: str) -> str:
    text = summary.encode(errors="replace").decode()
    return text if len(text) <= MAX_SUMMARY_CHARS else f"{text[:MAX_SUMMARY_CHARS]}…"
