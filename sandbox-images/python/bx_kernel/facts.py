"""What the kernel can tell of a cell, as data. The orchestrator puts it into words."""

import ast
import contextlib
import re
from collections.abc import Iterator
from typing import Any

import pandas as pd
from bx._frames import is_polars

from bx_kernel.hints import is_missing_key, wanted_names

MAX_TABLES = 5
MAX_COLUMNS = 100
SAMPLE_ROWS = 200
# The proxy judges the fields of a reply by the same rules, in numbers-as-text.ts.
NUMBER = re.compile(r"\s*[-+]?(?!0\d)(\d+|\d{1,3}([,.' ]\d{3})+)([.,]\d+)?-?\s*")
IDENTIFIER = re.compile(
    r"(^|[\W_])(?i:id|no|nr|number|code|key|zip|phone)$|[a-z](I[dD]|No|Number|Code|Key)$"
)
MEASURE = re.compile(
    r"(?i)amount|qty|quantity|price|total|cost|weight|^(count|net|gross|tax)$|金额|数量"
)

Fact = dict[str, Any]


def missing_field(error: BaseException, involved: dict[str, Any]) -> list[Fact]:
    if not is_missing_key(error):
        return []
    tables = {
        name: [column for column in value.columns if isinstance(column, str)][:MAX_COLUMNS]
        for name, value in involved.items()
        if isinstance(value, pd.DataFrame) and name.isidentifier()
    }
    present = {column for columns in tables.values() for column in columns}
    absent = [name for name in wanted_names(error) if name not in present]
    listed = [{"name": name, "columns": columns} for name, columns in tables.items()]
    return [
        {"code": "missing_field", "field": field, "tables": listed[:MAX_TABLES]}
        for field in absent[:1]
    ]


def numbers_as_text(tree: ast.Module, namespace: dict[str, Any]) -> list[Fact]:
    """Looks only at the columns that the cell names, of the tables that it names."""
    nodes = list(ast.walk(tree))
    variables = dict.fromkeys(node.id for node in nodes if isinstance(node, ast.Name))
    words = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    words |= {n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)}

    facts: list[Fact] = []
    # A table that the code has bent out of shape may raise, and the cell has still succeeded.
    with contextlib.suppress(Exception):
        for variable in variables:
            facts += (
                {"code": "numbers_as_text", "field": column, "source": variable}
                for column, values in text_columns(namespace.get(variable), words)
                if holds_numbers(column, values)
            )
    return facts[:MAX_TABLES]


def text_columns(table: Any, wanted: set[str]) -> Iterator[tuple[str, list[Any]]]:
    if type(table) is pd.DataFrame:
        for name in table.columns:
            if name in wanted and table[name].dtype.kind == "O":
                yield name, table[name].iloc[:SAMPLE_ROWS].dropna().tolist()
    elif is_polars(table):
        for name in table.columns:
            if name in wanted:
                yield name, table[name].head(SAMPLE_ROWS).drop_nulls().to_list()


def holds_numbers(name: str, values: list[Any]) -> bool:
    texts = [value for value in values if type(value) is str and value]
    numbers = [text for text in texts if NUMBER.fullmatch(text)]
    if IDENTIFIER.search(name) or 2 * len(numbers) <= len(texts):
        return False
    # Whole numbers of one length are codes as a rule, such as a plant's.
    are_alike = all(map(str.isdigit, numbers)) and len(set(map(len, numbers))) == 1
    return not are_alike or bool(MEASURE.search(name))
