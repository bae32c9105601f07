"""Scores every pair in reconciliation.xlsx, those marked for review too, against the true ones."""

import bx

pairs = bx.read_table("reconciliation.xlsx", sheet="Pairs", text=True)
found = set(zip(pairs["ledger_id"], pairs["statement_id"], strict=True))
true = set(bx.read_table("matches.csv", text=True).itertuples(index=False, name=None))

right = len(found & true)
print(f"Precision {right / len(found):.3f}: {right} of {len(found)} pairs are true.")
print(f"Recall {right / len(true):.3f}: {right} of {len(true)} true pairs were found.")
print(f"F1 {2 * right / (len(found) + len(true)):.3f}")
