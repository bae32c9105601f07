"""Tells which rows equal the sum of a run of other rows, in one pass over the table."""

from collections.abc import Collection, Iterable, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from bx._reading import numbers
from bx._reading.cells import NUMBER_TYPES

# Amounts are counted in ten-thousandths, so that sums are exact.
SCALE = 10_000
CENT = SCALE // 100


class Run(NamedTuple):
    """The rows that another row sums."""

    first: int
    length: int
    columns: frozenset[int]
    """Where the sum holds."""
    digits: int
    """How many significant digits agree, in the best of those columns."""
    misses: int
    """How many of the row's other amounts are not sums."""

    @property
    def is_feeble(self) -> bool:
        """Among several columns of small numbers, one will always fit."""
        return self.misses >= len(self.columns) > 0 and self.digits <= 2

    @property
    def is_convincing(self) -> bool:
        """100 + 200 = 300 happens by chance. Longer runs and odder figures hardly do."""
        return self.length > 2 or (self.length == 2 and self.digits > 2)


def amounts_of(cells: Sequence[Any], mark: str) -> list[int]:
    known = {cell: amount_of(cell, mark) for cell in set(cells)}
    return [known[cell] for cell in cells]


def amount_of(cell: Any, mark: str) -> int:
    try:
        if type(cell) in NUMBER_TYPES:
            return int(round(cell * SCALE))
        if type(cell) is str and numbers.BARE[mark].fullmatch(cell):
            return round(float(cell.translate(numbers.TO_PLAIN[mark])) * SCALE)
        if type(cell) is str and numbers.is_number(cell):
            return round(numbers.parse(cell, mark, exact=False) * SCALE)
    except (ValueError, ArithmeticError):
        pass
    return 0


def runs_above(
    amounts: dict[int, list[int]],
    stops: Iterable[int],
    suspects: Collection[int],
    totals: Collection[int] | None,
) -> dict[int, Run]:
    """For each suspect, the run that it sums: from an earlier stop, or the top, down to itself.

    `totals` are left out of the sums. While they are not known, any suspect that fits is one.
    """
    running = {column: [0, *accumulate(cells)] for column, cells in amounts.items()}
    left_out = dict.fromkeys(amounts, 0)
    rows_left_out = 0
    # For each column: from a sum so far to the row that comes next, and the records before that.
    starts: dict[int, dict[int, tuple[int, int]]] = {column: {0: (0, 0)} for column in amounts}
    latest = dict.fromkeys(amounts, 0)
    runs = {}
    for index in sorted({*stops, *suspects}):
        before = {column: running[column][index] - left_out[column] for column in amounts}
        records = index - rows_left_out
        fits: dict[tuple[int, int], list[int]] = {}
        for column in amounts if index in suspects else ():
            amount = amounts[column][index]
            wanted = before[column] - amount
            for base in (wanted, latest[column], 0):
                first, skipped = starts[column].get(base, (index, records))
                if records > skipped and abs(base - wanted) <= slack(amount, records - skipped):
                    fits.setdefault((first, records - skipped), []).append(column)
                    break
        if run := best_run(fits, {column: cells[index] for column, cells in amounts.items()}):
            runs[index] = run

        is_total = index in (runs if totals is None else totals)
        rows_left_out += is_total
        for column, cells in amounts.items():
            left_out[column] += cells[index] * is_total
            latest[column] = before[column] + cells[index] * (not is_total)
            starts[column][latest[column]] = index + 1, index + 1 - rows_left_out
    return runs


def runs_below(
    amounts: dict[int, list[int]],
    stops: Iterable[int],
    suspects: Collection[int],
    totals: Collection[int] | None,
    size: int,
) -> dict[int, Run]:
    """The same for totals that head their groups, by turning the table upside down."""

    def turned(indexes: Iterable[int]) -> set[int]:
        return {size - 1 - index for index in indexes}

    runs = runs_above(
        {column: cells[::-1] for column, cells in amounts.items()},
        turned(stops),
        turned(suspects),
        None if totals is None else turned(totals),
    )
    return {size - 1 - i: run._replace(first=size - 1 - run.first) for i, run in runs.items()}


def run_over(amounts: dict[int, list[int]], members: list[int], index: int) -> Run | None:
    columns = [
        column
        for column, cells in amounts.items()
        if abs(sum(cells[i] for i in members) - cells[index]) <= slack(cells[index], len(members))
    ]
    fits = {(members[0], len(members)): columns} if members and columns else {}
    return best_run(fits, {column: cells[index] for column, cells in amounts.items()})


def heads_of_runs(amounts: dict[int, list[int]], indexes: list[int]) -> set[int]:
    """If the rows fall into groups that each start with their sum, as in a pivot table."""
    found = []
    for cells in filter(any, amounts.values()):
        heads: set[int] = set()
        missing = None
        for index in indexes:
            if missing is None:
                heads.add(index)
                missing = cells[index]
            elif not (missing := missing - cells[index]):
                missing = None
        if missing is None:
            found.append(heads)
    return min(found, key=len, default=set())


def slack(amount: int, length: int) -> float:
    """Figures that were rounded for show miss their total by a little."""
    unit = CENT if amount % SCALE else SCALE
    return min(unit * length**0.5, abs(amount) / 2000) if length > 1 else 0


def best_run(fits: dict[tuple[int, int], list[int]], amounts: dict[int, int]) -> Run | None:
    runs = []
    for (first, length), columns in fits.items():
        telling = [column for column in columns if amounts[column]]
        # A zero counts only where the row holds nothing else, as under a journal that balances.
        if telling or (length > 1 and not any(amounts.values())):
            digits = max(len(str(abs(amounts[column])).strip("0")) for column in columns)
            misses = sum(map(bool, amounts.values())) - len(telling)
            runs.append(Run(first, length, frozenset(telling), digits, misses))
    return max(runs, key=lambda run: (len(run.columns), run.length), default=None)
