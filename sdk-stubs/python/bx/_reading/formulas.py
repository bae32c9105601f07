"""Finds the cells of a sheet that calamine gives as empty, though they are not."""

import io
import posixpath
import re
import zipfile
from collections import defaultdict
from itertools import chain, pairwise
from typing import Any

from bx._reading.archives import ZIP
from bx._reading.reading import Reading

XLSX_PART = "xl/workbook.xml"
ODS_PART = "content.xml"
ODS_ERROR = re.compile(b'value-type="error"')
FORMULA_OR_ERROR = re.compile(rb"""<f[ >/]|:f[ >/]|t=["']e["']""")
CHUNK_BYTES = 1 << 20


def note_faults(content: bytes, sheet: str, reading: Reading) -> None:
    if not content.startswith(ZIP):
        return note_faults_in_xls(content, sheet, reading)
    archive = zipfile.ZipFile(io.BytesIO(content))
    if XLSX_PART in archive.namelist():
        note_faults_in_xlsx(archive, sheet, reading)
    elif ODS_PART in archive.namelist() and holds(archive, ODS_PART, ODS_ERROR):
        reading.notes.append("The workbook has error cells, such as #REF!, which count as gaps.")


def holds(archive: zipfile.ZipFile, name: str, pattern: re.Pattern[bytes]) -> bool:
    with archive.open(name) as stream:
        chunks = chain([b""], iter(lambda: stream.read(CHUNK_BYTES), b""))
        return any(pattern.search(last[-30:] + chunk) for last, chunk in pairwise(chunks))


def note_faults_in_xls(content: bytes, sheet: str, reading: Reading) -> None:
    import xlrd

    try:
        book = xlrd.open_workbook(file_contents=content, on_demand=True, logfile=io.StringIO())
        cells = book.sheet_by_name(sheet)
    except MemoryError:
        raise
    except Exception:
        # xlrd rejects, with errors of every kind, some files that Excel and calamine read.
        reading.notes.append("Could not look for error cells, which count as gaps.")
        return
    errors: dict[str, list[int]] = defaultdict(list)
    unstored = []
    for index in range(cells.nrows):
        if (xlrd.XL_CELL_TEXT, "") in zip(
            cells.row_types(index), cells.row_values(index), strict=True
        ):
            unstored.append(index + 1)
        if xlrd.XL_CELL_ERROR in cells.row_types(index):
            for code in (c.value for c in cells.row(index) if c.ctype == xlrd.XL_CELL_ERROR):
                errors[xlrd.error_text_from_code.get(code, "an error")].append(index + 1)
    for error, lines in errors.items():
        note_errors(error, lines, reading)
    reading.note_lines("Empty texts, which may be formulas with no stored result", unstored)


def note_faults_in_xlsx(archive: zipfile.ZipFile, sheet: str, reading: Reading) -> None:
    from lxml import etree

    book = etree.fromstring(archive.read(XLSX_PART))
    path = path_of(sheet, book, etree.fromstring(archive.read("xl/_rels/workbook.xml.rels")))
    # Most sheets have neither, and searching is far quicker than parsing.
    if not holds(archive, path, FORMULA_OR_ERROR):
        return

    errors: dict[str, list[int]] = defaultdict(list)
    unstored, zeros, is_calculated = [], [], False
    line = 0
    for _, row in etree.iterparse(archive.open(path), tag="{*}row"):
        line = int(row.get("r", line + 1))
        for cell in row.iterfind("*[@t='e']"):
            errors[(cell.findtext("{*}v") or "an error")[:20]].append(line)
        for formula in row.iter("{*}f"):
            cell = formula.getparent()
            result = cell.findtext("{*}v")
            if result == "0":
                zeros.append(line)
            elif result or cell.get("t") in ("str", "inlineStr"):
                is_calculated = True
            else:
                unstored.append(line)
        row.clear()

    for error, lines in errors.items():
        note_errors(error, lines, reading)
    note_unstored(unstored, reading)
    # XlsxWriter stores 0 for every formula, and asks Excel to calculate them on opening.
    if not is_calculated and book.find("{*}calcPr[@fullCalcOnLoad]") is not None:
        fact = "Every formula's stored result is 0, so they were probably never calculated"
        reading.note_lines(fact, zeros, "Open and save the file in Excel, or compute them.")


def path_of(sheet: str, book: Any, relations: Any) -> str:
    entry = next(entry for entry in book.iter("{*}sheet") if entry.get("name") == sheet)
    key = next(value for name, value in entry.items() if name.endswith("}id"))
    target = next(relation.get("Target") for relation in relations if relation.get("Id") == key)
    return str(posixpath.normpath(posixpath.join("/xl", target))).lstrip("/")


def note_errors(error: str, lines: list[int], reading: Reading) -> None:
    reading.note_lines(f"Cells that show {error} have no value, so sums leave them out", lines)


def note_unstored(lines: list[int], reading: Reading) -> None:
    advice = "Open and save the file in Excel, or compute them."
    reading.note_lines("Formulas with no stored result count as gaps", lines, advice)
