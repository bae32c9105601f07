"""Tables in HTML, MHTML and SpreadsheetML, which reports often save as `.xls`, and in Word."""

import datetime
import email
import io
import re
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from lxml import etree

from bx._reading import encodings
from bx._reading.formulas import note_unstored
from bx._reading.grids import MAX_COLUMNS, Cell, Tables, join_pages, label_in, padded, rows_of
from bx._reading.reading import Reading, Row
from bx._reading.workbooks import plain

SPREADSHEET = "urn:schemas-microsoft-com:office:spreadsheet"
SPREADSHEET_ROOT = re.compile(r"<(\w+:)?Workbook\b")
END_OF_TABLE = re.compile("</table", re.IGNORECASE)
SS = f"{{{SPREADSHEET}}}"
W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"


def is_spreadsheetml(text: str) -> bool:
    return bool(SPREADSHEET_ROOT.search(text, 0, 2000)) and SPREADSHEET in text[:4000]


def tables_in_mhtml(content: bytes, reading: Reading) -> Tables:
    parts: list[list[Row]] = []
    for page in email.message_from_bytes(content.lstrip(b"\xef\xbb\xbf \r\n")).walk():
        body = page.get_payload(decode=True)
        if page.get_content_type() == "text/html" and isinstance(body, bytes):
            declared = None if body.isascii() else page.get_content_charset()
            parts += parts_in_html(encodings.decode(body, reading, declared), reading)
    return join_pages(parts)


def rows_in(content: bytes, tag: str, reading: Reading, **options: Any) -> Iterator[Any]:
    """Forgets each row once it has been used, since a whole tree takes 20 times the file's size."""
    try:
        for _, row in etree.iterparse(io.BytesIO(content), tag=tag, **options):
            yield row
            row.clear()
    except etree.XMLSyntaxError as error:
        raise reading.refuse("its markup is damaged or cut short.", error.lineno) from None


def count(attribute: str | None, default: int) -> int:
    return int(attribute) if attribute and re.fullmatch(r"[1-9]\d{0,8}", attribute) else default


def parts_in_html(text: str, reading: Reading) -> Iterator[list[Row]]:
    grids: dict[Any, list[list[Cell]]] = {}
    for row in rows_in(text.encode(), "tr", reading, html=True, encoding="utf-8"):
        # A row that holds a table only lays out the page.
        if row.find(".//table") is None:
            cells = [html_cell(cell) for cell in row.iter("td", "th")]
            grids.setdefault(next(row.iterancestors("table"), None), []).append(cells)
    if grids and not END_OF_TABLE.search(text):
        reading.notes.append("Its table is not closed, so the file may have been cut short.")
    return map(rows_of, grids.values())


def html_cell(cell: Any) -> Cell:
    if len(cell):
        etree.strip_elements(cell, "script", "style", etree.Comment, with_tail=False)
        for block in cell.iter("br", "p", "div"):
            block.tail = f" {block.tail or ''}"
    text = " ".join(("".join(cell.itertext()) if len(cell) else cell.text or "").split())
    return Cell(text, count(cell.get("colspan"), 1), count(cell.get("rowspan"), 1))


def sheets_in_spreadsheetml(text: str, reading: Reading) -> Tables:
    sheets: Tables = {}
    unstored = []
    merged: dict[int, tuple[Any, int]] = {}
    sheet, line = None, 0
    for row in rows_in(text.lstrip().encode(), f"{SS}Row", reading, encoding="utf-8"):
        if (parent := next(row.iterancestors(f"{SS}Worksheet"), row)) is not sheet:
            sheet, line = parent, 0
            merged.clear()
        line = count(row.get(f"{SS}Index"), line + 1)
        cells: list[Any] = []
        for cell in row.iterchildren(f"{SS}Cell"):
            # Index skips empty cells, and those that a merged cell above covers.
            cells += [""] * (min(count(cell.get(f"{SS}Index"), 0), MAX_COLUMNS) - 1 - len(cells))
            data = next(cell.iterchildren(f"{SS}Data"), None)
            if data is None and cell.get(f"{SS}Formula"):
                unstored.append(line)
            cells.append("" if data is None else typed(data))
            if down := count(cell.get(f"{SS}MergeDown"), 0):
                merged[len(cells) - 1] = label_in(cells[-1]), line + down
            cells += [""] * min(count(cell.get(f"{SS}MergeAcross"), 0), MAX_COLUMNS - len(cells))
        if any(cell != "" for cell in cells):
            for column, (label, bottom) in merged.items():
                if line <= bottom and column < len(cells) and cells[column] == "":
                    cells[column] = label
            sheets.setdefault(parent.get(f"{SS}Name", ""), []).append(Row(line, tuple(cells)))
    note_unstored(unstored, reading)
    return {name: padded(rows) for name, rows in sheets.items()}


def typed(data: Any) -> Any:
    text = ("".join(data.itertext()) if len(data) else data.text or "").strip()
    try:
        match data.get(f"{SS}Type"):
            case "Number":
                return int(text) if text.isdigit() else plain(float(text))
            case "DateTime":
                return datetime.datetime.fromisoformat(text)
            case "Boolean":
                return text == "1"
    except ValueError:
        pass
    return text


def tables_in_word(document: bytes, reading: Reading) -> Tables:
    """python-docx would miss text in tracked changes and in form fields."""
    grids: dict[Any, list[list[Cell]]] = {}
    for row in rows_in(document, f"{W}tr", reading):
        if row.find(f".//{W}tbl") is None and row.find(f"{W}trPr/{W}del") is None:
            indent = [Cell("")] * min(setting(row, "trPr", "gridBefore", 0), MAX_COLUMNS)
            cells = indent + [word_cell(cell) for cell in row.iter(f"{W}tc")]
            grid = grids.setdefault(next(row.iterancestors(f"{W}tbl"), None), [])
            grid.append(with_merged_labels(cells, grid[-1] if grid else []))
    return join_pages(map(rows_of, grids.values()))


def with_merged_labels(cells: list[Cell], above: list[Cell]) -> list[Cell]:
    def by_column(row: list[Cell]) -> Iterator[tuple[int, Cell]]:
        return zip(accumulate((cell.columns for cell in row), initial=0), row, strict=False)

    labels = {column: label_in(cell.value) for column, cell in by_column(above)}
    return [
        cell._replace(value=labels.get(column, "")) if cell.value is None else cell
        for column, cell in by_column(cells)
    ]


def word_cell(cell: Any) -> Cell:
    """Its value is None if it is merged with the cell above."""
    columns = setting(cell, "tcPr", "gridSpan", 1)
    merge = cell.find(f"{W}tcPr/{W}vMerge")
    if merge is not None and merge.get(f"{W}val") != "restart":
        return Cell(None, columns)
    nodes = cell.iter(f"{W}t", f"{W}p", f"{W}br", f"{W}tab", f"{W}noBreakHyphen")
    text = "".join(
        node.text or "" if node.tag == f"{W}t" else "-" if node.tag.endswith("Hyphen") else " "
        for node in nodes
    )
    return Cell(" ".join(text.split()), columns)


def setting(element: Any, group: str, name: str, default: int) -> int:
    found = element.find(f"{W}{group}/{W}{name}")
    return default if found is None else count(found.get(f"{W}val"), default)
