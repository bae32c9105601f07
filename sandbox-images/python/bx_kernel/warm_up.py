"""Work done ahead, in the template or in a spare fork, so that no session waits for it."""

import importlib
import os

from bx_kernel import delivery, library_setup, pyplot_setup, replay
from bx_kernel.after_import import after_import
from bx_kernel.interpreter import Interpreter
from bx_kernel.values import report_value

# Polars is missing on purpose: it starts threads, and deadlocks in a fork.
MODULES = ("bx", "decimal", "numpy", "numpy.random", "pandas", "random", "statistics", "uuid")
COMMON_CELL = """import pandas as pd
pd.DataFrame([{"key": 1, "amount": 1.5}]).groupby("key")["amount"].sum().iloc[0]"""


def load_libraries() -> None:
    for name in MODULES:
        importlib.import_module(name)
    exercise_pandas()
    after_import("matplotlib.pyplot", pyplot_setup.adapt)
    delivery.install()
    library_setup.install()
    replay.install()
    threads = len(os.listdir("/proc/self/task"))
    if threads > 1:
        raise RuntimeError(f"The template cannot fork safely: its libraries run {threads} threads")


def exercise_pandas() -> None:
    """pandas imports its formatting and grouping code on first use."""
    import pandas as pd

    frame = pd.DataFrame([{"key": "a", "amount": 1.5}, {"key": "b", "amount": 2.5}])
    totals = frame.merge(frame, on="key").groupby("key").sum().sort_values("amount_x")
    totals.to_string()
    report_value(totals)


def touch_common_pages() -> None:
    """A fork stops at each page that it is first to use, which is most of a first cell's time."""
    Interpreter().run(COMMON_CELL, "<warm-up>")
