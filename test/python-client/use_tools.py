"""Gives a run functions of every kind, and prints what happened as JSON."""

from __future__ import annotations

import asyncio
import json
import sys
import threading
from datetime import date
from decimal import Decimal

from bx_client import AsyncBxClient, BxClient, current_request, read_only
from pydantic import BaseModel

booked = []
three_at_once = threading.Barrier(3)


class Line(BaseModel):
    amount: Decimal
    due: date


@read_only
def double(amount: Decimal) -> Decimal:
    """Doubles an amount.

    Args:
        amount: In the order's currency.
    """
    three_at_once.wait(60)
    return amount * 2


@read_only
async def broken():
    raise LookupError("No such rate")


def book(line: Line, note: str = ""):
    booked.append(f"{line.amount} {line.due.year} {current_request()['name']}")


functions = {"tools": [double, broken, book], "on_question": lambda asked: asked["choices"][1]}


async def run_async():
    async with AsyncBxClient() as bx:
        return await bx.run(agent="buyer", goal="Use the tools.", **functions)


if sys.argv[1] == "async":
    run = asyncio.run(run_async())
else:
    with BxClient() as bx:
        # With nobody to ask, it comes back at the question.
        run = bx.run(agent="buyer", goal="Use the tools.", tools=functions["tools"])
        assert [request["kind"] for request in run["requests"]] == ["question"], run
        run = bx.attend(run["id"], **functions)

print(json.dumps({"id": run["id"], "status": run["status"], "booked": booked}))
