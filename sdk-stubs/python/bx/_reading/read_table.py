"""The function that cells call, and its options."""

import sys
from collections.abc import Collection, Sequence
from typing import Any

from bx._errors import Error
from bx._files import File
from bx._reading.formats import open_source
from bx._reading.reading import Reading


def read_table(
    source: Any,
    *,
    sheet: str | int | None = None,
    header_row: int | Sequence[int] | None = None,
    sep: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    dayfirst: bool | None = None,
    text: Collection[str] | bool = (),
    exact: Collection[str] = (),
    dates: Collection[str] = (),
    keep_footer: bool = False,
    only_totals: bool = False,
    nrows: int | None = None,
    **unknown: Any,
) -> Any:
    """Reads a table in text, Excel, JSON, Parquet, HTML, Word, PDF or a zip into a DataFrame.

    `source` is a path, a `bx.File`, bytes or an open file. `header_row` counts from 1, and is 0
    if there is no header. `text`, `exact` and `dates` name columns that must be text, Decimals
    or dates. Totals are set aside: `only_totals` gives them, and `keep_footer` every row.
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
        only_totals=only_totals,
        nrows=nrows,
    )
    frame = open_source(file.content, reading).read(reading)
    for note in reading.notes:
        print(f"{file.name}: {note}", file=sys.stderr)
    return frame
