"""What the model is told about uploaded files: their shape, and none of their records."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from pandas.api.types import infer_dtype

from bx._errors import Error
from bx._files import INPUTS, input_names
from bx._reading.formats import Source, open_source
from bx._reading.reading import Reading

# These keep the description within one cell's time, and a small part of the model's context.
ROWS_READ_IN_ALL = 50_000
MAX_CHARS = 8000
MAX_SHEETS = 10
PAGES_READ_IN_ALL = 20
MAX_COLUMNS = 60
MAX_NAME_CHARS = 80

TYPE_NAMES = {
    "string": "text",
    "floating": "float",
    "decimal": "Decimal",
    "datetime64": "datetime",
    "timedelta64": "duration",
}


def describe_files(names: Iterable[str] | None = None) -> str:
    """Each upload's rows, columns and types as `bx.read_table` gives them, or why it cannot."""
    chosen = input_names() if names is None else [names] if isinstance(names, str) else list(names)
    if not chosen:
        return "No file was uploaded."
    rows, room = ROWS_READ_IN_ALL // len(chosen), MAX_CHARS // len(chosen)
    pages = max(PAGES_READ_IN_ALL // len(chosen), 1)
    texts = ("\n".join(describe_file(n.removeprefix("inputs/"), rows, pages)) for n in chosen)
    return "\n".join(text if len(text) <= room else f"{text[:room]} [… cut]" for text in texts)


def describe_file(name: str, rows: int, pages: int) -> Iterator[str]:
    path = f"inputs/{name}"
    try:
        whole = Reading(path, nrows=rows + 1, max_pages=pages)
        source = open_source((INPUTS / name).read_bytes(), whole)
        sheets = source.sheets
        if not sheets:
            yield describe_table(whole, source)
        for sheet in sheets[:MAX_SHEETS]:
            share = rows // min(len(sheets), MAX_SHEETS)
            title, notes = f"{path}, sheet={sheet!r}", whole.notes.copy()
            reading = replace(whole, name=title, sheet=sheet, nrows=share + 1, notes=notes)
            yield describe_table(reading, source)
        if len(sheets) > MAX_SHEETS:
            yield f"{path} also has the sheets {sheets[MAX_SHEETS:]}"
    except Error as error:
        yield error.message
    except Exception as error:
        yield f"{path}: it could not be read ({type(error).__name__})."


def describe_table(reading: Reading, source: Source) -> str:
    try:
        frame = source.read(reading)
    except Error as error:
        return error.message

    is_whole = len(frame) != reading.nrows and not reading.is_partial
    size = f"{len(frame):,} rows" if is_whole else f"over {len(frame) - 1:,} rows, judged by those"
    columns = [describe_column(*item) for item in frame.iloc[:, :MAX_COLUMNS].items()]
    if len(frame.columns) > MAX_COLUMNS:
        columns.append(f"and {len(frame.columns) - MAX_COLUMNS} more")
    return "\n  ".join([f"{reading.name}: {size}; columns {', '.join(columns)}", *reading.notes])


def describe_column(name: str, column: Any) -> str:
    kind = infer_dtype(column)
    gaps = int(column.isna().sum())
    facts = TYPE_NAMES.get(kind, kind) + (f", {gaps:,} empty" if gaps else "")
    return f"{name[:MAX_NAME_CHARS]!r} ({facts})"
