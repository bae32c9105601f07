"""Polars returns groups and joins in a random order by default, which no replay could repeat."""

import inspect
from types import ModuleType

ORDERED = {"group_by": True, "unique": True, "join": "left_right"}


def adapt(polars: ModuleType) -> None:
    for owner in (polars.DataFrame, polars.LazyFrame, polars.Series, polars.Expr):
        for name, order in ORDERED.items():
            method = getattr(owner, name, None)
            for function in (method, inspect.unwrap(method)) if method else ():
                defaults = getattr(function, "__kwdefaults__", None) or {}
                if "maintain_order" in defaults:
                    defaults["maintain_order"] = order
