"""Totals that look like records, and show only in how all the rows add up."""

from collections.abc import Iterator
from itertools import chain

from bx._reading import codes, sums
from bx._reading.profile import Profile

MAX_ROWS = 5000


def unmarked_totals(table: Profile, known: set[int]) -> tuple[set[int], set[int]]:
    """The certain ones, and the doubtful. A journal's lines can fall into such groups too."""
    if table.size > MAX_ROWS or not table.measures:
        return set(), set()
    everyone = [index for index in range(table.size) if index not in table.without_amounts]
    rows = [index for index in everyone if index not in known]
    # Some groups' subtotals may be known already, and the others not.
    for order in chain(orders_of(rows), orders_of(everyone) if known else ()):
        heads = sums.heads_of_runs(table.amounts, order)
        if len(heads) < 2 or not known.intersection(order) <= heads:
            continue
        grand = {i for i in {0, table.size - 1} - set(order) if is_sum_of(heads, i, table)}
        found = (heads | grand) - known
        # Pairs of equal amounts prove nothing, and either of a pair could be the total.
        are_pairs = len(heads) == len(order) / 2
        if are_pairs and not (grand or heads & known or share_a_label(heads, table)):
            continue
        is_proven = (
            grand and not are_pairs and not any(is_distinct(index, table) for index in found)
        )
        return (found, set()) if is_proven else (set(), found)
    return set(), set() if known else running_totals(table, rows)


def orders_of(rows: list[int]) -> Iterator[list[int]]:
    """Subtotals stand above or below their groups, with a grand total at either end or none."""
    for inner in (rows, rows[:-1], rows[1:]):
        yield from (inner[::-1], inner)


def is_sum_of(members: set[int], index: int, table: Profile) -> bool:
    run = sums.run_over(table.amounts, sorted(members), index)
    return bool(run and run.columns and not run.is_feeble)


def share_a_label(heads: set[int], table: Profile) -> bool:
    """They have one word to themselves, in a column where the other rows differ."""
    for cells in (table.columns[at] for at in table.keys):
        own = {cells[index] for index in heads}
        others = {cell for index, cell in enumerate(cells) if index not in heads}
        if len(own) == 1 and len(others) > 1 and own.isdisjoint(others):
            return True
    return False


def is_distinct(index: int, table: Profile) -> bool:
    """It has a date or an id to itself, or is an account above its subaccounts."""
    return any(
        (table.is_identified(index, at) and cells.count(cells[index]) == 1)
        or codes.is_parent(cells, index)
        for at, cells in table.columns.items()
        if at in table.keys
    )


def running_totals(table: Profile, rows: list[int]) -> set[int]:
    """Rows that each sum all the records above, as the margins in an income statement do."""
    named_by = [at for at in table.keys if at not in table.numeric]
    if len(named_by) > 1 or not rows or any(table.is_identified(rows[-1], at) for at in named_by):
        return set()
    for cells in table.amounts.values():
        found, so_far = set(), 0
        for count, index in enumerate(rows):
            if count > 1 and cells[index] == so_far != 0:
                found.add(index)
            else:
                so_far += cells[index]
        if rows[-1] in found and len(rows) > 3:
            return found
    return set()
