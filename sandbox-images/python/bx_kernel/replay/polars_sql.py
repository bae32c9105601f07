"""Polars' SQL cannot keep the order of groups or joins, and reads a clock of its own.

So each query or subquery that groups or joins is made to break every tie, and is told the time.
"""

import bisect
import datetime
import functools
import re
from collections.abc import Callable
from typing import Any

MAX_COLUMNS = 2048
UNORDERED = re.compile(
    r"\b(GROUP\s+BY|JOIN|UNION(?!\s+ALL)|INTERSECT|EXCEPT)\b|\bFROM\b((?!\b(WHERE|ORDER)\b)[^,])*,",
    re.IGNORECASE,
)
LEAVES_OUT_COLUMNS = re.compile(r"\*\s*EXCEPT\b", re.IGNORECASE)
IS_QUERY = re.compile(r"[\s(]*(SELECT|WITH|FROM)\b", re.IGNORECASE)
QUOTED = re.compile(r"""'[^']*'|"[^"]*"|`[^`]*`""")
COMMENT = re.compile(rf"({QUOTED.pattern})|--[^\n]*|/\*.*?\*/", re.DOTALL)
BRACKETED = re.compile(r"\([^()]*\)")
ORDER_BY = re.compile(r"\bORDER\s+BY\b", re.IGNORECASE)
ENDING = re.compile(r"\b(LIMIT|OFFSET|FETCH)\b|;|\Z", re.IGNORECASE)
NOW = re.compile(
    rf"{QUOTED.pattern}|(?<![\w.])(?:(?P<DATE>CURRENT_DATE)|(?P<TIME>CURRENT_TIME)"
    r"|(?P<TIMESTAMP>CURRENT_TIMESTAMP|LOCALTIMESTAMP|NOW(?=\s*\()))\b(?:\s*\(\s*\))?",
    re.IGNORECASE,
)
FORMATS = {"DATE": "%F", "TIME": "%T.%f", "TIMESTAMP": "%F %T.%f"}


def repeatable(execute: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(execute)
    def execute_repeatably(context: Any, query: str, **named: Any) -> Any:
        def can_plan(text: str) -> bool:
            from polars.sql.context import _query_params

            try:
                context._ctxt.execute(text, _query_params(named.get("params"))).collect_schema()
            except Exception:
                return False
            return True

        bare = COMMENT.sub(lambda found: found[1] or " ", query)
        if IS_QUERY.match(bare):
            changed = with_ties_broken(with_taped_time(bare), can_plan)
            # Whatever polars cannot plan in this form runs, or fails, as it was written.
            if changed != bare and can_plan(changed):
                query = changed
        return execute(context, query, **named)

    return execute_repeatably


def with_taped_time(query: str) -> str:
    now = functools.cache(datetime.datetime.now)

    def literal(found: re.Match[str]) -> str:
        kind = found.lastgroup
        return f"CAST('{now():{FORMATS[kind]}}' AS {kind})" if kind else found[0]

    return NOW.sub(literal, query)


def with_ties_broken(query: str, can_plan: Callable[[str], bool]) -> str:
    # From the end, so that each addition leaves the earlier places where they are.
    for place, start in sorted(places_to_order(query), reverse=True):
        query = ordered_by_all(query, place, start, can_plan)
    return query


def ordered_by_all(query: str, place: int, start: str, can_plan: Callable[[str], bool]) -> str:
    """A subquery has no schema apart from its query, so its columns are counted by trying."""

    def ordered_by(columns: int) -> str:
        positions = ", ".join(str(position + 1) for position in range(columns))
        return f"{query[:place]}{start} {positions} {query[place:]}"

    counts = range(1, MAX_COLUMNS)
    columns = bisect.bisect(counts, False, key=lambda count: not can_plan(ordered_by(count)))
    return ordered_by(columns) if columns else query


def places_to_order(query: str) -> list[tuple[int, str]]:
    """Where the further sort keys of each query and subquery go, and the words before them."""
    outline, levels = QUOTED.sub(blank, query), []
    while brackets := list(BRACKETED.finditer(outline)):
        inner = [(found.start() + 1, found[0][1:-1]) for found in brackets]
        levels += [(offset, text) for offset, text in inner if IS_QUERY.match(query, offset)]
        outline = BRACKETED.sub(blank, outline)
    return [
        (
            offset + next(ENDING.finditer(text)).start(),
            "," if ORDER_BY.search(text) else " ORDER BY",
        )
        for offset, text in [*levels, (0, outline)]
        if UNORDERED.search(LEAVES_OUT_COLUMNS.sub("", text))
    ]


def blank(found: re.Match[str]) -> str:
    return " " * len(found[0])
