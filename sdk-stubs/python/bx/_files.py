"""Files that are uploaded, or that travel to and from business systems."""

import base64
import mimetypes
import os
from pathlib import Path
from typing import Any

from bx._errors import Error

WORKING_FOLDER = Path("/tmp")
INPUTS = WORKING_FOLDER / "inputs"


class File:
    """What a download returns, and what an upload takes."""

    __module__ = "bx"

    def __init__(self, name: str, content: bytes | str, media_type: str | None = None) -> None:
        self.name = name
        self.content = content.encode() if isinstance(content, str) else bytes(content)
        self.media_type = media_type or mimetypes.guess_type(name)[0] or "application/octet-stream"

    @classmethod
    def of(cls, source: Any) -> "File":
        """From a path, bytes or an open file."""
        if isinstance(source, File):
            return source
        if isinstance(source, bytes):
            return cls("file", source)
        if isinstance(source, str | os.PathLike):
            path = locate(Path(source))
            return cls(path.name, path.read_bytes())
        if not hasattr(source, "read"):
            raise Error("invalid_arguments", f"A {type(source).__name__} is not a file or a path.")
        name = Path(str(getattr(source, "name", "file"))).name
        # A buffer that was just filled stands at its end, where `read` finds nothing.
        return cls(name, source.getvalue() if hasattr(source, "getvalue") else source.read())

    @classmethod
    def from_wire(cls, members: dict[str, Any]) -> "File | None":
        match members:
            case {"$file": {"name": str(name), "mediaType": str(kind), "base64": str(content)}}:
                return cls(name, base64.b64decode(content), kind)
        return None

    def to_wire(self) -> dict[str, Any]:
        content = base64.b64encode(self.content).decode()
        return {"$file": {"name": self.name, "mediaType": self.media_type, "base64": content}}

    def text(self, encoding: str = "utf-8-sig") -> str:
        return self.content.decode(encoding)

    def __repr__(self) -> str:
        return f"<bx.File {self.name!r}: {self.media_type}, {len(self.content):,} bytes>"


def locate(path: Path) -> Path:
    """An upload is found by its bare name too."""
    for candidate in (path, WORKING_FOLDER / path, INPUTS / path):
        if os.path.isfile(candidate):
            return candidate
    raise Error("not_found", f"There is no file {str(path)[:200]!r}. {uploaded_files()}")


def input_names() -> list[str]:
    return sorted(os.listdir(INPUTS)) if INPUTS.is_dir() else []


def uploaded_files() -> str:
    paths = ", ".join(f"inputs/{name}" for name in input_names())
    return f"The uploaded files are: {paths}." if paths else "No file was uploaded."
