"""Undoes a cell and a run, each twice, and prints what the undos reported as JSON."""

import asyncio
import json
import sys

from bx_client import AsyncBxClient, BxClient

cell_id, run_id = sys.argv[1:]


async def undo_run():
    async with AsyncBxClient() as bx:
        return [await bx.undo_run(run_id) for _ in range(2)]


with BxClient() as bx:
    undos = [bx.undo_cell(cell_id) for _ in range(2)]

print(json.dumps([undo["value"] for undo in [*undos, *asyncio.run(undo_run())]]))
