"""Finds the rows that name the columns, among a sheet's titles, and joins them."""

import datetime
import re
import statistics
from collections import Counter
from itertools import zip_longest
from typing import Any

from bx._reading import codes, dates
from bx._reading.cells import cell_at, filled, has_values, is_gap, is_moment, is_value
from bx._reading.reading import Reading, Row

MAX_TITLE_ROWS = 50
MAX_HEADER_ROWS = 3
ROWS_SAMPLED = 200
YEAR = re.compile(r"(19|20)\d\d")


def locate(rows: list[Row], reading: Reading) -> range:
    """The positions of the header's rows."""
    if reading.header_row == 0:
        return range(0)
    if reading.header_row:
        chosen = [reading.header_row] if isinstance(reading.header_row, int) else reading.header_row
        indexes = [index_of(line, rows, reading) for line in chosen]
        return range(min(indexes), max(indexes) + 1)

    sample = rows[:ROWS_SAMPLED]
    top = bottom = find_header(sample)
    while bottom - top + 1 < MAX_HEADER_ROWS:
        if has_tier_below(sample[bottom : bottom + MAX_HEADER_ROWS + 1]):
            bottom += 1
        elif top and is_tier_above(sample[top - 1], sample[top : bottom + 1]):
            top -= 1
        else:
            break
    if top == bottom:
        check_is_header(sample[top], sample[top + 1 :], reading)
    advice = "Pass header_row= if that is wrong."
    reading.note_lines("Skipped above the header", [row.line for row in rows[:top]], advice)
    if top < bottom:
        reading.note_lines("Joined as the header", [r.line for r in rows[top : bottom + 1]], advice)
    return range(top, bottom + 1)


def index_of(line: int, rows: list[Row], reading: Reading) -> int:
    index = next((index for index, row in enumerate(rows) if row.line == line), None)
    if index is None:
        problem = f"line {line} is empty or past the end. header_row counts from 1."
        raise reading.refuse(problem, code="invalid_arguments")
    return index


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
    # A statement may start with a small table of balances.
    starts_anew = sample[widest].line > sample[widest - 1].line + 1 and not has_values(
        sample[widest]
    )
    return widest if (are_labels or starts_anew) and is_above_values else rivals[0]


def span(row: Row, margin: int) -> int:
    """An empty corner cell counts, since an index or a pivot table leaves one."""
    positions = filled(row)
    return len(positions) + (positions[0] == margin + 1)


def is_setting(row: Row) -> bool:
    """Such as `Period:,March`."""
    has_colon = [str(row.cells[position]).endswith((":", "：")) for position in filled(row)]
    return has_colon[:2] == [True, False]


def spans_columns(upper: Row, lower: Row) -> bool:
    """As "Opening" does, above "Debit" and "Credit"."""
    return any(
        cell_at(upper, at + 1) in ("", upper.cells[at])
        and "" not in (cell_at(lower, at), cell_at(lower, at + 1))
        and lower.cells[at] != upper.cells[at]
        for at in filled(upper)
    )


def has_repeats(row: Row) -> bool:
    labels = [row.cells[at] for at in filled(row)]
    return len(set(labels)) < len(labels)


def has_tier_below(rows: list[Row]) -> bool:
    """A first record could span columns too, but would not have words above every figure."""
    if len(rows) < 3:
        return False
    upper, lower, *records = rows
    added = [at for at in filled(lower) if lower.cells[at] != cell_at(upper, at)]
    labels = [lower.cells[at] for at in added]
    if any(map(is_value, labels)):
        periods = [label for label in labels if is_value(label)]
        are_periods = all(YEAR.fullmatch(str(label)) or is_moment(label) for label in periods)
        return are_periods and len(periods) == len(labels) and len(set(periods)) < len(periods)
    over_values = [at for at in added if any(is_value(cell_at(row, at)) for row in records)]
    if not spans_columns(upper, lower):
        # Names may also wrap onto a second row. Units do too, but only above figures.
        names = [str(lower.cells[at]) for at in over_values if not is_gap(lower.cells[at])]
        are_names = len(names) > 1 or any(map(codes.is_name_of_an_amount, names))
        return are_names and len(over_values) < len(added) and len(set(names)) == len(names)
    is_staggered = any(cell_at(lower, at) in ("", upper.cells[at]) for at in filled(upper))
    fills_a_hole = is_staggered and any(cell_at(upper, at) == "" for at in added)
    return (len(over_values) > 1 or fills_a_hole) and not all(map(is_gap, labels))


def is_tier_above(upper: Row, tiers: list[Row]) -> bool:
    """A title or a report's settings could span columns too, but would not fit into them."""
    lower = tiers[0]
    is_setting = any(mark in str(cell) for cell in upper.cells for mark in ":：")
    names = Row(lower.line, tuple(join(tiers)))
    if is_setting or upper.line + 1 < lower.line or not spans_columns(upper, names):
        return False
    positions = filled(upper)
    is_indented = positions[0] > filled(names)[0]
    if len(positions) == 1:
        return is_indented and has_repeats(lower)
    is_staggered = any(cell_at(lower, at) in ("", upper.cells[at]) for at in positions)
    spanning = [at for at in positions if cell_at(upper, at + 1) in ("", upper.cells[at])]
    heads_repeats = lower.cells.count(cell_at(lower, spanning[0])) > 1
    return is_staggered or is_indented or heads_repeats


def join(tiers: list[Row]) -> list[Any]:
    """A label also stands for the empty cells to its right, as far as there are labels below."""
    if len(tiers) == 1:
        return list(tiers[0].cells)
    names = []
    carried = [""] * len(tiers)
    for stack in zip_longest(*(tier.cells for tier in tiers), fillvalue=""):
        labels = [to_name(label) for label in stack]
        for depth, label in enumerate(labels):
            is_leaf = not any(below not in ("", label) for below in labels[depth + 1 :])
            if label:
                carried[depth:] = ["" if is_leaf else label] + [""] * (len(tiers) - depth - 1)
            elif is_leaf:
                carried[depth] = ""
            labels[depth] = label or carried[depth]
        names.append(" ".join(dict.fromkeys(filter(None, labels))))
    return names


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


def unique_names(labels: list[Any]) -> list[str]:
    names: dict[str, None] = {}
    repeats: Counter[str] = Counter()
    for position, label in enumerate(labels, start=1):
        name = stem = to_name(label) or f"column_{position}"
        while name in names:
            repeats[stem] += 1
            name = f"{stem}_{repeats[stem] + 1}"
        names[name] = None
    return list(names)


def to_name(label: Any) -> str:
    text = dates.to_text(label) if isinstance(label, datetime.datetime) else str(label)
    return " ".join(text.split())
