"""Tables as CSV and as web pages."""

import csv
import html
import io
from decimal import Decimal
from typing import Any

from bx._artifacts import Artifact
from bx._saving.tables import join_summaries, rows_of, summarise, text_of, with_dates

NUMBERS = (int, float, Decimal)

STYLE = """
body { font: 14px system-ui, sans-serif; margin: 2rem }
table { border-collapse: collapse; margin-bottom: 2rem }
th, td { border-bottom: 1px solid #ddd; padding: 0.3rem 0.8rem; text-align: left }
.number { text-align: right; font-variant-numeric: tabular-nums }
"""


def delimited(table: Any, separator: str) -> Artifact:
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator)
    writer.writerow(table.columns)
    writer.writerows(map(text_of, row) for row in rows_of(with_dates(table)))
    # Excel reads a file as UTF-8 only if it starts with the byte-order mark.
    return Artifact(text.getvalue().encode("utf-8-sig", errors="replace"), summarise(table))


def page(sheets: dict[str, Any]) -> Artifact:
    parts = []
    for name, table in sheets.items():
        if len(sheets) > 1:
            parts.append(f"<h2>{html.escape(name)}</h2>")
        heads = "".join(f"<th>{html.escape(column)}</th>" for column in table.columns)
        rows = (f"<tr>{''.join(map(html_cell, row))}</tr>" for row in rows_of(with_dates(table)))
        parts += [f"<table><thead><tr>{heads}</tr></thead><tbody>", *rows, "</tbody></table>"]
    summary = join_summaries({name: summarise(table) for name, table in sheets.items()})
    return Artifact(html_document("\n".join(parts)), summary)


def html_cell(cell: Any) -> str:
    opening = '<td class="number">' if isinstance(cell, NUMBERS) else "<td>"
    return f"{opening}{html.escape(text_of(cell))}</td>"


def html_document(body: str) -> bytes:
    head = f'<!doctype html>\n<meta charset="utf-8">\n<style>{STYLE}</style>\n'
    return f"{head}{body}\n".encode(errors="replace")
