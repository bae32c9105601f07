"""Finds the table among a sheet's titles, totals and footnotes."""

import datetime
import re
import statistics
from collections import Counter
from collections.abc import Iterator
from itertools import islice, zip_longest
from typing import Any

from bx._reading import dates, numbers
from bx._reading.kinds import is_gap
from bx._reading.reading import Column, Reading, Row

MAX_TITLE_ROWS = 50
ROWS_SAMPLED = 200
MAX_UNIT_CHARS = 12
TOTAL = re.compile(
    r"((grand |sub[- ]?)?totals?|sum|summe|gesamt(summe)?|totale|totaal|total g[eé]n[eé]ral"
    r"|[合总總小共]\s*[计計])\s*[:：]?",
    re.IGNORECASE,
)
FOOTNOTE = re.compile(
    r"[#*©]|\(?\d+ (rows?|records?)\b|备注|注[:：]|制表|说明|数据来源"
    r"|(notes?|source|generated|exported|printed|created|page|end of|total)\b",
    re.IGNORECASE,
)
YEAR = re.compile(r"(19|20)\d\d")


def columns_of(source: Iterator[Row], reading: Reading) -> list[Column]:
    limit = None if reading.nrows is None else reading.nrows + ROWS_SAMPLED
    rows = list(islice(source, limit))
    if not rows:
        raise reading.refuse("it is empty.")

    header = take_header(rows, reading)
    if header:
        drop_units(rows, reading)
        drop_repeated_headers(rows, header, reading)
    if not reading.keep_footer:
        drop_footer(rows, reading)
    rows = rows[: reading.nrows]
    if header:
        check_lengths(rows, header, reading)

    lines = [row.line for row in rows]
    labels = header.cells if header else ()
    columns = zip_longest(labels, *(row.cells for row in rows), fillvalue="")
    used = [column for column in columns if any(cell != "" for cell in column)]
    names = unique_names([column[0] for column in used])
    return [Column(name, column[1:], lines) for name, column in zip(names, used, strict=True)]


def take_header(rows: list[Row], reading: Reading) -> Row | None:
    """Removes the header, and whatever is above it."""
    if reading.header_row == 0:
        return None
    if reading.header_row:
        index = next((i for i, row in enumerate(rows) if row.line == reading.header_row), None)
        if index is None:
            problem = (
                f"line {reading.header_row} is empty or past the end. header_row counts from 1."
            )
            raise reading.refuse(problem, code="invalid_arguments")
    else:
        index = find_header(rows[:ROWS_SAMPLED])
        check_is_header(rows[index], rows[index + 1 : ROWS_SAMPLED], reading)
        titles = [row.line for row in rows[:index]]
        reading.note_lines("Skipped above the header", titles, "Pass header_row= if that is wrong.")
    header = rows[index]
    del rows[: index + 1]
    return header


def find_header(sample: list[Row]) -> int:
    """Usually the first row that spans the table; titles and settings above it are narrower."""
    margin = min(filled(row)[0] for row in sample)
    widths = [0 if is_setting(row) else span(row, margin) for row in sample]
    top = widths[:MAX_TITLE_ROWS]
    widest = top.index(max(top))

    # A row below the header is the widest if a column has no name, or a row has a cell too many.
    least = max(2, min(max(top) // 2 + 1, statistics.median_low(widths)))
    rivals = [i for i in range(widest) if widths[i] >= least and not has_values(sample[i])]
    if not rivals:
        return widest
    are_labels = not any(map(has_values, sample[rivals[0] : widest + 1]))
    is_above_values = any(map(has_values, sample[widest + 1 : widest + 2]))
    return widest if are_labels and is_above_values else rivals[0]


def span(row: Row, margin: int) -> int:
    """An empty corner cell counts, since an index or a pivot table leaves one."""
    positions = filled(row)
    return len(positions) + (positions[0] == margin + 1)


def is_setting(row: Row) -> bool:
    """Such as `Period:,March`."""
    has_colon = [str(row.cells[position]).endswith((":", "：")) for position in filled(row)]
    return has_colon[:2] == [True, False]


def filled(row: Row) -> list[int]:
    return [position for position, cell in enumerate(row.cells) if cell != ""]


def is_value(cell: Any) -> bool:
    return not isinstance(cell, str) or numbers.is_number(cell) or dates.is_date(cell)


def has_values(row: Row) -> bool:
    return any(map(is_value, row.cells))


def check_is_header(header: Row, below: list[Row], reading: Reading) -> None:
    """Without this, a file that has no header would lose its first record to the column names."""
    over_values = [
        (label, cell)
        for label, cell in zip(header.cells, below[0].cells if below else (), strict=False)
        if label != "" and is_value(cell)
    ]
    if not over_values or not all(is_value(label) for label, _ in over_values):
        return
    # A pivot table's columns are named by years, by dates or by counting.
    labels = [str(label) for label, _ in over_values]
    is_counting = len(labels) > 2 and labels[:3] in (["0", "1", "2"], ["1", "2", "3"])
    are_dates = all(is_moment(label) and not is_moment(cell) for label, cell in over_values)
    if not (is_counting or are_dates or all(map(YEAR.fullmatch, labels))):
        raise reading.refuse(
            "it holds values where column names should be. Pass header_row=0 if the file has no "
            "header, or else header_row= with the header's line number.",
            header.line,
            "ambiguous_file",
        )


def is_moment(cell: Any) -> bool:
    return dates.is_date(cell) if isinstance(cell, str) else isinstance(cell, datetime.date)


def drop_units(rows: list[Row], reading: Reading) -> None:
    """A record would have more to say than a word above each of some numbers."""
    if len(rows) < 2 or has_values(rows[0]):
        return
    pairs = list(zip_longest(rows[0].cells, rows[1].cells, fillvalue=""))
    is_above_values = all(len(a) <= MAX_UNIT_CHARS and is_value(b) for a, b in pairs if a)
    has_unit = not all(map(is_gap, rows[0].cells))
    if is_above_values and (has_unit or any(b != "" and not a for a, b in pairs)):
        reading.note_lines("Skipped as a row of units", [rows.pop(0).line])


def drop_repeated_headers(rows: list[Row], header: Row, reading: Reading) -> None:
    if len(filled(header)) > 1 and (lines := [r.line for r in rows if r.cells == header.cells]):
        reading.note_lines("Skipped repeats of the header", lines)
        rows[:] = [row for row in rows if row.cells != header.cells]


def drop_footer(rows: list[Row], reading: Reading) -> None:
    """A row of totals among the records would double every sum."""
    if not rows or max(len(filled(row)) for row in rows[:ROWS_SAMPLED]) < 2:
        return
    end = len(rows)
    while end > 1 and (is_total(rows[end - 1]) or is_footnote(rows[end - 1], rows[end - 2])):
        end -= 1
    lines = [row.line for row in rows[end:]]
    reading.note_lines("Left out as totals or footnotes", lines, "keep_footer=True keeps them.")
    del rows[end:]
    subtotals = [row.line for row in rows if TOTAL.fullmatch(str(row.cells[0])) and is_total(row)]
    reading.note_lines("Kept, though they look like totals", subtotals)


def is_total(row: Row) -> bool:
    labels = [cell for cell in row.cells if cell != "" and not is_value(cell)]
    # A record's date would be no total, and "Total" is also a company.
    is_dated = any(map(is_moment, row.cells))
    return len(labels) == 1 and bool(TOTAL.fullmatch(labels[0])) and not is_dated


def is_footnote(row: Row, above: Row) -> bool:
    text, *others = (row.cells[position] for position in filled(row))
    if others or is_value(text):
        return False
    return bool(FOOTNOTE.match(text)) or (row.line > above.line + 1 and " " in text)


def check_lengths(rows: list[Row], header: Row, reading: Reading) -> None:
    width = len(header.cells)
    for row in rows:
        if len(row.cells) > width and any(row.cells[width:]):
            raise reading.refuse(
                f"it has {filled(row)[-1] + 1} cells, and the header on line {header.line} has "
                f"{width}. Quote a cell that holds {reading.sep!r}, or pass sep= or header_row=.",
                row.line,
            )
    named = filled(header)[-1] + 1
    short = [row.line for row in rows if len(row.cells) < named]
    reading.note_lines("Filled with gaps, having fewer cells than the header", short)


def unique_names(labels: list[Any]) -> list[str]:
    names: dict[str, None] = {}
    repeats: Counter[str] = Counter()
    for position, label in enumerate(labels, start=1):
        text = dates.to_text(label) if isinstance(label, datetime.datetime) else str(label)
        name = stem = " ".join(text.split()) or f"column_{position}"
        while name in names:
            repeats[stem] += 1
            name = f"{stem}_{repeats[stem] + 1}"
        names[name] = None
    return list(names)
