"""Polars' SQL has no way to keep the order of groups, so the query is made to break every tie."""

import contextlib
import functools
import re
from collections.abc import Callable
from typing import Any

UNORDERED = re.compile(r"\b(GROUP\s+BY|UNION(?!\s+ALL)|INTERSECT|EXCEPT)\b", re.IGNORECASE)
IS_QUERY = re.compile(r"\s*(SELECT|WITH)\b", re.IGNORECASE)
QUOTED = re.compile(r"""'[^']*'|"[^"]*"|`[^`]*`""")
COMMENT = re.compile(rf"({QUOTED.pattern})|--[^\n]*|/\*.*?\*/", re.DOTALL)
BRACKETED = re.compile(r"\([^()]*\)")
ORDER_BY = re.compile(r"\bORDER\s+BY\b", re.IGNORECASE)
ENDING = re.compile(r"\b(LIMIT|OFFSET|FETCH)\b|;|\Z", re.IGNORECASE)


def with_total_order(execute: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(execute)
    def execute_in_order(context: Any, query: str, **named: Any) -> Any:
        def columns_of(text: str) -> int:
            from polars.sql.context import _query_params

            plan = context._ctxt.execute(text, _query_params(named.get("params")))
            return len(plan.collect_schema())

        bare = COMMENT.sub(lambda found: found[1] or " ", query)
        if IS_QUERY.match(bare) and UNORDERED.search(QUOTED.sub("", bare)):
            # Whatever polars cannot plan in this form runs, or fails, as it was written.
            with contextlib.suppress(Exception):
                ordered = ordered_by_all(bare, columns_of(bare))
                columns_of(ordered)
                query = ordered
        return execute(context, query, **named)

    return execute_in_order


def ordered_by_all(query: str, columns: int) -> str:
    outline = QUOTED.sub(blank, query)
    while BRACKETED.search(outline):
        outline = BRACKETED.sub(blank, outline)
    end = next(ENDING.finditer(outline)).start()
    start = "," if ORDER_BY.search(outline) else " ORDER BY"
    positions = ", ".join(str(position + 1) for position in range(columns))
    return f"{query[:end]}{start} {positions} {query[end:]}"


def blank(found: re.Match[str]) -> str:
    return " " * len(found[0])
