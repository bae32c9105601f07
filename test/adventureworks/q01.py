"""Purchase orders by status."""

import bx

STATUS_NAMES = {1: "Pending", 2: "Approved", 3: "Rejected", 4: "Complete"}

counts = bx.erp.list_purchase_order_header.frame()["Status"].value_counts()

{name: int(counts.get(status, 0)) for status, name in STATUS_NAMES.items()}
