"""West Coast vendors ranked by the risk in their open orders of summer 2014."""

from collections import defaultdict
from decimal import ROUND_HALF_UP, Decimal

import bx
import pandas as pd

OPEN, CLOSED = [1, 2], [3, 4]
WEST_COAST = ["California", "Oregon", "Washington"]
WEIGHTS = {"Components": Decimal("1.5"), "Uncategorised": Decimal("1.2")}


def exact(number):
    return Decimal(str(number))


def rejection_rate(deliveries):
    received = sum(map(exact, deliveries["ReceivedQty"]))
    return sum(map(exact, deliveries["RejectedQty"])) / received if received else 0


erp = bx.erp
lines = erp.list_purchase_order_detail.frame().merge(
    erp.list_purchase_order_header.frame(), on="PurchaseOrderID"
)
addresses = (
    erp.list_business_entity_address.frame()
    .merge(erp.list_address.frame(), on="AddressID")
    .merge(erp.list_state_province.frame(), on="StateProvinceID")
)
categories = (
    erp.list_product.frame()[["ProductID", "ProductSubcategoryID"]]
    .merge(erp.list_product_subcategory.frame().drop(columns="Name"), on="ProductSubcategoryID")
    .merge(erp.list_product_category.frame(), on="ProductCategoryID")
    .rename(columns={"Name": "Category"})
)
lead_times = erp.list_product_vendor.frame().rename(columns={"BusinessEntityID": "VendorID"})
vendor_names = {vendor["BusinessEntityID"]: vendor["Name"] for vendor in erp.list_vendor()}

rejection_rates = {
    vendor: rejection_rate(deliveries)
    for vendor, deliveries in lines[lines["Status"].isin(CLOSED)].groupby("VendorID")
}

west_coast_vendors = addresses.loc[addresses["Name"].isin(WEST_COAST), "BusinessEntityID"]
exposed = (
    lines[
        lines["Status"].isin(OPEN)
        & lines["OrderDate"].between("2014-06-01", "2014-08-31")
        & lines["VendorID"].isin(west_coast_vendors)
    ]
    .merge(lead_times, on=["ProductID", "VendorID"], how="left")
    .merge(categories, on="ProductID", how="left")
    .fillna({"Category": "Uncategorised"})
)
days_allowed = (pd.to_datetime(exposed["DueDate"]) - pd.to_datetime(exposed["OrderDate"])).dt.days
exposed["DaysShort"] = (exposed["AverageLeadTime"] - days_allowed).clip(lower=0)

risks = defaultdict(Decimal)
for line in exposed.itertuples():
    deviation = exact(line.DaysShort) / exact(line.AverageLeadTime)
    weighted_value = exact(line.LineTotal) * WEIGHTS.get(line.Category, 1)
    risks[line.VendorID] += weighted_value * (deviation + rejection_rates.get(line.VendorID, 0))

{
    "orders": int(exposed["PurchaseOrderID"].nunique()),
    "lines": len(exposed),
    "open_value": f"{sum(map(exact, exposed['LineTotal'])):.4f}",
    "top_vendors": [
        {
            "vendor": vendor_names[vendor],
            "risk": str(risks[vendor].quantize(Decimal("0.01"), ROUND_HALF_UP)),
        }
        for vendor in sorted(risks, key=risks.get, reverse=True)[:5]
    ],
}
