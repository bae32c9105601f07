"""Invents a ledger, a bank's untidy account of the same payments, and the true pairs."""

import random

import bx
import pandas as pd

SUPPLIERS = [
    f"{family} {trade}"
    for family in ("Müller", "Okafor", "Lindqvist", "Haddad", "Moreau", "Tanaka", "Novak", "Silva")
    for trade in ("Fasteners", "Logistics", "Tooling", "Plastics", "Electrical")
]
chance = random.Random(7)


def as_the_bank_writes(supplier: str, invoice: int) -> str:
    slip = chance.randrange(len(supplier))
    name = chance.choice([supplier, supplier[:12], supplier[:slip] + supplier[slip + 1 :]]).upper()
    reference = chance.choice([f"INV{invoice}", f"inv/{invoice}", f"{invoice}", ""])
    return chance.choice([f"{name} {reference}", f"{reference}  {name} GMBH"])


ledger, statement, pairs = [], [], []
for number, invoice in enumerate(chance.sample(range(10_000, 99_999), 200)):
    supplier, amount = chance.choice(SUPPLIERS), chance.randrange(5_000, 2_000_000) / 100
    ours, theirs = f"{number:06}", f"6222020200{chance.randrange(10**8):08}"
    is_booked, is_paid, has_fee = number % 20 != 0, number % 20 != 1, number % 20 == 2
    if is_booked:
        ledger.append((ours, f"{supplier}, INV-{invoice}", amount))
    if is_paid:
        paid = f"{amount - 15 * has_fee:,.2f}".translate(str.maketrans(",.", ".,"))
        statement.append(f"{theirs};{as_the_bank_writes(supplier, invoice)};{paid}")
    if is_booked and is_paid:
        pairs.append((ours, theirs))

chance.shuffle(statement)
export = "\r\n".join(["Account statement", "", "id;name;amount", *statement])
bx.save(pd.DataFrame(ledger, columns=["id", "name", "amount"]), "ledger.csv")
bx.save(export.encode("cp1252"), "statement.csv")
bx.save(pd.DataFrame(pairs, columns=["ledger", "statement"]), "matches.csv")
