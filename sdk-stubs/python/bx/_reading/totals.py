"""Tells totals from records, by three kinds of evidence: label, shape and arithmetic.

None is enough alone. Total is a company, a record may have gaps, and 100 + 200 is often 300.
"""

from collections import Counter, defaultdict
from itertools import pairwise
from typing import Any, NamedTuple

from bx._reading import codes, sums
from bx._reading.cells import is_value
from bx._reading.profile import Profile, Shape
from bx._reading.reading import Reading, Row
from bx._reading.total_labels import Label
from bx._reading.total_roles import Role, Suspect, role_of
from bx._reading.unmarked_totals import unmarked_totals

MAX_ROUNDS = 4
MAX_CLOSING_ROWS = 12
ROWS_PROBED = 2000


class Totals(NamedTuple):
    """Each holds positions among the rows."""

    certain: set[int]
    doubtful: set[int]
    unequal: set[int]
    """Certain ones that the rows do not add up to."""


def find_totals(rows: list[Row], names: list[Any], reading: Reading) -> Totals:
    table = Profile(rows, names, reading)
    can_stand_out = len(table.columns) > 1 and table.keys and table.size > 1
    usual = shapes_of_records(table, rows, names, reading) if can_stand_out else set()
    if not (can_stand_out and (suspects := find_suspects(table, usual))):
        return Totals(*unmarked_totals(table, set()), set())

    table.learn_from_records(set())
    blank_lines = {index for index, (a, b) in enumerate(pairwise(rows)) if b.line > a.line + 1}
    certain: set[int] = set()
    known = None
    # The first round finds subtotals. The next, with those left out, finds what sums them.
    for _ in range(MAX_ROUNDS):
        find_runs(table, suspects, table.without_amounts | blank_lines, known)
        roles = {suspect.index: role_of(suspect, table, len(certain)) for suspect in suspects}
        certain |= {index for index, role in roles.items() if role is Role.TOTAL}
        if certain == known:
            break
        known = certain.copy()
        table.learn_from_records(certain)

    proven, doubtful = unmarked_totals(table, certain)
    certain |= proven
    doubtful |= {index for index, role in roles.items() if role is Role.DOUBTFUL} - certain
    unproven = {s.index for s in suspects if not s.run and Label.NONE < s.label < Label.BALANCE}
    unequal = (unproven & certain) - table.without_amounts if table.measures else set()
    totals = check_against_grand_total(table, Totals(certain, doubtful, unequal))
    summed = {s.run.first for s in suspects if s.run and s.index in totals.certain}
    closing = closing_rows(table, totals.certain, summed)
    return Totals(totals.certain | closing, totals.doubtful - closing, totals.unequal - closing)


def shapes_of_records(
    table: Profile, rows: list[Row], names: list[Any], reading: Reading
) -> set[Shape]:
    """A long table's first rows show which gaps are usual, which spares the rest the arithmetic."""
    if table.size <= ROWS_PROBED or len(set(table.shapes)) == 1:
        return set()
    totals = find_totals(rows[:ROWS_PROBED], names, reading).certain
    counts = Counter(table.shapes[:ROWS_PROBED])
    usual = {shape for shape, count in counts.items() if count > ROWS_PROBED / 50}
    return usual - {table.shapes[index] for index in totals}


def find_suspects(table: Profile, usual: set[Shape]) -> list[Suspect]:
    """Rows with a label or with few cells, and those that only their place makes suspect."""
    counts = Counter(table.shapes)
    fullest = max(map(sum, counts))
    thin = {shape for shape in counts if sum(shape) < fullest and sum(shape) <= fullest / 2 + 1}
    thin -= usual
    unlabelled = set()
    if table.measures:
        first = table.keys[0]
        unlabelled = {index for index, shape in enumerate(table.shapes) if shape in thin}
        unlabelled |= codes.parents_in(table.columns[first])
        ends = (0, table.size - 1) if table.size > 2 else ()
        unlabelled |= {index for index in ends if not table.is_identified(index, first)}
    indexes = table.labels.keys() | (unlabelled and unlabelled - table.without_amounts)
    return [Suspect(index, table.labels.get(index, Label.NONE)) for index in sorted(indexes)]


def find_runs(
    table: Profile, suspects: list[Suspect], stops: set[int], known: set[int] | None
) -> None:
    """Rows that are alike stand all below the runs that they sum, or all above."""
    indexes = {suspect.index for suspect in suspects} - table.without_amounts
    above = sums.runs_above(table.amounts, stops, indexes, known)
    below = sums.runs_below(table.amounts, stops, indexes, known, table.size)
    for index in indexes - above.keys():
        if index >= table.size - MAX_CLOSING_ROWS and (run := run_of_its_kind(table, index)):
            above[index] = run

    families = defaultdict(list)
    for suspect in suspects:
        is_numbered = is_value(table.columns[table.keys[0]][suspect.index])
        families[suspect.label, table.shapes[suspect.index], is_numbered].append(suspect)
    for family in families.values():
        runs = max((above, below), key=lambda runs: sum(s.index in runs for s in family))
        claimed: set[tuple[int, int]] = set()
        for suspect in family:
            at_an_end = {0: below, table.size - 1: above}.get(suspect.index, {})
            run = at_an_end.get(suspect.index) or runs.get(suspect.index)
            is_in_doubt = suspect.label is Label.NONE or not table.lacks_cells(suspect.index)
            if run and is_in_doubt and not (at_an_end and run.length > 1):
                # Two rows hardly sum the same records, unless one group holds only another.
                is_hollow = table.shapes[suspect.index].count(False) > 1
                is_claimed = (run.first, run.length) in claimed and not is_hollow
                run = None if run.is_feeble or is_claimed else run
            if run:
                claimed.add((run.first, run.length))
            suspect.run = run
        found = [suspect.run for suspect in family if suspect.run]
        has_long_run = any(run.length > 1 for run in found)
        for suspect in family:
            suspect.peers, suspect.peers_that_sum = len(family), len(found)
            suspect.has_peer_with_long_run = has_long_run


def run_of_its_kind(table: Profile, index: int) -> sums.Run | None:
    """A total for one currency sums the records in that currency, wherever they are."""
    shape = table.shapes[index]
    for at in table.keys if not all(shape) or table.is_unnumbered(index) else ():
        cells = table.columns[at]
        if cells[index] == "":
            continue
        alike = (i for i in range(index) if cells[i] == cells[index] and i not in table.labels)
        members = [i for i in alike if table.shapes[i] != shape or all(shape)]
        if members and (run := sums.run_over(table.amounts, members, index)):
            return run
    return None


def check_against_grand_total(table: Profile, totals: Totals) -> Totals:
    """A grand total settles the doubts about other rows, if one reading of them adds up to it."""
    certain, doubtful, unequal = totals
    grand = 0 if certain == {0} else max(certain, default=-1)
    if grand not in (0, table.size - 1) or grand not in table.labels:
        return totals

    def adds_up(left_out: set[int]) -> bool:
        members = [index for index in range(table.size) if index not in left_out]
        run = sums.run_over(table.amounts, members, grand)
        return bool(run and run.columns)

    if adds_up(certain):
        return Totals(certain, set(), unequal - {grand})
    if grand not in unequal:
        return totals
    # An account stays, though it is the sum of its subaccounts, since people look it up.
    accounts = codes.parents_in(table.columns[table.keys[0]])
    names = {i for i in certain - {grand} if table.labels.get(i) in (Label.WORD, Label.MENTION)}
    names = {index for index in names if not table.lacks_cells(index)}
    others = [index for index in range(table.size) if index not in certain]
    outline = sums.heads_of_runs(table.amounts, others) if len(table.keys) == 1 else set()
    proven = (certain - unequal) | {grand}
    for aside in (certain | doubtful, certain - names, proven, certain | outline):
        if adds_up(aside):
            return Totals(aside - accounts, aside & accounts, (unequal & aside) - {grand})
    return totals


def closing_rows(table: Profile, totals: set[int], first_records: set[int]) -> set[int]:
    """Below the last records' total, rows with few cells hold tax, counts or signatures."""
    first = max(table.size - MAX_CLOSING_ROWS, 1)
    tail = [index for index in sorted(totals & table.labels.keys()) if index >= first]
    for start in tail:
        records = [i for i in range(max(start - MAX_CLOSING_ROWS, 0), start) if i not in totals]
        widths = [table.width(index) for index in records]
        least = min((width for width in widths if width > 1), default=0)
        rest = [index for index in range(start, table.size) if index not in totals]
        if all(index not in first_records and is_remark(table, index, least) for index in rest):
            return set(rest)
    return set()


def is_remark(table: Profile, index: int, least_width: int) -> bool:
    keys = [at for at in table.keys if table.columns[at][index] != ""]
    is_described = len(keys) > 1 and index not in table.without_amounts
    if is_described or any(table.is_identified(index, at) for at in keys):
        return False
    return table.width(index) < least_width or table.labels.get(index, Label.NONE) > Label.COMPANY
