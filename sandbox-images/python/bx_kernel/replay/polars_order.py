"""Polars samples, and orders groups, by a chance of its own, which no replay could repeat."""

import functools
import re
from collections.abc import Callable
from types import ModuleType
from typing import Any

from bx_kernel import entropy
from bx_kernel.replay import polars_sql

ORDERED = ("group_by", "unique", "mode", "pivot", "partition_by", "upsample")
JOIN_ORDERS = {"right": "right_left", "right_left": "right_left"}
DRAWS = re.compile(r"\.(shuffle|sample)")

_has_random_window = False
_set_seed: Callable[[int], None] | None = None


def adapt(polars: ModuleType) -> None:
    global _set_seed
    for owner in (polars.DataFrame, polars.LazyFrame, polars.Series, polars.Expr):
        keep_order(owner)
    for owner in (polars.Series, polars.Expr):
        owner.value_counts = always_sorted(owner.value_counts)
    # Before a sort the optimiser would drop the order again, and leave ties to chance.
    polars.lazyframe.opt_flags.DEFAULT_QUERY_OPT_FLAGS.check_order_observe = False
    order_random_windows(polars)
    polars.SQLContext.execute = polars_sql.repeatable(polars.SQLContext.execute)

    _set_seed = polars.set_random_seed
    vars(polars)["set_random_seed"] = set_random_seed
    reseed()


def keep_order(owner: type) -> None:
    """Code that waives an order can have no use for chance, so it is not asked."""
    for name in ORDERED:
        if method := getattr(owner, name, None):
            setattr(owner, name, in_order(method, lambda _: True))
    if join := getattr(owner, "join", None):
        owner.join = in_order(join, lambda asked: JOIN_ORDERS.get(asked, "left_right"))  # type: ignore[attr-defined]


def in_order(method: Callable[..., Any], order_for: Callable[[Any], Any]) -> Callable[..., Any]:
    @functools.wraps(method)
    def call(*positional: Any, maintain_order: Any = None, **named: Any) -> Any:
        return method(*positional, maintain_order=order_for(maintain_order), **named)

    return call


def always_sorted(value_counts: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(value_counts)
    def count(values: Any, **named: Any) -> Any:
        return value_counts(values, **{**named, "sort": True})

    return count


def order_random_windows(polars: ModuleType) -> None:
    """In `shuffle().over(...)`, only the streaming engine draws for the groups in a fixed order."""
    over, collect_eagerly = polars.Expr.over, polars.LazyFrame._collect_eager

    @functools.wraps(over)
    def note_window(expression: Any, *positional: Any, **named: Any) -> Any:
        global _has_random_window
        _has_random_window |= bool(DRAWS.search(str(expression)))
        return over(expression, *positional, **named)

    def collect(frame: Any, **named: Any) -> Any:
        if _has_random_window and DRAWS.search(frame.explain(optimized=False)):
            return frame.collect(engine="streaming")
        return collect_eagerly(frame, **named)

    polars.Expr.over = note_window
    polars.LazyFrame._collect_eager = collect


def reseed() -> None:
    """At each cell, since no snapshot can hold the generator's state."""
    if _set_seed:
        _set_seed(int.from_bytes(entropy.seed_for("polars", 8)))


def set_random_seed(seed: int) -> None:
    """The code's own seed lasts into later cells."""
    global _set_seed
    from polars.functions.random import set_random_seed as set_seed

    set_seed(seed)
    _set_seed = None
