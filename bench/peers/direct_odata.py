"""Reads an OData v4 entity set with nothing in between."""

import http.client
import json
from decimal import Decimal
from typing import Any
from urllib.parse import urlsplit


def read_orders(root: str) -> list[dict[str, Any]]:
    """Follows the service's links, and makes numbers of those that come as text."""
    address = urlsplit(root)
    connection = http.client.HTTPConnection(address.netloc)
    rows: list[dict[str, Any]] = []
    link = "Orders?$top=1000000"
    while link:
        connection.request("GET", f"{address.path}/{link}")
        page = json.loads(connection.getresponse().read())
        for row in page["value"]:
            row["amount"], row["barcode"] = Decimal(row["amount"]), int(row["barcode"])
        rows += page["value"]
        link = page.get("@odata.nextLink")
    return rows
