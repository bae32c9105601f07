"""`bx.save`: turns a value into a file for the user."""

import io
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from bx import _artifacts
from bx._artifacts import Artifact
from bx._encoding import SAVED, encode, to_bytes
from bx._errors import Error
from bx._files import WORKING_FOLDER, File
from bx._saving import charts, tables, text_formats, workbook

SUPPORTED = (
    "A table can be saved as .xlsx, .csv, .tsv, .json or .html; a dict of tables as .xlsx or "
    ".html; a figure as .png, .svg, .jpg, .pdf or .html, or as a sheet in that dict; other data as "
    ".json; text and bytes under any name."
)


def save(
    value: Any,
    name: str | os.PathLike[str] | None = None,
    *,
    formats: Mapping[str, str] | None = None,
    highlight: Mapping[str, Mapping[Any, str]] | None = None,
) -> None:
    """Gives the user a file, of the kind that its name says, and keeps a copy under that name.

    `bx.save(path)` gives them a file that is already there. In a workbook, `formats` maps
    columns to Excel number formats, and `highlight` colours rows by a column's value:
    `{"status": {"late": "red"}}`.
    """
    if name is None:
        if not isinstance(value, str | os.PathLike | File):
            raise Error("invalid_arguments", 'Name the file: bx.save(value, "report.xlsx").')
        value = File.of(value)
        name = value.name
    if not isinstance(name, str | os.PathLike):
        raise Error("invalid_arguments", 'The name comes second: bx.save(value, "report.xlsx").')

    path = Path(name)
    _artifacts.check_name(path.name)
    artifact = render(value, path.suffix.lower(), workbook.Style(formats or {}, highlight or {}))
    _artifacts.keep(path.name, artifact)
    _artifacts.saved_by_name[path.name] = artifact.content
    for copy in {WORKING_FOLDER / path.name, path.resolve()}:
        if copy.is_relative_to(WORKING_FOLDER) and os.path.isdir(copy.parent):
            copy.write_bytes(artifact.content)


def render(value: Any, suffix: str, style: workbook.Style) -> Artifact:
    if any(style) and suffix != ".xlsx":
        raise Error("invalid_arguments", "formats and highlight apply only to .xlsx files.")
    if isinstance(value, File | bytes | os.PathLike | io.IOBase):
        return verbatim(File.of(value).content)
    if isinstance(value, str):
        return from_text(value, suffix)
    if figure := charts.figure_of(value):
        if suffix not in charts.SUFFIXES:
            raise unsupported(value, suffix)
        charts.saved_by_name.add(figure)
        return charts.render(figure, suffix)

    match suffix:
        case ".xlsx":
            return workbook.render(value, style)
        case ".csv" | ".tsv":
            return text_formats.delimited(tables.table_of(value), "," if suffix == ".csv" else "\t")
        case ".html":
            return text_formats.page(tables.sheets_of(value))
        case ".json":
            return verbatim(to_bytes(encode(tables.with_labels(value), SAVED)))
    raise unsupported(value, suffix)


def from_text(text: str, suffix: str) -> Artifact:
    # bx.save("draft.csv", "final.csv") means that file, not a file that holds its name.
    if text.lower().endswith(suffix) and os.path.isfile(text):
        return verbatim(Path(text).read_bytes())
    if suffix in (".xlsx", ".png", ".jpg", ".jpeg", ".pdf"):
        raise unsupported(text, suffix)
    # Without the mark, Excel and browsers take a downloaded file for the system's old code page.
    encoding = "utf-8-sig" if suffix in (".csv", ".tsv", ".html") else "utf-8"
    return verbatim(text.removeprefix("\ufeff").encode(encoding, errors="replace"))


def verbatim(content: bytes) -> Artifact:
    return Artifact(content, f"{len(content):,} bytes")


def unsupported(value: Any, suffix: str) -> Error:
    problem = f"A {type(value).__name__} cannot be saved as {suffix or 'a file of no type'}."
    return Error("invalid_arguments", f"{problem} {SUPPORTED}")
