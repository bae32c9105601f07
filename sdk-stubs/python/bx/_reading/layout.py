"""Finds the records among a sheet's titles, totals and footnotes."""

import re
from collections.abc import Iterator
from itertools import islice, zip_longest
from typing import Any

from bx._reading import groups, header
from bx._reading.cells import filled, has_values, is_gap, is_number, is_value
from bx._reading.header import ROWS_SAMPLED
from bx._reading.reading import Column, Reading, Row
from bx._reading.totals import find_totals

MAX_UNIT_CHARS = 12
MAX_ROWS_TO_DROP = 20
FOOTNOTE = re.compile(
    r"#(?!\d)|[*©]|\(?\d+ (rows?|records?)\b|备注|注[:：]|制表|制单|审核|打印|说明|数据来源"
    r"|(notes?|sources?) ?\d? ?[:.–-]|page:? ?\d|(generated|exported|printed|created|end of)\b",
    re.IGNORECASE,
)
PAGE_NUMBER = re.compile(r"(page|seite|página|第) ?\d+ ?((of|von|de|/) ?\d+|页.*)?", re.IGNORECASE)
DIGITS = re.compile(r"\s*\d+")


def columns_of(source: Iterator[Row], reading: Reading) -> list[Column]:
    labels, rows = first_records(source, reading)
    lines = [row.line for row in rows]
    columns = zip_longest(labels, *(row.cells for row in rows), fillvalue="")
    used = [column for column in columns if any(cell != "" for cell in column)]
    names = header.unique_names([column[0] for column in used])
    return [Column(name, column[1:], lines) for name, column in zip(names, used, strict=True)]


def first_records(source: Iterator[Row], reading: Reading) -> tuple[list[Any], list[Row]]:
    if reading.nrows is None:
        return records_in(list(source), reading)
    # How many rows it takes depends on how many of them prove to be totals.
    rows: list[Row] = []
    notes = len(reading.notes)
    while True:
        wanted = 2 * len(rows) or reading.nrows + ROWS_SAMPLED
        rows += islice(source, wanted - len(rows))
        labels, records = records_in(rows.copy(), reading)
        if len(records) > reading.nrows or len(rows) < wanted:
            return labels, records[: reading.nrows]
        del reading.notes[notes:]


def records_in(rows: list[Row], reading: Reading) -> tuple[list[Any], list[Row]]:
    if not rows:
        raise reading.refuse("it is empty.")
    found = header.locate(rows, reading)
    titles, tiers = rows[: found.start], rows[found.start : found.stop]
    del rows[: found.stop]
    labels = header.join(tiers)
    if tiers:
        drop_units(rows, reading)
        drop_page_breaks(rows, titles, tiers, reading)
    if reading.only_totals or not reading.keep_footer:
        rows, group_labels = without_totals(rows, labels, reading)
    else:
        group_labels = []
    labels += group_labels
    if tiers:
        check_lengths(rows[: reading.nrows], Row(tiers[-1].line, tuple(labels)), reading)
    return labels, rows


def drop_units(rows: list[Row], reading: Reading) -> None:
    """A record would have more to say than a word above each of some numbers."""
    if len(rows) < 2 or has_values(rows[0]):
        return
    record = next(filter(has_values, rows[1:4]), rows[1])
    pairs = list(zip_longest(rows[0].cells, record.cells, fillvalue=""))
    is_above_values = all(len(a) <= MAX_UNIT_CHARS and is_value(b) for a, b in pairs if a)
    has_unit = not all(map(is_gap, rows[0].cells))
    if has_unit and filled(rows[0]) == [0] and len(pairs) > 1:
        return  # It is a group's heading.
    if is_above_values and (has_unit or any(b != "" and not a for a, b in pairs)):
        reading.note_lines("Skipped as a row of units", [rows.pop(0).line])


def drop_page_breaks(
    rows: list[Row], titles: list[Row], tiers: list[Row], reading: Reading
) -> None:
    """A printed report repeats its titles and its header, with another page number."""
    headers = {tier.cells for tier in tiers if len(filled(tier)) > 1}
    forms = {DIGITS.sub("", str(title.cells)) for title in titles}

    def is_furniture(row: Row) -> bool:
        text = " ".join(map(str, row.cells)).strip()
        return DIGITS.sub("", str(row.cells)) in forms or bool(PAGE_NUMBER.fullmatch(text))

    repeats = {index for index, row in enumerate(rows) if row.cells in headers}
    for index in sorted(repeats):
        while (index := index - 1) >= 0 and index not in repeats and is_furniture(rows[index]):
            repeats.add(index)
    reading.note_lines("Skipped repeats of the header", [rows[i].line for i in sorted(repeats)])
    if repeats:
        rows[:] = [row for index, row in enumerate(rows) if index not in repeats]


def without_totals(
    rows: list[Row], labels: list[Any], reading: Reading
) -> tuple[list[Row], list[str]]:
    """A total among the records would double every sum. Also names any column that it adds."""
    footnotes = take_footnotes(rows)
    totals = find_totals(rows, labels, reading)
    if reading.only_totals:
        return [rows[index] for index in sorted(totals.certain)], []

    def lines(indexes: Any) -> list[int]:
        return [rows[index].line for index in sorted(indexes)]

    aside = totals.certain
    reading.note_lines(
        "Set aside as totals or footnotes",
        lines(aside) + [row.line for row in footnotes],
        "only_totals=True reads the totals, and keep_footer=True every row.",
    )
    if reading.nrows is None or len(rows) - len(aside) <= reading.nrows:
        reading.note_lines("Totals that the rows do not add up to", lines(totals.unequal))

    added = []
    if headings := groups.find_headings(rows, aside):
        reading.note_lines("Moved group headings into their records", lines(headings))
        spare = max(len(labels), max(filled(row)[-1] + 1 for row in rows))
        if groups.name_groups(rows, headings, aside, spare) and spare == len(labels):
            added = ["group"]
    kept = [row for i, row in enumerate(rows) if i not in aside and i not in headings]

    doubtful = set(lines(totals.doubtful))
    positions = [at for at, row in enumerate(kept[: reading.nrows]) if row.line in doubtful]
    reading.note_lines(
        "Kept, but cannot tell whether they are totals, which sums would count twice",
        [kept[at].line for at in positions],
        f"If so, df.drop({positions})." if len(positions) <= MAX_ROWS_TO_DROP else "",
    )
    return kept, added


def take_footnotes(rows: list[Row]) -> list[Row]:
    width = max((len(filled(row)) for row in rows[:ROWS_SAMPLED]), default=0)
    end = len(rows)
    while width > 1 and end > 1 and is_footnote(rows[end - 1], rows[end - 2]):
        end -= 1
    footnotes = rows[end:]
    del rows[end:]
    return footnotes


def is_footnote(row: Row, above: Row) -> bool:
    text, *others = (row.cells[position] for position in filled(row))
    if is_value(text) or (others and not (FOOTNOTE.match(text) and re.search("[:：]", text))):
        return False
    if any(map(is_number, others)):
        return False
    return bool(FOOTNOTE.match(text)) or (row.line > above.line + 1 and " " in text)


def check_lengths(rows: list[Row], names: Row, reading: Reading) -> None:
    width = len(names.cells)
    for row in rows:
        if len(row.cells) > width and any(row.cells[width:]):
            raise reading.refuse(
                f"it has {filled(row)[-1] + 1} cells, and the header on line {names.line} has "
                f"{width}. Quote a cell that holds {reading.sep!r}, or pass sep= or header_row=.",
                row.line,
            )
    named = filled(names)[-1] + 1
    short = [row.line for row in rows if len(row.cells) < named]
    reading.note_lines("Filled with gaps, having fewer cells than the header", short)
