import bx

LOW_MARGIN = 0.08

orders = bx.erp.get_orders.frame(status="pending", days=90)
suppliers = bx.erp.get_suppliers.frame()
inspections = bx.erp.get_inspections.frame()

# How often do each supplier's deliveries fail inspection?
inspections["fail_rate"] = inspections["result"] == "failed"
fail_rates = inspections.groupby("supplier_id", as_index=False)["fail_rate"].mean()

# An order's risk is the money we expect to be tied up in rejected goods.
thin = orders[orders["margin_rate"] < LOW_MARGIN]
thin = thin.merge(suppliers, on="supplier_id").merge(fail_rates, on="supplier_id", how="left")
thin["risk"] = thin["amount"] * thin["fail_rate"]
top = thin.nlargest(5, "risk")

columns = ["order_id", "name", "bank_account", "amount", "margin_rate", "fail_rate"]
formats = {"amount": "${:,.0f}", "margin_rate": "{:.1%}", "fail_rate": "{:.0%}"}
print(top[columns].to_string(index=False, formatters={c: f.format for c, f in formats.items()}))

worst = top.iloc[0]
(
    f"{len(thin)} of {len(orders):,} pending orders have a margin under {LOW_MARGIN:.0%}. "
    f"The riskiest is order {worst['order_id']}: ${worst['amount']:,.0f} with {worst['name']}, "
    f"whose deliveries fail {worst['fail_rate']:.0%} of inspections."
)
