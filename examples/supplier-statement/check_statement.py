"""Checks a supplier's statement against the ERP's orders, for a workbook and a short report."""

import io
from decimal import Decimal
from typing import Any

import bx
import matplotlib.pyplot as plt
import pandas as pd
from docx import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.shared import Cm

SUPPLIER_ID, DAYS = 7, 60
ZERO = Decimal("0.00")
MONEY = "#,##0.00_);(#,##0.00);-_)"

supplier = bx.erp.get_supplier(id=SUPPLIER_ID)["name"]
orders = bx.erp.get_orders.frame(supplier_id=SUPPLIER_ID, days=DAYS).set_index("order_id")
statement = bx.read_table("statement.csv", exact=["Amount"])
statement["Order"] = statement["Text"].str.extract(r"(?i)PO\W?(\d+)")[0].astype("Int64")

# We owe for what we have received. An order may be billed several times, so it is summed first.
received = orders.loc[orders["status"] == "received", "amount"].map(lambda n: Decimal(f"{n:.2f}"))
billed = statement.groupby("Order", dropna=False)["Amount"].agg(Invoices="count", Billed="sum")
lines = billed.join(received.rename("Received"), how="outer").rename_axis("Order").reset_index()
lines = lines.fillna({"Invoices": 0, "Billed": ZERO, "Received": ZERO})
lines["Difference"] = lines["Billed"] - lines["Received"]


def finding_of(line: Any) -> str:
    if line["Difference"] == 0:
        return "Agrees"
    if line["Order"] not in orders.index:
        return "No such order"
    if line["Received"] == 0:
        return f"Order is {orders.loc[line['Order'], 'status']}"
    return {0: "Not billed", 1: "Amount differs"}.get(line["Invoices"], "Billed again")


lines["Finding"] = lines.apply(finding_of, axis="columns")
disputed = lines[lines["Finding"] != "Agrees"]
amounts = ["Billed", "Received", "Difference"]
summary = lines.groupby("Finding", as_index=False)[amounts].sum().sort_values("Difference")
totals = summary[amounts].sum()

# The workbook. The statement's "=== Freight" stays text, and the formulas below stay formulas.
with pd.ExcelWriter("reconciliation.xlsx") as writer:
    book = writer.book
    money = book.add_format({"num_format": MONEY})
    total = book.add_format({"num_format": MONEY, "bold": True, "top": 1})
    for name, table in {"Summary": summary, "Orders": lines, "Statement": statement}.items():
        exact = [column for column in table if column in (*amounts, "Amount")]
        table.astype(dict.fromkeys(exact, float)).to_excel(writer, sheet_name=name, index=False)
        sheet = writer.sheets[name]
        for number, column in enumerate(table):
            is_text = table[column].dtype == "str"
            look = money if column in exact else None
            sheet.set_column(number, number, 26 if is_text else 13, look)
            heading = {"bold": True, "bottom": 1, "align": "left" if is_text else "right"}
            sheet.write(0, number, column, book.add_format(heading))
        sheet.freeze_panes(1, 0)
        sheet.fit_to_pages(1, 0)

    orange = book.add_format({"bg_color": "#FCD5B4"})
    rule = {"type": "formula", "criteria": '=$F2<>"Agrees"', "format": orange}
    writer.sheets["Orders"].conditional_format(1, 0, len(lines), 5, rule)

    sheet, last = writer.sheets["Summary"], len(summary) + 1
    sheet.write(last, 0, "Total", total)
    for letter, column in zip("BCD", amounts, strict=True):
        # With its result stored, a formula also shows in a viewer that does not calculate.
        formula = f"=SUM({letter}2:{letter}{last})"
        sheet.write(f"{letter}{last + 1}", formula, total, float(totals[column]))
    chart = book.add_chart({"type": "bar"})
    chart.add_series({"categories": f"=Summary!A2:A{last}", "values": f"=Summary!D2:D{last}"})
    chart.set_title({"name": "Billed less received, in USD"})
    chart.set_y_axis({"label_position": "low"})
    chart.set_legend({"none": True})
    sheet.insert_chart(last + 2, 0, chart)

# The report
verdict = (
    f"{supplier} bills ${totals['Billed']:,.2f}, and we received ${totals['Received']:,.2f}. "
    f"{len(disputed)} items explain the difference of ${totals['Difference']:,.2f}."
)
report = Document()
report.add_heading(f"Statement of {supplier}", 1)
report.add_paragraph(f"{verdict} This covers the orders of the last {DAYS} days.")
grid = report.add_table(rows=0, cols=5, style="Light List Accent 1")
rows = [["Order", "Finding", *amounts]]
for line in disputed.to_dict("records"):
    order = "none" if pd.isna(line["Order"]) else str(line["Order"])
    rows.append([order, line["Finding"], *(f"{line[column]:,.2f}" for column in amounts)])
for row in rows:
    for number, cell in enumerate(grid.add_row().cells):
        cell.text = row[number]
        if number >= 2:
            cell.paragraphs[0].alignment = WD_ALIGN_PARAGRAPH.RIGHT

differences = summary[summary["Finding"] != "Agrees"]
figure, axes = plt.subplots(figsize=(7, 2.8), layout="constrained")
axes.barh(differences["Finding"], differences["Difference"].astype(float))
axes.set_title("Billed less received, in USD")
picture = io.BytesIO()
figure.savefig(picture, dpi=150)
plt.close(figure)
report.add_paragraph()
report.add_picture(picture, width=Cm(15))
report.save("report.docx")
print(verdict)
