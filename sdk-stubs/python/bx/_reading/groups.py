"""Reports name a group in a row of its own, above its records. Here each record gets the name."""

from bx._reading.cells import cell_at, filled, is_value
from bx._reading.reading import Row

MAX_DEPTH = 10


def find_headings(rows: list[Row], totals: set[int]) -> dict[int, int]:
    """From each heading's position among the rows, to its column."""
    lone = {
        index: filled(row)[0]
        for index, row in enumerate(rows[:-1])
        if len(row.cells) - row.cells.count("") == 1 and index not in totals
    }
    lone = {i: at for i, at in lone.items() if not is_value(rows[i].cells[at])}
    if not lone:
        return {}
    records = [row for i, row in enumerate(rows) if i not in lone and i not in totals]
    margin = min((filled(row)[0] for row in records), default=0)

    # A record with only a name looks the same, so a heading must be indented or open a group.
    has_subtotals = len(totals) > 1 or any(
        str(rows[0].cells[lone[0]]) in str(rows[total].cells) for total in totals if 0 in lone
    )
    headings: dict[int, int] = {}
    for index, at in lone.items():
        opens_group = index == 0 or index - 1 in totals or index - 1 in headings
        if at < margin or (has_subtotals and opens_group and at == margin):
            headings[index] = at
    return headings


def name_groups(rows: list[Row], headings: dict[int, int], totals: set[int], spare: int) -> bool:
    """Writes a heading into its own column, or else the spare one, and says whether it did that."""
    records = [i for i in range(len(rows)) if i not in headings and i not in totals]
    taken = {
        at for at in set(headings.values()) if any(cell_at(rows[i], at) != "" for i in records)
    }
    nest: list[tuple[int, str]] = []
    for index, row in enumerate(rows):
        if index in headings:
            at = headings[index]
            if index - 1 not in headings and index - 1 not in totals:
                nest = [entry for entry in nest if entry[0] < at]
            nest = [*nest[-MAX_DEPTH:], (at, row.cells[at])]
        elif index in totals:
            closed = [depth for depth, (_, name) in enumerate(nest) if name in str(row.cells)]
            del nest[closed[-1] if closed else len(nest) :]
        else:
            cells = [*row.cells, *[""] * (spare + 1 - len(row.cells))]
            for at, name in nest:
                cells[spare if at in taken else at] = name
            rows[index] = Row(row.line, tuple(cells))
    return bool(taken)
