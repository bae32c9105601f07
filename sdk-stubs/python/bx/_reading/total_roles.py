"""Weighs the evidence about one row that may be a total."""

import enum
from dataclasses import dataclass

from bx._reading import codes
from bx._reading.cells import is_moment
from bx._reading.profile import Profile
from bx._reading.sums import Run
from bx._reading.total_labels import Label

ROWS_AT_AN_END = 4


class Role(enum.Enum):
    RECORD = enum.auto()
    DOUBTFUL = enum.auto()
    TOTAL = enum.auto()


@dataclass
class Suspect:
    index: int
    label: Label
    run: Run | None = None
    peers: int = 1
    """How many rows have its label and its shape, itself included."""
    peers_that_sum: int = 0
    has_peer_with_long_run: bool = False

    @property
    def is_in_a_series(self) -> bool:
        return self.peers > 1 and self.peers_that_sum >= 0.75 * self.peers

    @property
    def is_outvoted(self) -> bool:
        return self.peers > 2 and self.peers_that_sum < self.peers / 2

    @property
    def is_proven(self) -> bool:
        """The arithmetic is beyond chance."""
        is_pattern = self.is_in_a_series and self.has_peer_with_long_run
        return self.run is not None and (self.run.is_convincing or is_pattern)


def role_of(suspect: Suspect, table: Profile, totals_found: int) -> Role:
    particulars = table.particulars(suspect.index, suspect.run)
    if suspect.label is Label.NONE:
        return role_without_label(suspect, table, particulars)
    if not table.measures:
        return role_without_amounts(suspect, table, particulars)
    if suspect.run and table.is_unnumbered(suspect.index) and len(particulars) < 2:
        return Role.TOTAL
    if particulars:
        return role_with_particulars(suspect, table, particulars)
    if suspect.label is Label.TOTAL:
        return Role.TOTAL
    if table.lacks_cells(suspect.index):
        return Role.DOUBTFUL if may_be_a_name(suspect, table) and not totals_found else Role.TOTAL
    return role_in_shape_of_a_record(suspect, table, totals_found)


def may_be_a_name(suspect: Suspect, table: Profile) -> bool:
    """A company's record may have a gap too, but it sums nothing."""
    if suspect.run or suspect.label is Label.BALANCE or suspect.index in table.without_amounts:
        return False
    return suspect.label is not Label.WORD or suspect.index < table.size - 1


def role_without_amounts(suspect: Suspect, table: Profile, particulars: list[int]) -> Role:
    """The table's figures, if it has any, are durations or have units, and cannot be summed."""
    if suspect.label not in (Label.TOTAL, Label.WORD):
        return Role.RECORD
    if table.lacks_cells(suspect.index) and not particulars:
        return Role.TOTAL
    has_figures = any(str(cells[suspect.index])[:1].isdigit() for cells in table.columns.values())
    return Role.DOUBTFUL if has_figures and suspect.index == table.size - 1 else Role.RECORD


def role_with_particulars(suspect: Suspect, table: Profile, particulars: list[int]) -> Role:
    """It has a label, but also something of its own, such as a date or a number."""
    index, label, run = suspect.index, suspect.label, suspect.run
    is_sure = label in (Label.TOTAL, Label.BALANCE)
    lacks_cells = table.lacks_cells(index)
    evidence = is_sure + suspect.is_proven
    if lacks_cells and evidence and len(particulars) <= 1 + evidence:
        return Role.TOTAL
    if label is Label.TOTAL and run and run.length > 1:
        return Role.TOTAL
    # A statement has a dated balance at each end. One alone may be a real entry.
    is_at_an_end = index == 0 or index >= table.size - ROWS_AT_AN_END
    is_only_dated = all(is_moment(table.columns[at][index]) for at in particulars)
    if label is Label.BALANCE and suspect.peers > 1 and is_at_an_end and is_only_dated:
        return Role.TOTAL
    is_odd = label is Label.WORD and (lacks_cells or (run and len(particulars) == 1))
    return Role.DOUBTFUL if evidence or is_odd else Role.RECORD


def role_in_shape_of_a_record(suspect: Suspect, table: Profile, totals_found: int) -> Role:
    """It has a label that could be a name, as in a table of only names and amounts."""
    label, run = suspect.label, suspect.run
    is_last = suspect.index == table.size - 1
    if label is Label.BALANCE:
        return Role.TOTAL if totals_found and len(table.keys) == 1 else Role.DOUBTFUL
    if run and names_its_group(suspect.index, run, table):
        return Role.TOTAL
    if label is Label.COMPANY or (suspect.is_outvoted and not is_last):
        return Role.DOUBTFUL if suspect.is_proven else Role.RECORD
    if not run:
        is_beyond_checking = label is Label.WORD and is_last and table.has_unreadable_amounts()
        return Role.TOTAL if is_beyond_checking else Role.DOUBTFUL
    is_plain_sum = label is Label.WORD and (run.length > 1 or is_last)
    is_among_totals = totals_found > 1 and len(table.keys) == 1
    return Role.TOTAL if suspect.is_proven or is_plain_sum or is_among_totals else Role.DOUBTFUL


def names_its_group(index: int, run: Run, table: Profile) -> bool:
    """As "Total Income" does, below the heading "Income"."""
    heading = run.first - 1
    return heading in table.without_amounts and any(
        cells[heading] != "" and str(cells[heading]) in str(cells[index])
        for cells in table.columns.values()
    )


def role_without_label(suspect: Suspect, table: Profile, particulars: list[int]) -> Role:
    """Or with a label in a language that bx does not know."""
    index, run = suspect.index, suspect.run
    shape = table.shapes[index]
    if not run:
        # Perhaps the total of rows that were filtered out.
        is_last = index >= table.size - ROWS_AT_AN_END and not suspect.is_outvoted
        is_alike = suspect.is_in_a_series and len(particulars) < 2 and not all(shape)
        is_odd = is_alike or (is_last and not shape[0] and not particulars)
        has_amount = any(amounts[index] for amounts in table.amounts.values())
        return Role.DOUBTFUL if is_odd and has_amount else Role.RECORD

    has_id = any(table.is_identified(index, at) for at in particulars)
    is_identified = has_id or len(particulars) > 1
    sums_all = run.length > 1 and abs(index - run.first) == table.size - 1
    is_telling = run.is_convincing or is_moment(table.columns[table.keys[0]][run.first])
    if sums_all and is_telling and not is_identified and table.is_unnumbered(index):
        return Role.TOTAL
    if all(shape):
        if codes.is_parent(table.columns[table.keys[0]], index):
            return Role.DOUBTFUL
        if is_identified or run.length < 2:
            return Role.DOUBTFUL if sums_all and run.is_convincing and not has_id else Role.RECORD
        if not (sums_all and run.is_convincing):
            return Role.DOUBTFUL
        is_beyond_chance = len(run.columns) + (run.digits > 2) > 2 and run.length > 2
        return Role.TOTAL if is_beyond_chance or table.has_the_only_gap(index) else Role.DOUBTFUL

    if suspect.peers > 1 and not suspect.is_in_a_series:
        # Other rows with these gaps are records.
        if sums_all and run.is_convincing:
            return Role.DOUBTFUL if particulars else Role.TOTAL
        is_odd = (sums_all or (run.is_convincing and not suspect.is_outvoted)) and not is_identified
        return Role.DOUBTFUL if is_odd else Role.RECORD
    # The further lines of an invoice or a journal entry leave its number out.
    may_continue = particulars and not (shape[0] or run.is_convincing or suspect.is_in_a_series)
    if is_identified or may_continue:
        is_odd = run.length > 1 and (suspect.peers == 1 or run.digits > 2)
        return Role.DOUBTFUL if is_odd else Role.RECORD
    is_hollow = shape.count(False) > 1
    if suspect.is_proven or ((is_hollow or not particulars) and run.length > 1):
        return Role.TOTAL
    return Role.TOTAL if is_hollow and shape[0] and suspect.is_in_a_series else Role.DOUBTFUL
