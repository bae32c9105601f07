"""Tables as an Excel workbook. Every cell is written with its type, so text stays text."""

import datetime
import io
import itertools
import math
import re
import unicodedata
from collections.abc import Mapping
from decimal import Decimal
from typing import Any, NamedTuple

from bx import _formulas
from bx._artifacts import Artifact
from bx._errors import Error
from bx._saving import charts
from bx._saving.tables import (
    join_summaries,
    rows_of,
    sheets_of,
    summarise,
    table_of,
    text_of,
    with_dates,
)

# Excel's own limits
MAX_ROWS = 1_048_575
MAX_COLUMNS = 16_384
MAX_CELL_CHARS = 32_767
MAX_SHEET_NAME_CHARS = 31
MAX_DIGITS = 15
FIRST_SOUND_DAY = (1900, 3)  # Excel believes in 29 February 1900.

MAX_COLUMN_WIDTH = 60
ROWS_MEASURED = 200
COLOURS = {
    "red": "#FFC7CE",
    "orange": "#FCD5B4",
    "yellow": "#FFEB9C",
    "green": "#C6EFCE",
    "blue": "#DDEBF7",
    "grey": "#E7E6E6",
    "gray": "#E7E6E6",
}
HEADING = {"bold": True, "bottom": 1, "bg_color": "#F2F2F2"}
# A replay must write the same bytes, so the file carries the earliest date that a zip can.
PROPERTIES = {"created": datetime.datetime(1980, 1, 1)}


class Style(NamedTuple):
    formats: Mapping[str, str]
    highlight: Mapping[str, Mapping[Any, str]]


def render(value: Any, style: Style) -> Artifact:
    import xlsxwriter

    sheets = contents_of(value)
    tables = [sheet for sheet in sheets.values() if not isinstance(sheet, Artifact)]
    check_style(style, {column for table in tables for column in table.columns})
    named = dict(zip(sheet_names(list(sheets)), sheets.values(), strict=True))
    content = io.BytesIO()
    book = xlsxwriter.Workbook(content, {"in_memory": True})
    book.set_properties(PROPERTIES)
    summaries = {name: add_sheet(book, name, sheet, style) for name, sheet in named.items()}
    book.close()
    return Artifact(content.getvalue(), join_summaries(summaries))


def contents_of(value: Any) -> dict[str, Any]:
    """Each sheet's table, or its figure as a picture."""
    if not (isinstance(value, Mapping) and any(map(charts.figure_of, value.values()))):
        return sheets_of(value)
    sheets = {}
    for name, item in value.items():
        if figure := charts.figure_of(item):
            charts.saved_by_name.add(figure)
        sheets[str(name)] = charts.render(figure, ".png") if figure else table_of(item)
    return sheets


def add_sheet(book: Any, name: str, sheet: Any, style: Style) -> str:
    """Returns its summary."""
    if isinstance(sheet, Artifact):
        picture = {"image_data": io.BytesIO(sheet.content), "description": sheet.summary}
        book.add_worksheet(name).insert_image(1, 1, "chart.png", picture)
        return sheet.summary
    if len(sheet) > MAX_ROWS or len(sheet.columns) > MAX_COLUMNS:
        limit = f"{MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns"
        raise Error("too_large", f"An Excel sheet holds {limit}. Save {name} as .csv.")
    SheetWriter(book, name, style).write(with_dates(sheet))
    return summarise(sheet)


def check_style(style: Style, columns: set[str]) -> None:
    for name in (*style.formats, *style.highlight):
        if name not in columns:
            known = ", ".join(sorted(columns))
            raise Error("invalid_arguments", f"There is no column {name!r} to style, only {known}.")
    for colours in style.highlight.values():
        if not (isinstance(colours, Mapping) and all(map(is_colour, colours.values()))):
            raise Error(
                "invalid_arguments",
                'Write highlight={"column": {value: colour}}, where a colour is "#RRGGBB" '
                f"or one of {', '.join(COLOURS)}.",
            )


def is_colour(name: Any) -> bool:
    return name in COLOURS or bool(re.fullmatch(r"#[0-9A-Fa-f]{6}", str(name)))


def sheet_names(wanted: list[str]) -> list[str]:
    """Excel refuses long names, some characters, and names that differ only in case."""
    taken = {"history"}
    names = []
    for name in wanted:
        stem = re.sub(r"[\[\]:*?/\\\x00-\x1f]", "-", name)
        for number in itertools.count(1):
            suffix = f" ({number})" if number > 1 else ""
            room = MAX_SHEET_NAME_CHARS - len(suffix)
            candidate = (stem[:room].strip("' ") or "Sheet") + suffix
            if candidate.lower() not in taken:
                break
        taken.add(candidate.lower())
        names.append(candidate)
    return names


class SheetWriter:
    def __init__(self, book: Any, name: str, style: Style) -> None:
        self._book = book
        self._sheet = book.add_worksheet(name)
        self._style = style
        self._formats: dict[tuple[str | None, str | None], Any] = {}

    def write(self, table: Any) -> None:
        names = list(table.columns)
        self._write_heading(table)
        formats = [self._style.formats.get(name) for name in names]
        rules = [(names.index(k), v) for k, v in self._style.highlight.items() if k in names]

        for row, cells in enumerate(rows_of(table), start=1):
            colours = (by_value.get(cells[column]) for column, by_value in rules)
            colour = next(filter(None, colours), None)
            for column, cell in enumerate(cells):
                self._write_cell((row, column), cell, formats[column], colour)

    def _write_heading(self, table: Any) -> None:
        if table.columns.empty:
            return
        heading = self._book.add_format(HEADING)
        sample = [tuple(table.columns), *rows_of(table.head(ROWS_MEASURED))]
        for column, cells in enumerate(zip(*sample, strict=True)):
            self._write_text((0, column), cells[0], heading)
            self._sheet.set_column(
                column, column, min(max(map(width, cells)) + 4, MAX_COLUMN_WIDTH)
            )
        self._sheet.freeze_panes(1, 0)
        self._sheet.autofilter(0, 0, len(table), len(table.columns) - 1)

    def _write_cell(
        self, place: tuple[int, int], cell: Any, chosen: str | None, colour: str | None
    ) -> None:
        if cell is None:
            self._sheet.write_blank(*place, None, self._format(None, colour))
        elif isinstance(cell, bool):
            self._sheet.write_boolean(*place, cell, self._format(None, colour))
        elif fits_number(cell):
            look = self._format(chosen or number_format(cell), colour)
            self._sheet.write_number(*place, float(cell), look)
        elif isinstance(cell, str) and cell in _formulas.awaited:
            self._sheet.write_formula(*place, cell, self._format(chosen, colour), "")
        elif pattern := moment_format(cell):
            self._sheet.write_datetime(*place, cell, self._format(chosen or pattern, colour))
        else:
            # The text format keeps it text even after someone edits the cell.
            self._write_text(place, text_of(cell), self._format("@", colour))

    def _write_text(self, place: tuple[int, int], text: str, look: Any) -> None:
        if len(text) > MAX_CELL_CHARS:
            problem = f"Row {place[0]} has a text of {len(text):,} characters"
            raise Error("too_large", f"{problem}, and Excel holds {MAX_CELL_CHARS:,}. Use .csv.")
        text = text.encode(errors="replace").decode()
        if text.startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter would take this for its own markup, and copy it into the file unescaped.
            self._sheet.write_rich_string(*place, text[0], text[1], text[2:], look)
        else:
            self._sheet.write_string(*place, text, look)

    def _format(self, pattern: str | None, colour: str | None) -> Any:
        if not (pattern or colour):
            return None
        if (pattern, colour) not in self._formats:
            fill = {"bg_color": COLOURS.get(colour, colour)} if colour else {}
            properties = {"num_format": pattern or "General", **fill}
            self._formats[pattern, colour] = self._book.add_format(properties)
        return self._formats[pattern, colour]


def fits_number(cell: Any) -> bool:
    """Excel keeps 15 digits, so a longer id or exact amount has to be text."""
    if isinstance(cell, float):
        return math.isfinite(cell)
    if isinstance(cell, int):
        return len(str(abs(cell))) <= MAX_DIGITS
    if isinstance(cell, Decimal) and cell.is_finite():
        return len(format(cell, "f").replace(".", "").strip("-0")) <= MAX_DIGITS
    return False


def number_format(number: int | float | Decimal) -> str | None:
    if isinstance(number, Decimal):
        places = len(format(number, "f").partition(".")[2])
        return f"0.{'0' * min(places, MAX_DIGITS)}" if places else "0"
    # Left to itself, Excel shows twelve digits as 1.23457E+11.
    return "0" if isinstance(number, int) else None


def moment_format(cell: Any) -> str | None:
    """Nothing for what Excel cannot hold: a zone, an early date or a negative duration."""
    if getattr(cell, "tzinfo", None):
        return None
    if isinstance(cell, datetime.date) and (cell.year, cell.month) >= FIRST_SOUND_DAY:
        return "yyyy-mm-dd hh:mm:ss" if isinstance(cell, datetime.datetime) else "yyyy-mm-dd"
    if isinstance(cell, datetime.timedelta) and cell.days >= 0:
        return "[h]:mm:ss"
    return "hh:mm:ss" if isinstance(cell, datetime.time) else None


def width(cell: Any) -> int:
    text = f"{cell:,.2f}" if isinstance(cell, float) else text_of(cell)[:MAX_COLUMN_WIDTH]
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in text)
