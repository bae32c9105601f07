"""Pairs the entries of two lists by wording, reference and amount, and marks up the rest."""

import re
from typing import Any

import bx
import numpy as np
import pandas as pd
from rapidfuzz import fuzz, process, utils
from scipy.optimize import linear_sum_assignment

LEDGER, STATEMENT, AMOUNT = "ledger.csv", "statement.csv", "amount"
LEAST_TO_PAIR = 0.6
LEAST_TO_TRUST = 0.8

ledger = bx.read_table(LEDGER, text=["id"], exact=[AMOUNT])
statement = bx.read_table(STATEMENT, text=["id"], exact=[AMOUNT])


def reference(text: str) -> str:
    """The longest word with a digit in it: an invoice number or a model number."""
    words = (re.sub(r"\W", "", word) for word in text.lower().split())
    return max((w for w in words if len(w) > 3 and re.search(r"\d", w)), key=len, default="")


def similarity(ours: Any, theirs: Any, scorer: Any) -> Any:
    return (
        process.cdist(list(ours), list(theirs), scorer=scorer, processor=utils.default_process)
        / 100
    )


names = [table["name"].fillna("") for table in (ledger, statement)]
references = [column.map(reference).to_numpy() for column in names]
wording = similarity(names[0], names[1], fuzz.token_set_ratio)
# References that differ by one character belong to different things, so likeness falls steeply.
likeness = similarity(references[0], references[1], fuzz.partial_ratio) ** 4
have_references = np.logical_and.outer(references[0] != "", references[1] != "")
same_amount = np.equal.outer(*(t[AMOUNT].to_numpy(float) for t in (ledger, statement)))
scores = np.where(have_references, (wording + likeness) / 2, 0.85 * wording) + 0.25 * same_amount

# Each entry is used once, in the pairing with the highest total.
rows, columns = linear_sum_assignment(np.where(scores >= LEAST_TO_PAIR, scores, 0), maximize=True)
paired = scores[rows, columns] >= LEAST_TO_PAIR
rows, columns = rows[paired], columns[paired]

shown = ["id", "name", AMOUNT]
ours = ledger.loc[rows, shown].add_prefix("ledger_").reset_index(drop=True)
theirs = statement.loc[columns, shown].add_prefix("statement_").reset_index(drop=True)
pairs = pd.concat([ours, theirs], axis="columns")
pairs["difference"] = pairs[f"statement_{AMOUNT}"].dropna() - pairs[f"ledger_{AMOUNT}"].dropna()
pairs["score"] = scores[rows, columns].astype(float).clip(max=1).round(2)
pairs["status"] = np.select(
    [pairs["score"] < LEAST_TO_TRUST, pairs["difference"].fillna(0) != 0],
    ["review", "amounts differ"],
    default="matched",
)

sheets = {
    "Pairs": pairs.sort_values(["status", "score"]),
    "Only in ledger": ledger.drop(rows)[shown].assign(status="unmatched"),
    "Only in statement": statement.drop(columns)[shown].assign(status="unmatched"),
}
colours = {"matched": "green", "review": "yellow", "amounts differ": "orange", "unmatched": "red"}
bx.save(sheets, "reconciliation.xlsx", highlight={"status": colours})
print(
    pd.concat(sheet["status"] for sheet in sheets.values()).value_counts().to_string(header=False)
)
