"""What the formats that hold several tables, and cells that span others, have in common."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from bx._reading.cells import has_values, is_number
from bx._reading.reading import Reading, Row

MAX_COLUMNS = 16_384

Tables = dict[str, list[Row]]


class Cell(NamedTuple):
    value: Any
    columns: int = 1
    rows: int = 1


def label_in(merged: Any) -> Any:
    """A label that spans several rows belongs to each. An amount does not: it would count twice."""
    return "" if is_number(merged) else merged


def rows_of(grid: Iterable[Iterable[Cell]]) -> list[Row]:
    rows = []
    hanging: dict[int, tuple[Any, int]] = {}
    for line, cells in enumerate(grid, start=1):
        hanging = {column: held for column, held in hanging.items() if held[1] >= line}
        placed = {column: value for column, (value, _) in hanging.items()}
        column = 0
        for cell in cells:
            while column in placed:
                column += 1
            for offset in range(min(cell.columns, MAX_COLUMNS - column)):
                value = placed[column + offset] = "" if offset else cell.value
                if cell.rows > 1:
                    hanging[column + offset] = label_in(value), line + cell.rows - 1
        if any(value != "" for value in placed.values()):
            rows.append(Row(line, tuple(placed.get(at, "") for at in range(max(placed) + 1))))
    return padded(rows)


def padded(rows: list[Row]) -> list[Row]:
    width = max((len(row.cells) for row in rows), default=0)
    return [Row(line, cells + ("",) * (width - len(cells))) for line, cells in rows]


def join_pages(parts: Iterable[list[Row]]) -> Tables:
    """A long table comes in parts, which repeat its header or go straight on."""
    tables: list[list[Row]] = []
    for part in filter(None, parts):
        continued = next((table for table in tables[-4:] if table[0].cells == part[0].cells), None)
        if not continued and tables and goes_on(tables[-1], part):
            continued = tables[-1]
        if continued:
            offset = continued[-1].line
            continued.extend(Row(line + offset, cells) for line, cells in part)
        else:
            tables.append(part)
    return {f"Table {number}": table for number, table in enumerate(tables, start=1)}


def goes_on(table: list[Row], part: list[Row]) -> bool:
    is_as_wide = len(table[0].cells) == len(part[0].cells)
    return is_as_wide and has_values(part[0]) and not has_values(table[0])


def largest(tables: Tables) -> str:
    return max(tables, key=lambda name: weight(tables[name]))


def weight(table: list[Row]) -> tuple[bool, int]:
    is_data = not has_values(table[0]) and any(map(has_values, table))
    return is_data or len(table) > 10, len(table) * len(table[0].cells)


def find_sheet(names: list[str], reading: Reading) -> str:
    wanted = reading.sheet
    for name in names:
        if name.strip().lower() == str(wanted).strip().lower():
            return name
    if isinstance(wanted, int) and 0 <= wanted < len(names):
        return names[wanted]
    problem = f"there is no sheet {wanted!r}. The sheets are {names}."
    raise reading.refuse(problem, code="invalid_arguments")


def note_other_sheets(name: str, names: Iterable[str], reading: Reading) -> None:
    if others := [other for other in names if other != name]:
        reading.notes.append(f"Read the sheet {name!r}. Pass sheet= for one of {others[:50]}.")
