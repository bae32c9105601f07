"""Runs a list of cells on a new local executor of smolagents, with the ERP's calls as its tools."""

import sys

from direct_erp import Erp
from smolagents import LocalPythonExecutor
from timing import serve

erp = Erp(*sys.argv[1:])
TOOLS = {
    "get_orders": lambda status, days: erp.rows(f"/orders?status={status}&days={days}"),
    "get_supplier": lambda id: erp.get(f"/suppliers/{id}"),
}


def run(cells: list[str]) -> str:
    executor = LocalPythonExecutor(additional_authorized_imports=["pandas"])
    executor.send_tools(TOOLS)
    return str([executor(cell).output for cell in cells][-1])


serve(run)
