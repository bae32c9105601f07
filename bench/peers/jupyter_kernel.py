"""Runs code on a Jupyter kernel: a new one each time, or with `live` always the same."""

import atexit
import contextlib
import subprocess
import sys
from typing import Any

from jupyter_client.manager import start_new_kernel
from timing import serve

running = contextlib.ExitStack()


def start_kernel() -> Any:
    manager, client = start_new_kernel(stderr=subprocess.DEVNULL)
    running.callback(manager.shutdown_kernel, now=True)
    running.callback(client.stop_channels)
    return client


def execute(client: Any, code: str) -> str:
    messages: list[dict[str, Any]] = []
    client.execute_interactive(code, output_hook=messages.append, timeout=60)
    return "".join(m["content"]["data"]["text/plain"] for m in messages if "data" in m["content"])


atexit.register(running.close)
if "live" in sys.argv:
    live = start_kernel()
    serve(lambda code: execute(live, code))
else:
    serve(lambda code: execute(start_kernel(), code), running.close)
