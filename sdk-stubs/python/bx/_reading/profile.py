"""A table by column, and what its records are like, so that other rows stand out."""

import re
from collections import Counter
from functools import cached_property
from itertools import zip_longest
from typing import Any

from bx._reading import codes, numbers, sums
from bx._reading.cells import DASHES, ERRORS, GAPS, is_moment, is_number
from bx._reading.reading import Reading, Row
from bx._reading.total_labels import Label, labels_among

CELLS_SAMPLED = 200
BLANKS = {"", *DASHES}
DIGITS = re.compile(r"\d+")
# Above the last row, these may be a rating and a brand.
ALSO_ORDINARY = re.compile("average|new balance", re.IGNORECASE)
PANDAS_MARGIN = "All"

Shape = tuple[bool, ...]
"""Which of the columns that describe a record a row fills."""


class Profile:
    def __init__(self, rows: list[Row], names: list[Any], reading: Reading) -> None:
        self.size = len(rows)
        self.decimal = reading.decimal
        everything = zip_longest(*(row.cells for row in rows), fillvalue="")
        self.columns = {at: c for at, c in enumerate(everything) if c.count("") < len(c)}
        self.samples = {
            at: [
                cell
                for cell in cells[:CELLS_SAMPLED] + cells[CELLS_SAMPLED:][-5:]
                if cell not in GAPS
            ]
            for at, cells in self.columns.items()
        }
        self.numeric = [at for at, cells in self.samples.items() if mostly_numbers(cells)]
        self.measures = self._find_measures(dict(enumerate(map(str, names))))
        """The columns of amounts."""
        self.keys = [at for at in self.columns if at not in self.measures]
        """The columns that describe a record."""
        self.required: list[int] = []
        """The columns that records nearly always fill."""
        self.label_texts: set[str] = set()
        self.labels = self._find_labels()

    def _find_measures(self, names: dict[int, str]) -> list[int]:
        """Numbers under a name such as Account are no amounts, nor are most that precede text."""
        texts = [at for at in self.columns if at not in self.numeric]
        first = min(texts or self.columns, default=0)
        uncoded = [at for at in self.numeric if not codes.is_name_of_a_code(names.get(at, ""))]
        usual = [
            at for at in uncoded if at > first or codes.is_name_of_an_amount(names.get(at, ""))
        ]
        if len(usual) == len(self.columns):
            return usual[1:] or usual
        return usual or (uncoded if texts else [])

    def _find_labels(self) -> dict[int, Label]:
        labels: dict[int, Label] = {}
        for cells in self.columns.values():
            found = labels_among([cell for cell in set(cells) if type(cell) is str])
            self.label_texts.update(found)
            for index, cell in enumerate(cells if found else ()):
                if cell in found and found[cell] > labels.get(index, Label.NONE):
                    is_unsure = index < self.size - 1 and ALSO_ORDINARY.fullmatch(cell)
                    labels[index] = Label.MENTION if is_unsure else found[cell]
        if self.size > 1 and self.keys and self.columns[self.keys[0]][-1] == PANDAS_MARGIN:
            self.label_texts.add(PANDAS_MARGIN)
            labels.setdefault(self.size - 1, Label.MENTION)
        return labels

    @cached_property
    def shapes(self) -> list[Shape]:
        pool: dict[Shape, Shape] = {}
        fills = ([cell not in BLANKS for cell in self.columns[at]] for at in self.keys)
        return [pool.setdefault(shape, shape) for shape in zip(*fills, strict=True)]

    @cached_property
    def amounts(self) -> dict[int, list[int]]:
        marks = {at: marks_in(self.samples[at]) for at in self.measures}
        usual = self.decimal or ("," if {","} in marks.values() else ".")
        return {
            at: sums.amounts_of(self.columns[at], min(found) if len(found) == 1 else usual)
            for at, found in marks.items()
        }

    @cached_property
    def without_amounts(self) -> set[int]:
        cells = zip(*(self.columns[at] for at in self.measures), strict=True)
        return {index for index, row in enumerate(cells) if row.count("") == len(row)}

    def learn_from_records(self, totals: set[int]) -> None:
        """Settles `required`, from the rows that are not known to be totals."""
        bare = {index for index, shape in enumerate(self.shapes) if not any(shape)}
        others = self.labels.keys() | self.without_amounts | bare | totals
        allowed = (self.size - len(others)) / 10
        self.required = [
            at
            for at, cells in self.columns.items()
            if cells.count("") - sum(cells[index] == "" for index in others) <= allowed
        ]

    @cached_property
    def ordinary_cells(self) -> dict[int, Counter[Any]]:
        return {
            at: Counter(c for index, c in enumerate(self.columns[at]) if index not in self.labels)
            for at in self.keys
        }

    @cached_property
    def is_numbered(self) -> bool:
        """Records start with a date or an id, so a row that starts with a word is none."""
        cells = [str(cell) for cell in self.samples[self.keys[0]] if cell not in self.label_texts]
        with_digits = sum(bool(DIGITS.search(cell)) for cell in cells)
        return with_digits >= max(2, len(cells) - 1)

    def is_unnumbered(self, index: int) -> bool:
        cell = self.columns[self.keys[0]][index]
        return self.is_numbered and cell not in GAPS and not DIGITS.search(str(cell))

    def lacks_cells(self, index: int) -> bool:
        return any(self.columns[at][index] in GAPS for at in self.required)

    def has_the_only_gap(self, index: int) -> bool:
        return any(cells[index] == "" and cells.count("") == 1 for cells in self.columns.values())

    def has_unreadable_amounts(self) -> bool:
        cells = (cell for at in self.measures for cell in set(self.columns[at]))
        return any(cell in ERRORS or not (cell in GAPS or is_number(cell)) for cell in cells)

    def width(self, index: int) -> int:
        return sum(cells[index] != "" for cells in self.columns.values())

    def particulars(self, index: int, run: sums.Run | None) -> list[int]:
        """The columns where a row says what only a record would. A total may repeat a currency."""
        found = []
        for at in self.keys:
            cells, cell = self.columns[at], self.columns[at][index]
            if cell in GAPS or cell in self.label_texts:
                continue
            if not run:
                is_repeated = self.ordinary_cells[at][cell] > (index not in self.labels)
                is_shared = is_repeated and not is_moment(cell)
            elif all(self.shapes[index]):
                neighbour = index - 1 if run.first < index else index + 1
                is_shared = cell == cells[run.first] == cells[neighbour]
            else:
                is_shared = (
                    cell == cells[run.first] and self.shapes[run.first] != self.shapes[index]
                )
            if not is_shared:
                found.append(at)
        return found

    def is_identified(self, index: int, at: int) -> bool:
        """By a date, or by a number in the style of the next row's, such as INV-7 by INV-6."""
        cells = self.columns[at]
        around = (*cells[max(index - 1, 0) : index], *cells[index + 1 : index + 2])
        beside = {DIGITS.sub("0", str(cell)) for cell in around}
        style = DIGITS.sub("0", str(cells[index]))
        return is_moment(cells[index]) or ("0" in style and style in beside)


def mostly_numbers(cells: list[Any]) -> bool:
    return sum(map(is_number, cells)) * 2 >= len(cells) > 0


def marks_in(cells: list[Any]) -> set[str]:
    return numbers.possible_marks([c for c in cells if type(c) is str and numbers.is_number(c)])
