"""Reads the rows of Excel and OpenDocument sheets."""

import datetime
import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from bx._reading import formulas
from bx._reading.grids import find_sheet, label_in, note_other_sheets
from bx._reading.reading import Reading, Row

COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
DIGITS_EXCEL_KEEPS = 15
MAX_COVER_LINES = 10


class Workbook:
    def __init__(self, content: bytes, reading: Reading) -> None:
        import python_calamine as calamine

        self._content = content
        with refusing("it is not a workbook, or is damaged or has a password", reading):
            self._book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        self.visible_sheets: list[str] = [
            sheet.name
            for sheet in self._book.sheets_metadata
            if sheet.visible == calamine.SheetVisibleEnum.Visible
            and sheet.typ == calamine.SheetTypeEnum.WorkSheet
        ]

    def rows(self, reading: Reading) -> Iterator[Row]:
        if reading.sheet is None:
            name, sheet = self._first_table(reading)
            note_other_sheets(name, self.visible_sheets, reading)
        else:
            name = find_sheet(self._book.sheet_names, reading)
            sheet = self._load(name, reading)
        formulas.note_faults(self._content, name, reading)
        return rows_of(sheet)

    def _first_table(self, reading: Reading) -> tuple[str, Any]:
        """Passes over a cover of a few lines, unless there is nothing else."""
        covers = []
        for name in self.visible_sheets:
            sheet = self._load(name, reading)
            if min(sheet.height, sheet.width) > 1 or sheet.height > MAX_COVER_LINES:
                return name, sheet
            if sheet.height:
                covers.append((name, sheet))
        if not covers:
            raise reading.refuse("it is empty.")
        return covers[0]

    def _load(self, name: str, reading: Reading) -> Any:
        with refusing(f"the sheet {name!r} is damaged", reading):
            return self._book.get_sheet_by_name(name)


@contextmanager
def refusing(problem: str, reading: Reading) -> Iterator[None]:
    import python_calamine as calamine

    try:
        yield
    except BaseException as error:
        # Some damage makes calamine panic, with an error whose class cannot be imported.
        if isinstance(error, calamine.CalamineError) or type(error).__name__ == "PanicException":
            raise reading.refuse(f"{problem} ({error}).") from None
        raise


def rows_of(sheet: Any) -> Iterator[Row]:
    if not sheet.height:
        return
    first_column = sheet.start[1]
    merged: dict[int, list[tuple[int, int]]] = {}
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        merged.setdefault(top, []).append((left - first_column, bottom))

    labels: dict[int, tuple[Any, int]] = {}
    for index, raw in enumerate(sheet.iter_rows()):
        cells = list(map(plain, raw))
        is_filled = any(cell != "" for cell in cells)
        for column, bottom in merged.get(index, ()):
            if 0 <= column < len(cells) and (label := label_in(cells[column])):
                labels[column] = label, bottom
        for column, (label, bottom) in labels.items():
            if index <= bottom:
                cells[column] = label
        if is_filled:
            yield Row(index + 1, tuple(cells))


def plain(cell: Any) -> Any:
    kind = type(cell)
    if kind is str:
        return cell.strip()
    if kind is float and cell.is_integer() and abs(cell) < 10**DIGITS_EXCEL_KEEPS:
        return int(cell)
    if kind is datetime.date:
        return datetime.datetime(cell.year, cell.month, cell.day)
    return cell
