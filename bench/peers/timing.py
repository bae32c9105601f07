"""What every peer does: for each line of JSON on standard input, print a time and a result."""

import json
import sys
import time
from collections.abc import Callable
from typing import Any


def serve(work: Callable[[Any], str], tidy_up: Callable[[], object] = lambda: None) -> None:
    """This process is already running, so the time covers the work alone, as it does for bx."""
    for line in sys.stdin:
        started = time.perf_counter()
        result = work(json.loads(line))
        elapsed = time.perf_counter() - started
        tidy_up()
        print(json.dumps({"ms": elapsed * 1000, "result": result}), flush=True)
