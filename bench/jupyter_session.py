"""For each line of code on standard input: start a Jupyter kernel, run it, print time and result.

This process is already running, so the time covers the kernel alone, as it does for bx.
"""

import json
import subprocess
import sys
import time
from typing import Any

from jupyter_client.manager import start_new_kernel


def first_result(code: str) -> dict[str, Any]:
    messages: list[dict[str, Any]] = []
    started = time.perf_counter()
    manager, client = start_new_kernel(stderr=subprocess.DEVNULL)
    try:
        client.execute_interactive(code, output_hook=messages.append, timeout=60)
        elapsed = time.perf_counter() - started
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    results = [m["content"]["data"]["text/plain"] for m in messages if "data" in m["content"]]
    return {"ms": elapsed * 1000, "result": "".join(results)}


if __name__ == "__main__":
    for line in sys.stdin:
        print(json.dumps(first_result(json.loads(line))), flush=True)
