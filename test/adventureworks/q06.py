"""Products still on sale whose stock has fallen under the reorder point."""

import bx

products = bx.erp.list_product.frame()
stock = bx.erp.list_product_inventory.frame().groupby("ProductID")["Quantity"].sum()

on_sale = products[products["SellEndDate"].isna()]
on_hand = on_sale["ProductID"].map(stock)
shortfall = on_sale["ReorderPoint"] - on_hand.fillna(0)
short = shortfall > 0

{
    "products": int(short.sum()),
    "without_inventory_row": int(on_hand[short].isna().sum()),
    "shortfall_units": int(shortfall[short].sum()),
}
