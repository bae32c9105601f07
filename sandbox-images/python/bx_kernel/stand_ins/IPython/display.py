"""Rich output, for a reader that takes text. Pictures become artifacts."""

import json
from pathlib import Path
from typing import Any

from bx_kernel.display import display


class DisplayObject:
    def __init__(self, data: Any = None, url: Any = None, filename: Any = None, **_: Any) -> None:
        self.data = Path(filename).read_text() if filename else url if data is None else data

    def __repr__(self) -> str:
        return str(self.data)


class Markdown(DisplayObject): ...


class HTML(DisplayObject): ...


class Latex(DisplayObject): ...


class Math(DisplayObject): ...


class Code(DisplayObject): ...


class Pretty(DisplayObject): ...


class SVG(DisplayObject): ...


class JSON(DisplayObject):
    def __repr__(self) -> str:
        return json.dumps(self.data, indent=2, ensure_ascii=False, default=str)


class FileLink(DisplayObject):
    def __init__(self, path: Any, **_: Any) -> None:
        self.data = path


class Image:
    def __init__(self, data: Any = None, filename: Any = None, **_: Any) -> None:
        self.path = filename or (None if isinstance(data, bytes) else data)
        self.data = Path(self.path).read_bytes() if self.path else data

    def __repr__(self) -> str:
        return f"<Image {self.path}>" if self.path else "<Image>"

    def _repr_png_(self) -> bytes | None:
        """One that is in a file already reaches the user as that file."""
        is_png = isinstance(self.data, bytes) and self.data.startswith(b"\x89PNG")
        return self.data if is_png and not self.path else None


def display_markdown(*values: Any, **_: Any) -> None:
    display(*values)


display_html = display_markdown


def clear_output(wait: bool = False) -> None:
    """What has been printed has been sent."""
