"""Tells a file's format from its bytes, since names lie, and takes it through the steps."""

import io
import re
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from bx._frames import from_polars
from bx._reading import aligned, archives, conversion, delimited, encodings, layout, records
from bx._reading.grids import Tables, find_sheet, join_pages, largest, note_other_sheets
from bx._reading.reading import Reading, Row
from bx._reading.workbooks import COMPOUND_FILE, Workbook

PARQUET = b"PAR1"
PDF = b"%PDF"
IMAGES = (b"\x89PNG", b"\xff\xd8\xff")
WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
WORD_PART = "word/document.xml"
MAX_PACKING_DEPTH = 2
MIME = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:[\w-]+:.*\n(?:[ \t].*\n)*){0,9}MIME-Version:", re.I)
MARKUP = re.compile(
    r"\s*<(\?xml|!doctype|!--|html|(ss:)?workbook|head|meta|table|\w.{0,5000}?<table)", re.I | re.S
)
FENCE = re.compile(r"```\w* *(?=[\r\n])")


class Source(NamedTuple):
    read: Callable[[Reading], Any]
    """Gives a DataFrame."""
    sheets: list[str]
    """The sheets or files to describe one by one, if it has such."""


def open_source(content: bytes, reading: Reading, depth: int = 0) -> Source:
    if depth > MAX_PACKING_DEPTH:
        raise reading.refuse("it holds archives within archives. Unpack it first.")
    if content.startswith(archives.GZIP):
        return open_source(archives.gunzip(content, reading), reading, depth + 1)
    if content.startswith(archives.ZIP):
        return open_zip(archives.open_zip(content, reading), reading, depth)
    if content.startswith(COMPOUND_FILE):
        return of_workbook(Workbook(content, reading))
    if content.startswith(PARQUET):
        return Source(partial(read_parquet, content), [])
    if content.startswith(IMAGES):
        raise reading.refuse("it is an image, and bx does not recognise text in images.")
    # The readers of rarer formats are imported late, since their libraries are slow to load.
    if content.startswith(PDF):
        from bx._reading import pdf

        return of_tables(pdf.tables_in(content, reading), reading)
    if MIME.match(content[:4000]):
        from bx._reading import markup

        return of_tables(markup.tables_in_mhtml(content, reading), reading)
    return open_text(without_fence(encodings.decode(content, reading)), reading)


def open_zip(archive: zipfile.ZipFile, reading: Reading, depth: int) -> Source:
    names = archives.files_in(archive)
    if WORKBOOK_PARTS.intersection(names):
        return of_workbook(Workbook(archives.repack(archive, reading), reading))
    if WORD_PART in names:
        from bx._reading import markup

        document = archives.unpack(archive, WORD_PART, reading)
        return of_tables(markup.tables_in_word(document, reading), reading)

    def read(reading: Reading) -> Any:
        content = archives.unpack(archive, archives.choose_file(names, reading), reading)
        return open_source(content, reading, depth + 1).read(reading)

    return Source(read, names)


def open_text(text: str, reading: Reading) -> Source:
    if not text or text.isspace():
        raise reading.refuse("it is empty.")
    if MARKUP.match(text):
        from bx._reading import markup

        if markup.is_spreadsheetml(text):
            return of_sheets(markup.sheets_in_spreadsheetml(text, reading), reading)
        return of_tables(join_pages(markup.parts_in_html(text, reading)), reading)
    if records.is_json(text, reading):
        return Source(partial(read_json, text), [])
    if reading.sep is None and aligned.is_fixed_width(text):
        return Source(partial(read_rows, aligned.split(text)), [])
    return Source(partial(read_rows, delimited.split(text, reading)), [])


def without_fence(text: str) -> str:
    """A table that was copied from a chat comes inside Markdown's backticks."""
    opening = FENCE.match(text)
    return text[opening.end() :].rstrip().removesuffix("```") if opening else text


def of_workbook(book: Workbook) -> Source:
    return Source(lambda reading: read_rows(book.rows(reading), reading), book.visible_sheets)


def of_sheets(sheets: Tables, reading: Reading) -> Source:
    if not sheets:
        raise reading.refuse("it is empty.")
    # Like a workbook, it may have a cover.
    usual = max(sheets, key=lambda name: min(len(sheets[name]), len(sheets[name][0].cells)) > 1)
    return Source(partial(read_chosen, sheets, usual), list(sheets))


def of_tables(tables: Tables, reading: Reading) -> Source:
    """A document's smaller tables tend to hold an address or settings, so none is listed."""
    if not tables:
        raise reading.refuse("it holds no table.")
    return Source(partial(read_chosen, tables, largest(tables)), [])


def read_chosen(tables: Tables, usual: str, reading: Reading) -> Any:
    if reading.sheet is not None:
        return read_rows(iter(tables[find_sheet(list(tables), reading)]), reading)
    note_other_sheets(usual, tables, reading)
    return read_rows(iter(tables[usual]), reading)


def read_rows(rows: Iterator[Row], reading: Reading) -> Any:
    return conversion.to_frame(layout.columns_of(rows, reading), reading)


def read_json(text: str, reading: Reading) -> Any:
    # JSON has numbers of its own, so digits in quotes were meant as text.
    reading.sep = ","
    return conversion.to_frame(records.columns_of(text, reading), reading, digits_are_text=True)


def read_parquet(content: bytes, reading: Reading) -> Any:
    import polars

    try:
        return from_polars(polars.read_parquet(io.BytesIO(content), n_rows=reading.nrows))
    except (polars.exceptions.PolarsError, polars.exceptions.PanicException) as error:
        raise reading.refuse(f"this Parquet file is damaged ({error}).") from None
