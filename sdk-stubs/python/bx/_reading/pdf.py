"""Tables in a PDF's text: by their ruled lines, or else by how their words line up."""

import io
from collections.abc import Iterator
from typing import Any

import pdfplumber
from pdfplumber.utils import cluster_objects

from bx._reading import aligned
from bx._reading.aligned import Line, Word
from bx._reading.cells import is_number
from bx._reading.grids import Cell, Tables, join_pages, rows_of
from bx._reading.layout import PAGE_NUMBER
from bx._reading.reading import Reading, Row

POINTS_OF_PLAY = 3


def tables_in(content: bytes, reading: Reading) -> Tables:
    ruled: list[list[Row]] = []
    lines: list[Line] = []
    without_text, without_rules = [], []
    is_ruled_throughout = True
    for number, words, tables in pages_of(content, reading):
        text = cluster_objects(words, "top", POINTS_OF_PLAY)
        for line in without_furniture([to_line(0, line) for line in text], lines[:1]):
            lines.append(line._replace(number=len(lines) + 1))
        if not words:
            without_text.append(number)
        elif not tables:
            without_rules.append(number)
        for box, grid in tables:
            is_ruled_throughout &= holds_every_record(box, grid, text)
            ruled.append(rows_of([Cell(" ".join((c or "").split())) for c in row] for row in grid))

    if not lines:
        raise reading.refuse("it holds no text. bx does not recognise text in scans.")
    reading.note_lines("Found no text, so perhaps a scan", without_text, noun="page")
    if is_ruled_throughout and any(len(table) > 1 for table in ruled):
        reading.note_lines("Found no ruled table", without_rules, noun="page")
        return join_pages(ruled)
    if not aligned.find_header(lines):
        return {}
    reading.notes.append("Told the columns from how the words line up. Check the result.")
    return {"Table 1": list(aligned.to_rows(lines, lines))}


def pages_of(content: bytes, reading: Reading) -> Iterator[tuple[int, list[Any], list[Any]]]:
    try:
        with pdfplumber.open(io.BytesIO(content)) as document:
            pages = document.pages[: reading.max_pages]
            reading.is_partial = len(pages) < len(document.pages)
            for page in pages:
                tables = [(t.bbox, t.extract()) for t in page.find_tables() if len(t.columns) > 1]
                yield page.page_number, page.extract_words(), tables
                page.close()
    except MemoryError:
        raise
    except Exception:
        # pdfminer answers damage with errors of every kind.
        raise reading.refuse("this PDF is damaged, or has a password.") from None


def to_line(number: int, words: list[Any]) -> Line:
    spans = sorted(Word(word["x0"], word["x1"], word["text"]) for word in words)
    return Line(number, spans, space=0.7 * max(word["height"] for word in words))


def without_furniture(page: list[Line], first_of_all: list[Line]) -> Iterator[Line]:
    """Leaves out page numbers, and a title that every page repeats."""
    for line in page:
        text = " ".join(word.text for word in line.words)
        is_title = line is page[0] and any(line.words == first.words for first in first_of_all)
        if not (is_title or PAGE_NUMBER.fullmatch(text)):
            yield line


def holds_every_record(box: Any, grid: list[list[str | None]], text: list[list[Any]]) -> bool:
    """Not so where only the columns are ruled, or only some of the rows are boxed or shaded."""
    for cell in (cell for row in grid for cell in row if cell and "\n" in cell):
        if all(map(is_number, cell.splitlines())):
            return False
    _, top, _, bottom = box
    reach = min((bottom - top) / len(grid), 30)
    beside = (
        to_line(0, words).phrases()
        for words in text
        if bottom <= words[0]["top"] < bottom + reach or top - reach < words[0]["bottom"] <= top
    )
    return not any(
        len(phrases) >= max(len(grid[0]) - 1, 2) and any(is_number(p.text) for p in phrases)
        for phrases in beside
    )
