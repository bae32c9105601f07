"""Calls a business system with nothing in between, on a connection that stays open."""

import http.client
import json
import multiprocessing.pool
from typing import Any
from urllib.parse import urlsplit

PAGE_ROWS = 1000


class Erp:
    def __init__(self, url: str, token: str = "") -> None:
        self._connection = http.client.HTTPConnection(urlsplit(url).netloc)
        self._headers = {"Authorization": f"Bearer {token}"}

    def get(self, path: str) -> Any:
        self._connection.request("GET", path, headers=self._headers)
        return json.loads(self._connection.getresponse().read())

    def rows(self, path_and_query: str) -> list[Any]:
        rows: list[Any] = []
        while True:
            page = self.get(f"{path_and_query}&offset={len(rows)}&limit={PAGE_ROWS}")
            rows += page["results"]
            if len(rows) >= page["total"]:
                return rows


def add_order_ids(url: str, token: str, calls: int) -> int:
    erp = Erp(url, token)
    return sum(erp.get(f"/orders/{n}")["order_id"] for n in range(1, calls + 1))


def callers(count: int) -> multiprocessing.pool.Pool:
    """A process for each, as each session has."""
    return multiprocessing.get_context("fork").Pool(count)
