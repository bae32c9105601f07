"""Count and exact value of the orders from 2013 that were completed."""

from decimal import Decimal

import bx

COMPLETE = 4

orders = bx.erp.list_purchase_order_header(
    Status=COMPLETE, OrderDate_gte="2013-01-01", OrderDate_lte="2013-12-31"
)
total_due = sum(Decimal(str(order["TotalDue"])) for order in orders)

{"orders": len(orders), "total_due": f"{total_due:.4f}"}
