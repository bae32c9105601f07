"""What the steps of reading one table share."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from bx._errors import Error

MAX_LINES_NAMED = 5


class Row(NamedTuple):
    line: int
    """As an editor or a spreadsheet numbers it."""
    cells: tuple[Any, ...]
    """Text is trimmed, and an empty cell is ""."""


class Column(NamedTuple):
    name: str
    cells: Sequence[Any]
    lines: Sequence[int]

    def line_of(self, cell: Any) -> int:
        return self.lines[self.cells.index(cell)]


@dataclass
class Reading:
    """The caller's options, and what they should be told about the result."""

    name: str
    sheet: str | int | None = None
    header_row: int | Sequence[int] | None = None
    sep: str | None = None
    encoding: str | None = None
    decimal: str | None = None
    dayfirst: bool | None = None
    text: Collection[str] | bool = ()
    exact: Collection[str] = ()
    dates: Collection[str] = ()
    keep_footer: bool = False
    only_totals: bool = False
    nrows: int | None = None
    max_pages: int | None = None

    is_partial: bool = False
    """Pages past `max_pages` were not read."""
    notes: list[str] = field(default_factory=list)
    """They name lines and columns, and never quote a cell."""

    def refuse(self, problem: str, line: int | None = None, code: str = "invalid_file") -> Error:
        return Error(code, f"{self.name}{f', line {line}' if line else ''}: {problem}")

    def note_lines(
        self, fact: str, lines: Sequence[int], advice: str = "", noun: str = "line"
    ) -> None:
        if not lines:
            return
        lines = list(dict.fromkeys(lines))
        named = ", ".join(map(str, lines[:MAX_LINES_NAMED]))
        more = f" and {len(lines) - MAX_LINES_NAMED:,} more" if len(lines) > MAX_LINES_NAMED else ""
        noun += "s" if len(lines) > 1 else ""
        self.notes.append(f"{fact}: {noun} {named}{more}. {advice}".strip())
