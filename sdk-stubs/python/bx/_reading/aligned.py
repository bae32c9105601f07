"""Finds columns by how words line up, in fixed-width text and on a PDF's pages.

`pandas.read_fwf` would take titles for part of the table, and split names at their spaces.
"""

import io
import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from typing import NamedTuple
from unicodedata import east_asian_width

from bx._reading.cells import filled, has_values, is_value
from bx._reading.delimited import RULE, SAMPLE_CHARS, SEPARATORS
from bx._reading.reading import Row
from bx._reading.total_labels import Label, label_of

LINES_SAMPLED = 2000
MAX_TITLE_LINES = 50
MAX_WRAPPED_LINES = 4
WORD = re.compile(r"\S+")


class Word(NamedTuple):
    start: float
    end: float
    text: str


class Line(NamedTuple):
    number: int
    words: list[Word]
    space: float = 1
    """The widest gap that can lie within a phrase."""

    def phrases(self) -> list[Word]:
        return joined(self.words, self.space)


def joined(words: Iterable[Word], space: float) -> list[Word]:
    phrases: list[Word] = []
    for word in words:
        if phrases and word.start - phrases[-1].end <= space:
            start, end, text = phrases.pop()
            word = Word(start, max(end, word.end), f"{text} {word.text}"[:200])
        phrases.append(word)
    return phrases


def is_fixed_width(text: str) -> bool:
    sample = text[:SAMPLE_CHARS]
    lines = list(islice(lines_of(sample, True), 200))
    header = None if "\t" in sample else find_header(lines)
    if not header or any(mark in word.text for word in header.words for mark in SEPARATORS):
        return False
    below = [line for line in lines if line.number > header.number]
    # A title with wide spaces may stand above a table that has separators.
    marks = (";", "|", ',"', '",')
    separated = sum(any(m in word.text for word in line.words for m in marks) for line in below)
    spaced = sum(len(line.phrases()) > 1 for line in below)
    return spaced > len(below) / 2 > separated


def split(text: str) -> Iterator[Row]:
    # Some programs pad Chinese by its width on a screen, and some by its count of characters.
    sample = text[:SAMPLE_CHARS]
    is_by_width = min((True, False), key=lambda choice: raggedness(lines_of(sample, choice)))
    lines = list(islice(lines_of(text, is_by_width), LINES_SAMPLED))
    return to_rows(lines_of(text, is_by_width), lines)


def raggedness(lines: Iterable[Line]) -> int:
    words = [word for line in lines for word in line.words]
    return len({word.start for word in words}) + len({word.end for word in words})


def lines_of(text: str, is_by_width: bool) -> Iterator[Line]:
    for number, line in enumerate(io.StringIO(text, newline=None), start=1):
        if line.isspace() or RULE.fullmatch(line):
            continue
        line = line.lstrip("\f")
        if is_by_width and not line.isascii():
            line = "".join(f"{c}\0" if east_asian_width(c) in "WF" else c for c in line)
        words = [Word(m.start(), m.end(), m[0].replace("\0", "")) for m in WORD.finditer(line)]
        yield Line(number, words)


def find_header(lines: list[Line]) -> Line | None:
    """The line of labels with the most phrases, and the last of equals before values begin."""
    best, most = None, 2
    has_values_below = False
    for line in lines[:MAX_TITLE_LINES]:
        phrases = line.phrases()
        if any(is_value(phrase.text) for phrase in phrases):
            has_values_below |= best is not None
        elif len(phrases) > most or (len(phrases) == most and not has_values_below):
            is_text_record = best and [p.start for p in phrases] == [
                p.start for p in best.phrases()
            ]
            if not is_text_record:
                best, most, has_values_below = line, len(phrases), False
    if best:
        return best
    # Names may be only a space apart, or missing, above records that show the columns.
    records = [at for at, line in enumerate(lines[:MAX_TITLE_LINES]) if is_record(line)]
    return lines[max(records[0] - 1, 0)] if len(records) > 1 else None


def is_figure(text: str) -> bool:
    return text.isdigit() or is_value(text)


def is_record(line: Line) -> bool:
    phrases = line.phrases()
    return len(phrases) > 1 and any(is_value(phrase.text) for phrase in phrases)


def to_rows(lines: Iterable[Line], sample: list[Line]) -> Iterator[Row]:
    """A long text wraps onto lines that hold nothing else, and is put together again."""
    held = None
    for row in rows_by_line(lines, sample):
        at, *others = filled(row)
        text = row.cells[at]
        is_rest = held and at and not others and row.line <= held.line + MAX_WRAPPED_LINES
        if held and is_rest and may_continue(held, at, text):
            cells = list(held.cells)
            cells[at] = f"{cells[at]} {text}"
            held = Row(held.line, tuple(cells))
            continue
        if held:
            yield held
        held = row
    if held:
        yield held


def may_continue(above: Row, at: int, text: str) -> bool:
    are_texts = not any(cell == "" or is_value(cell) for cell in (above.cells[at], text))
    return are_texts and has_values(above) and label_of(above.cells[at]) is Label.NONE


def rows_by_line(lines: Iterable[Line], sample: list[Line]) -> Iterator[Row]:
    header = find_header(sample) or sample[0]
    columns = find_columns(header, [line for line in sample if line.number > header.number])
    borders = [(left.end + right.start) / 2 for left, right in pairwise(columns)]
    for line in lines:
        cells = [""] * len(columns)
        phrases = line.phrases()
        is_prose = len(phrases) == 1 and not is_value(line.words[-1].text)
        if line.number < header.number or (is_prose and line.number > header.number):
            for phrase in phrases:
                at = bisect(borders, phrase.start)
                cells[at] = f"{cells[at]} {phrase.text}".lstrip()
        else:
            for at, word in placed(line, columns, borders):
                cells[at] = f"{cells[at]} {word.text}".lstrip()
        yield Row(line.number, tuple(cells))


def placed(line: Line, columns: list[Word], borders: list[float]) -> Iterator[tuple[int, Word]]:
    """A word goes to the nearest column, unless it only continues a long cell."""
    at, end = 0, None
    for word in line.words:
        nearest = bisect(borders, (word.start + word.end) / 2)
        is_close = end is not None and word.start - end <= line.space
        if not (is_close and word.end <= columns[nearest].start):
            at = nearest
        end = word.end
        yield at, word


def columns_by_order(header: Line, records: list[Line]) -> list[Word]:
    """If each record has one phrase for each name. A printed sheet leaves no gap between them."""
    rows = [line.phrases() for line in (header, *records)]
    if len(set(map(len, rows))) > 1 or not records:
        return []
    columns = [
        Word(min(phrase.start for phrase in stack), max(phrase.end for phrase in stack), "")
        for stack in zip(*rows, strict=True)
    ]
    # Two names may be only a space apart, as may a code and the text after it.
    is_split = any(" " in p.text and is_figure(p.text.split()[0]) for row in rows for p in row)
    are_apart = all(left.end <= right.start for left, right in pairwise(columns))
    return columns if are_apart and not is_split else []


def find_columns(header: Line, below: list[Line]) -> list[Word]:
    """Columns lie between the gaps that run through the header and all typical records."""
    counts = Counter(len(line.phrases()) for line in below)
    usual = max(counts, key=lambda count: counts[count] * count**2, default=0)
    records = [line for line in below if len(line.phrases()) >= usual]
    if columns := columns_by_order(header, records):
        return columns
    words = sorted(word for line in (header, *records) for word in line.words)

    def texts(lines: Iterable[Line], span: Word) -> list[str]:
        inside = ([w.text for w in x.words if span.start <= w.start < span.end] for x in lines)
        return [" ".join(found) for found in inside if found]

    def are_one(left: Word, right: Word) -> bool:
        are_named = [bool(texts([header], span)) for span in (left, right)]
        cells = [texts(records, span) for span in (left, right)]
        if right.start - left.end > header.space:
            # A name may be flush left above figures that are flush right, as may a currency's sign.
            is_sign = set(cells[0]) <= {"$", "€", "£", "¥"}
            return is_sign and (not are_named[1] or (not are_named[0] and bool(cells[0])))
        has_values = any(all(map(is_figure, side)) for side in cells)
        return not (all(are_named) and all(cells) and has_values)

    for span in joined(words, 0):
        if columns and are_one(columns[-1], span):
            span = span._replace(start=columns.pop().start)
        columns.append(span)
    return columns
