"""Settles 1.234 and 03/04/2026: by the caller's word, the column, the file, or not at all."""

from bx._errors import Error
from bx._reading import dates, delimited
from bx._reading.kinds import Kind, Verdict
from bx._reading.reading import Reading


def settle(verdict: Verdict, everyone: list[Verdict], reading: Reading) -> str:
    if chosen := chosen_by_caller(verdict.kind, reading):
        if chosen not in verdict.conventions:
            option = "decimal" if verdict.kind is Kind.NUMBER else "dayfirst"
            problem = f"the column {verdict.column.name!r} contradicts {option}=. Leave it out, "
            raise reading.refuse(f"{problem}or pass text=[{verdict.column.name!r}].")
        return chosen
    if len(verdict.conventions) == 1 or verdict.telling is None:
        return max(verdict.conventions)

    decided = [v for v in everyone if v.kind is verdict.kind and len(v.conventions) == 1]
    evidence = {convention for other in decided for convention in other.conventions}
    if len(evidence) == 1:
        return evidence.pop()
    if not evidence and (usual := customary(verdict, reading)):
        return usual
    raise ambiguity(verdict, reading)


def keep_dotted_codes(everyone: list[Verdict], reading: Reading) -> None:
    """Among commas, 100.200.300 is an account's code, unless some cell has a decimal comma."""
    if reading.sep != "," or reading.decimal == ",":
        return
    dotted = [v for v in everyone if v.kind is Kind.NUMBER and v.conventions == {","}]
    if any("," in str(cell) for verdict in dotted for cell in verdict.column.cells):
        return
    for verdict in dotted:
        verdict.kind = Kind.TEXT
        fact = f"Kept {verdict.column.name!r} as text."
        reading.notes.append(f'{fact} Pass decimal="," if its dots are thousands separators.')


def chosen_by_caller(kind: Kind, reading: Reading) -> str | None:
    if kind is Kind.NUMBER:
        return reading.decimal
    if reading.dayfirst is None:
        return None
    return dates.DAY_FIRST if reading.dayfirst else dates.MONTH_FIRST


def customary(verdict: Verdict, reading: Reading) -> str | None:
    telling = verdict.telling or ""
    if verdict.kind is Kind.DATE:
        # Those who put the month first do not write dates with dots.
        return dates.DAY_FIRST if "." in telling[:3] else None
    # Where the comma is the decimal mark, spreadsheets separate cells with something else.
    if reading.sep == "," or (reading.sep == delimited.ONE_COLUMN and "." in telling):
        if "," in telling:
            fact = f"Took the commas in {verdict.column.name!r} for thousands separators."
            reading.notes.append(f'{fact} Pass decimal="," if they are decimal marks.')
        return "."
    return None


def ambiguity(verdict: Verdict, reading: Reading) -> Error:
    name, cell = verdict.column.name, verdict.telling
    if verdict.kind is Kind.DATE:
        doubt = "may have the day or the month first"
        options = "dayfirst=True or dayfirst=False"
    else:
        doubt = "may have a decimal mark or a thousands separator"
        options = 'the decimal mark, as decimal="." or decimal=","'
    problem = f"{cell!r} in the column {name!r} {doubt}, and no other value settles it."
    return reading.refuse(
        f"{problem} Pass {options}.", verdict.column.line_of(cell), "ambiguous_file"
    )
