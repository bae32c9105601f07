"""Builds DataFrames without losing digits."""

from typing import Any

import pandas as pd

from bx._wire import unify_fractions


def to_frame(result: Any, columns: list[str] | None) -> Any:
    if not result:
        return pd.DataFrame(columns=columns)
    rows = result if isinstance(result, list) else [result]
    if not all(isinstance(row, dict) for row in rows):
        return pd.DataFrame({"value": unify_fractions(rows)})

    frame = pd.DataFrame(rows)
    # A long list is decoded in parts, and only some of them may have had a Decimal.
    for name in frame.columns[frame.dtypes == "object"]:
        frame[name] = pd.Series(unify_fractions([row.get(name) for row in rows]), dtype=object)
    # pandas stores an integer column that has gaps as floats, which round long ids.
    for name in frame.select_dtypes("float").columns:
        if frame[name].hasnans:
            values = [row.get(name) for row in rows]
            if all(value is None or type(value) is int for value in values):
                frame[name] = whole_numbers(values)
    return frame


def whole_numbers(values: list[int | None]) -> Any:
    fits = all(value is None or -(2**63) <= value < 2**63 for value in values)
    return pd.Series(values, dtype="Int64" if fits else object)
