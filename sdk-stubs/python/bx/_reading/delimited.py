"""Splits CSV and its relatives into rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import dropwhile

from bx._reading import numbers
from bx._reading.reading import Reading, Row

# A tie goes to the first: commas are often part of a value, and tabs hardly ever.
SEPARATORS = "\t;|,"
ONE_COLUMN = "\x1f"
DECLARATION = re.compile(r'\s*"?sep=(.)"?[,;\t ]*(?=[\r\n])', re.IGNORECASE)
# The lines that printed reports and Markdown draw between rows.
RULE = re.compile(r"(?=.*(?:---|===|___|───))[-=_+|:─│┼\s]+")
SAMPLE_CHARS = 65_000
MAX_POOLED_TEXTS = 20_000


def split(text: str, reading: Reading) -> Iterator[Row]:
    """Also settles `reading.sep`, which is evidence of how numbers are written."""
    if declaration := DECLARATION.match(text):
        text = text[declaration.end() :]
        reading.sep = reading.sep or declaration[1]
    reading.sep = reading.sep or find_separator(text[:SAMPLE_CHARS])
    # A StringIO would take four bytes for each character.
    lines = io.TextIOWrapper(io.BytesIO(text.encode(errors="replace")), encoding="utf-8")
    return parse(lines, reading.sep, reading)


def find_separator(sample: str) -> str:
    lines = [line for line in io.StringIO(sample, newline=None) if line.strip()]
    lines = [line for line in lines if not RULE.fullmatch(line)] or lines
    if (
        len(lines) > 1
        and "," not in lines[0]
        and all(numbers.is_number(x.strip()) for x in lines[1:])
    ):
        return ONE_COLUMN
    scores = {separator: regularity(lines, separator) for separator in SEPARATORS}
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] else ONE_COLUMN


def regularity(lines: list[str], separator: str) -> float:
    """How well the separator splits the rows evenly. Titles above the table do not count."""
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    widths = [len(row) for row in rows]
    table = list(dropwhile(lambda width: width < 2, widths))
    counts = Counter(width for width in table if width > 1)
    is_in_most_rows = counts.total() >= max(len(table) / 2, 2)
    if not counts or not (is_in_most_rows or widths[0] > 1):
        return 0
    return (counts.total() + max(counts.values())) / len(widths)


def parse(lines: Iterator[str], separator: str, reading: Reading) -> Iterator[Row]:
    source: list[str] = []

    def remembering() -> Iterator[str]:
        for line in lines:
            source.append(line)
            yield line if line.endswith("\n") else f"{line}\n"

    # Most columns repeat a few values, and one copy of each saves most of the memory.
    pool: dict[str, str] = {}
    number = 1
    try:
        for raw in csv.reader(remembering(), delimiter=separator, skipinitialspace=True):
            if raw and (len(source) > 1 or raw[-1].endswith("\n")):
                check_quotes(raw, "".join(source), separator)
            cells = list(map(str.strip, raw))
            if any(cells) and not (source[0][0] in "-=_+|─ " and RULE.fullmatch(source[0])):
                yield Row(number, tuple(map(pool.setdefault, cells, cells)))
            number += len(source)
            source.clear()
            if len(pool) > MAX_POOLED_TEXTS:
                pool.clear()
    except csv.Error:
        limit = f"{csv.field_size_limit():,} characters"
        problem = (
            f'a quote is not closed, or a cell is over {limit}. Write a quote in a cell as "".'
        )
        raise reading.refuse(problem, number) from None


def check_quotes(cells: list[str], source: str, separator: str) -> None:
    """The parser forgives an open quote, and would swallow the rows up to the next one."""
    for cell in cells:
        if "\n" in cell:
            _, found, rest = source.partition('"' + cell.rstrip(" ").replace('"', '""'))
            if not found or rest.replace(" ", "")[:2] not in ('"', '"\n', f'"{separator}'):
                raise csv.Error
