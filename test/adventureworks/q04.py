"""Completed spend of 2014 by product category."""

from decimal import Decimal

import bx

COMPLETE = 4

orders = bx.erp.list_purchase_order_header.frame(
    Status=COMPLETE, OrderDate_gte="2014-01-01", OrderDate_lte="2014-12-31"
)
lines = bx.erp.list_purchase_order_detail.frame()
products = bx.erp.list_product.frame()[["ProductID", "ProductSubcategoryID"]]
subcategories = bx.erp.list_product_subcategory.frame().drop(columns="Name")
categories = bx.erp.list_product_category.frame()

# Left joins, because most purchased parts belong to no subcategory.
spend = (
    lines[lines["PurchaseOrderID"].isin(orders["PurchaseOrderID"])]
    .merge(products, on="ProductID")
    .merge(subcategories, on="ProductSubcategoryID", how="left")
    .merge(categories, on="ProductCategoryID", how="left")
    .fillna({"Name": "Uncategorised"})
)

{
    category: f"{sum(Decimal(str(total)) for total in totals):.4f}"
    for category, totals in spend.groupby("Name")["LineTotal"]
}
