"""Tells a file's format from its bytes, since names lie, and takes it through the steps."""

import io
import re
import sys
from collections.abc import Collection
from typing import Any

from bx._errors import Error
from bx._files import File
from bx._frames import from_polars
from bx._reading import conversion, delimited, encodings, layout, records, workbooks
from bx._reading.reading import Reading

PARQUET = b"PAR1"
NOT_TABLES = {
    b"%PDF": "a PDF document",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"\x1f\x8b": "compressed with gzip",
}
FENCE = re.compile(r"```\w* *(?=[\r\n])")
MARKUP = re.compile(r"\s*<(\?xml|!doctype|html|table|meta|head)\b", re.IGNORECASE)


def read_table(
    source: Any,
    *,
    sheet: str | int | None = None,
    header_row: int | None = None,
    sep: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    dayfirst: bool | None = None,
    text: Collection[str] | bool = (),
    exact: Collection[str] = (),
    dates: Collection[str] = (),
    keep_footer: bool = False,
    nrows: int | None = None,
    **unknown: Any,
) -> Any:
    """Reads CSV, TSV, Excel, JSON or Parquet into a pandas DataFrame. Options are seldom needed.

    `source` is a path, a `bx.File`, bytes or an open file. `header_row` counts from 1, and is 0
    if there is no header. `text`, `exact` and `dates` name columns that must be text, Decimals
    or dates.
    """
    if unknown:
        options = ", ".join(read_table.__kwdefaults__ or ())
        problem = f"bx.read_table has no option {next(iter(unknown))}. It has {options}."
        raise Error("invalid_arguments", problem)
    if decimal not in (None, ".", ","):
        raise Error("invalid_arguments", 'decimal is "." or ",".')
    if sep is not None and (len(sep) != 1 or sep in '" \r\n'):
        raise Error("invalid_arguments", 'sep is one character, such as ";" or "\\t".')

    file = File.of(source)
    reading = Reading(
        file.name,
        sheet=sheet,
        header_row=header_row,
        sep=sep,
        encoding=encoding,
        decimal=decimal,
        dayfirst=dayfirst,
        text=[text] if isinstance(text, str) else text,
        exact=[exact] if isinstance(exact, str) else exact,
        dates=[dates] if isinstance(dates, str) else dates,
        keep_footer=keep_footer,
        nrows=nrows,
    )
    frame = read(file.content, reading)
    for note in reading.notes:
        print(f"{file.name}: {note}", file=sys.stderr)
    return frame


def read(content: bytes, reading: Reading) -> Any:
    if content.startswith(PARQUET):
        return read_parquet(content, reading)
    if workbooks.is_workbook(content):
        return read_sheet(workbooks.Workbook(content, reading), reading)
    for signature, kind in NOT_TABLES.items():
        if content.startswith(signature):
            raise reading.refuse(f"it is {kind}. Tables are CSV, TSV, Excel, JSON or Parquet.")

    text = without_fence(encodings.decode(content, reading))
    if not text or text.isspace():
        raise reading.refuse("it is empty.")
    if MARKUP.match(text):
        raise reading.refuse("it is HTML or XML. Open it in Excel, and save it as .xlsx or .csv.")
    if records.is_json(text, reading):
        # JSON has numbers of its own, so digits in quotes were meant as text.
        reading.sep = ","
        return conversion.to_frame(records.columns_of(text, reading), reading, digits_are_text=True)
    rows = delimited.split(text, reading)
    del text
    return conversion.to_frame(layout.columns_of(rows, reading), reading)


def without_fence(text: str) -> str:
    """A table that was copied from a chat comes inside Markdown's backticks."""
    opening = FENCE.match(text)
    return text[opening.end() :].rstrip().removesuffix("```") if opening else text


def read_sheet(book: workbooks.Workbook, reading: Reading) -> Any:
    return conversion.to_frame(layout.columns_of(book.rows(reading), reading), reading)


def read_parquet(content: bytes, reading: Reading) -> Any:
    import polars

    try:
        return from_polars(polars.read_parquet(io.BytesIO(content), n_rows=reading.nrows))
    except (polars.exceptions.PolarsError, polars.exceptions.PanicException) as error:
        raise reading.refuse(f"this Parquet file is damaged ({error}).") from None
