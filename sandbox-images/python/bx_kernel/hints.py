"""Facts about the live variables that let a model repair its code at the first attempt."""

import difflib
import errno
import re
import sys
import traceback
from collections.abc import Iterable
from decimal import Decimal
from itertools import islice
from typing import Any

import bx
import numpy as np
import pandas as pd
from bx._files import uploaded_files
from bx._frames import is_frame, is_polars

from bx_kernel.notebook.advice import NOTEBOOK_NAMES, habit_behind

MAX_NAMES = 60
MAX_VARIABLES = 5
MAX_HINT_CHARS = 1500
UNNAMED = "The value"

USUAL_IMPORTS = {
    "pd": "import pandas as pd",
    "np": "import numpy as np",
    "pl": "import polars as pl",
    "plt": "import matplotlib.pyplot as plt",
    "sns": "import seaborn as sns",
    "sm": "import statsmodels.api as sm",
    "duckdb": "import duckdb",
    "Path": "from pathlib import Path",
    "Decimal": "from decimal import Decimal",
}
DECIMAL_AND_FLOAT = (
    "Exact amounts arrive as Decimal, which does not mix with float. Write Decimal('1.13') for "
    "a factor. Convert with float(x) or df[column].astype(float) only for statistics and charts: "
    "a total of floats is not exact."
)
FRAME_TOO_LATE = re.compile(r"(\bbx\.\w+\.\w+)(\([^()]*\))\.(?:to_)?frame\(\)")
TEXT_AND_DATE = (
    "Dates arrive as text. Convert both sides of the comparison: "
    "pd.to_datetime(df[column]) < pd.Timestamp('YYYY-MM-DD')."
)
TIMESTAMPS_AND_DATE = "The column holds timestamps. Wrap the date in pd.Timestamp(...)."
DATE_TROUBLE = re.compile(
    r"'str' and '(datetime\.\w+|Timestamp)'|'(datetime\.\w+|Timestamp)' and 'str'"
    r"|Invalid comparison between dtype=str and (date|Timestamp)"
)
OBJECT_TROUBLE = re.compile(r"ufunc|dtype '?object|no numeric data")
SHAPE_TROUBLE = re.compile(
    r"shape|broadcast|length|dimension|align|mismatch|size|out.of.bounds|out of range|empty"
    r"|\bna\b|\bnan\b|NAType|NoneType|\binf|finite|null|division",
    re.IGNORECASE,
)


def find_hints(
    error: BaseException, involved: dict[str, Any], namespace: dict[str, Any]
) -> list[str]:
    hints: list[str] = []
    if isinstance(error, bx.Error):
        return hints
    if is_missing_key(error):
        hints = missing_key(wanted_names(error), involved)
    elif isinstance(error, NameError):
        hints = undefined_name(error.name or "", namespace)
    elif isinstance(error, AttributeError):
        hints = missing_attribute(error, involved)
    elif isinstance(error, FileNotFoundError):
        hints = [uploaded_files()]
    elif habit := habit_behind(error):
        hints = [habit]
    elif isinstance(error, OSError):
        hints = sandbox_limit(error)
    elif isinstance(error, TypeError) and mixes_decimals(error, involved):
        hints = [DECIMAL_AND_FLOAT]
    elif isinstance(error, TypeError) and DATE_TROUBLE.search(str(error)):
        hints = [TEXT_AND_DATE]
    elif isinstance(error, TypeError) and re.search(r"datetime64\S* and date$", str(error)):
        hints = [TIMESTAMPS_AND_DATE]
    elif isinstance(error, TypeError) and "indices must be integers" in str(error):
        hints = lists_of_rows(involved) or looped_frames(involved)
    elif SHAPE_TROUBLE.search(str(error)):
        shapes = (describe_shape(name, value) for name, value in involved.items())
        hints = [shape for shape in shapes if shape][:MAX_VARIABLES]
    return [hint[:MAX_HINT_CHARS] for hint in hints]


def is_missing_key(error: BaseException) -> bool:
    is_from_polars = type(error).__name__ == "ColumnNotFoundError"
    return is_from_polars or isinstance(error, KeyError | pd.errors.UndefinedVariableError)


def mixes_decimals(error: TypeError, involved: dict[str, Any]) -> bool:
    """pandas and numpy speak only of objects, so the tables involved are looked into."""
    if "decimal.Decimal" in str(error) and "float" in str(error):
        return True
    tables = (value for value in involved.values() if isinstance(value, pd.DataFrame | pd.Series))
    samples = (cell for table in tables for cell in table.head(20).to_numpy().flat)
    return bool(OBJECT_TROUBLE.search(str(error))) and any(type(c) is Decimal for c in samples)


def undefined_name(name: str, namespace: dict[str, Any]) -> list[str]:
    if name in USUAL_IMPORTS:
        return [f"Add `{USUAL_IMPORTS[name]}`."]
    if name in NOTEBOOK_NAMES:
        return [NOTEBOOK_NAMES[name]]
    if name in sys.stdlib_module_names:
        return [f"Add `import {name}`."]
    defined = [key for key in namespace if not key.startswith("_")]
    return [f"Defined names: {listed(defined)}.", *nearest([name], defined)]


def missing_attribute(error: AttributeError, involved: dict[str, Any]) -> list[str]:
    owner, name = error.obj, error.name or ""
    label = next((text for text, value in involved.items() if value is owner), UNNAMED)
    if type(owner) is dict and name in owner:
        return [f"{label} is a dict: write [{name!r}] instead of .{name}."]
    if name in ("frame", "to_frame") and (hint := misplaced_frame(error, label)):
        return [hint]
    if is_rows(owner):
        return lists_of_rows({label: owner})
    if names_of(owner):
        return missing_key([name], {label: owner})
    attributes = [key for key in dir(owner) if not key.startswith("_")]
    return missing_key([name], involved) or nearest([name], attributes)


def misplaced_frame(error: AttributeError, label: str) -> str | None:
    if is_frame(error.obj):
        return f"{label} is already a DataFrame. Leave out .{error.name}()."
    if type(error.obj) is dict:
        return f"{label} is one record, not a table. Read a field of it with [name]."
    line = traceback.extract_tb(error.__traceback__)[-1].line or ""
    corrected = FRAME_TOO_LATE.sub(r"\1.frame\2", line)
    return f".frame goes before the arguments. Write: {corrected}" if corrected != line else None


def missing_key(wanted: list[str], involved: dict[str, Any]) -> list[str]:
    hints: list[str] = []
    candidates: list[str] = []
    for label, value in involved.items():
        if found := names_of(value):
            kind, names = found
            hints.append(f"{label} has the {kind}: {listed(names)}.")
            candidates += map(str, names)
    return hints[:MAX_VARIABLES] + nearest(wanted, candidates)


def wanted_names(error: BaseException) -> list[str]:
    """pandas and polars put the missing names inside a sentence."""
    text = str(error.args[0]) if error.args else ""
    sentence = text.partition("valid columns")[0].partition("dtype=")[0]
    quoted = re.findall(r"""['"]([^'"]+)['"]""", sentence)
    return quoted or [text.removeprefix("Column not found: ")]


def names_of(value: Any) -> tuple[str, list[Any]] | None:
    if is_frame(value):
        return "columns", list(value.columns)
    if isinstance(value, pd.Series):
        return "labels", list(value.index[:1000])
    if isinstance(value, dict):
        return "keys", list(islice(value, 1000))
    if is_rows(value):
        return "rows with keys", list(value[0])
    return None


def lists_of_rows(involved: dict[str, Any]) -> list[str]:
    return [
        f"{label} is a list of {len(value)} dicts with the keys {listed(value[0])}. "
        f"Loop over it, or first make it a table: {table_from(label)}."
        for label, value in involved.items()
        if is_rows(value)
    ][:MAX_VARIABLES]


def table_from(label: str) -> str:
    made = f"{label} = pd.DataFrame({label})" if label.isidentifier() else "pd.DataFrame(...)"
    return f"{USUAL_IMPORTS['pd']}; {made}"


def looped_frames(involved: dict[str, Any]) -> list[str]:
    return [
        f"{label} is a DataFrame, and a loop over one gives its column names. "
        f'Compute on whole columns, or loop over {label}.to_dict("records").'
        for label, value in involved.items()
        if isinstance(value, pd.DataFrame)
    ][:MAX_VARIABLES]


def describe_shape(label: str, value: Any) -> str | None:
    if isinstance(value, pd.DataFrame):
        nulls = dict(value.isna().sum().items())
    elif is_polars(value):
        nulls = value.null_count().row(0, named=True)
    elif isinstance(value, pd.Series | np.ndarray):
        kind, count = type(value).__name__, int(pd.isna(value).sum())
        return f"{label}: {kind} of {value.dtype}, shape {value.shape}, nulls: {count}."
    elif isinstance(value, list | tuple):
        count = sum(item is None for item in value)
        return f"{label}: {type(value).__name__} of length {len(value)}, nulls: {count}."
    else:
        return None
    counts = ", ".join(f"{column}={count}" for column, count in nulls.items() if count)
    return f"{label}: DataFrame, shape {value.shape}, nulls: {counts or 'none'}."


def sandbox_limit(error: OSError) -> list[str]:
    if error.errno == errno.ENOSPC:
        return ["/tmp is full: it holds 64 MB and 16,384 files. Delete files or write less."]
    if error.errno == errno.EAGAIN:
        return ["The sandbox's process limit was reached. It has one CPU: use one process."]
    if error.errno == errno.EROFS:
        return ["Only /tmp, the working directory, can be written."]
    if error.errno == errno.EPERM and error.filename:
        return ["A file's owner and extended attributes cannot be changed."]
    if error.errno == errno.EPERM:
        return ["The sandbox has no network and few system calls. Reach data through `bx`."]
    return []


def nearest(wanted: list[str], candidates: list[str]) -> list[str]:
    by_lower = {candidate.lower(): candidate for candidate in candidates}
    hints = []
    for name in wanted[:MAX_VARIABLES]:
        containing = [key for key in by_lower if len(name) > 1 and name.lower() in key]
        matches = difflib.get_close_matches(name.lower(), by_lower, n=1) or containing
        if matches and name not in candidates:
            hints.append(f"Did you mean {by_lower[matches[0]]!r} instead of {name!r}?")
    return hints


def listed(names: Iterable[Any]) -> str:
    every = list(names)
    shown = ", ".join(repr(name) for name in every[:MAX_NAMES]) or "(none)"
    return f"{shown} and more" if len(every) > MAX_NAMES else shown


def is_rows(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)
