from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any


def map_concurrently(call: Callable[[Any], Any], items: Iterable[Any], at_once: int) -> list[Any]:
    """Results keep their order. After a failure, calls that have not begun are dropped."""
    pool = ThreadPoolExecutor(at_once)
    try:
        return list(pool.map(call, items))
    finally:
        pool.shutdown(cancel_futures=True)
