"""Calls a business system with nothing in between, or through servers/bare-proxy.ts."""

import http.client
import json
import multiprocessing.pool
import socket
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


class BareProxy:
    def __init__(self, path: str) -> None:
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.connect(path)
        self._lines = self._socket.makefile("rb")

    def get(self, path: str) -> Any:
        self._socket.sendall(f"{path}\n".encode())
        return json.loads(self._lines.readline())

    def rows(self, path_and_query: str) -> list[Any]:
        rows: list[Any] = self.get(path_and_query)
        while page := json.loads(self._lines.readline()):
            rows += page
        return rows


def add_order_ids(calls: int, address: str, token: str = "") -> int:
    erp = Erp(address, token) if token else BareProxy(address)
    return sum(erp.get(f"/orders/{n}")["order_id"] for n in range(1, calls + 1))


def callers(count: int) -> multiprocessing.pool.Pool:
    """A process for each, as each session has."""
    return multiprocessing.get_context("fork").Pool(count)
