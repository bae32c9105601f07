"""Left to themselves, openpyxl and XlsxWriter write any text that starts with = as a formula.

pandas and polars write their workbooks through these two.
"""

import functools
from types import ModuleType
from typing import Any

from bx import _formulas
from pandas.io.excel._xlsxwriter import XlsxWriter

from bx_kernel.after_import import after_import


def install() -> None:
    after_import("xlsxwriter.worksheet", adapt_xlsxwriter)
    after_import("openpyxl.cell.cell", adapt_openpyxl_cells)
    after_import("openpyxl.worksheet._reader", adapt_openpyxl_reader)
    after_import("openpyxl.formula.translate", adapt_openpyxl_translator)
    keep_urls_as_text()


def adapt_xlsxwriter(module: ModuleType) -> None:
    guess_type = module.Worksheet._write_token_as_string

    def write(sheet: Any, text: str, *place_and_rest: Any) -> Any:
        if _formulas.looks_like_one(text) and not _formulas.is_meant(text):
            return sheet._write_string(*place_and_rest)
        return guess_type(sheet, text, *place_and_rest)

    module.Worksheet._write_token_as_string = write


def adapt_openpyxl_cells(module: ModuleType) -> None:
    guess_type = module.Cell._bind_value

    def bind(cell: Any, value: Any) -> None:
        guess_type(cell, value)
        if cell.data_type == "f" and isinstance(cell._value, str):
            if isinstance(value, str) and _formulas.is_meant(value):
                cell._value = _formulas.Formula(cell._value)
            else:
                cell.data_type = "s"

    module.Cell._bind_value = bind


def adapt_openpyxl_reader(module: ModuleType) -> None:
    """A formula that the code copies from one cell to another stays a formula."""
    parse = module.WorkSheetParser.parse_formula

    def parse_formula(parser: Any, element: Any) -> Any:
        value = parse(parser, element)
        return _formulas.Formula(value) if isinstance(value, str) else value

    module.WorkSheetParser.parse_formula = parse_formula


def adapt_openpyxl_translator(module: ModuleType) -> None:
    translate = module.Translator.translate_formula

    def translate_formula(translator: Any, *positional: Any, **named: Any) -> Any:
        moved = translate(translator, *positional, **named)
        is_formula = isinstance(translator.tokenizer.formula, _formulas.Formula)
        return _formulas.Formula(moved) if is_formula else moved

    module.Translator.translate_formula = translate_formula


def keep_urls_as_text() -> None:
    initialise = XlsxWriter.__init__

    @functools.wraps(initialise)
    def without_links(*positional: Any, engine_kwargs: Any = None, **named: Any) -> None:
        chosen = engine_kwargs or {}
        options = {"strings_to_urls": False} | chosen.get("options", {})
        initialise(*positional, engine_kwargs={**chosen, "options": options}, **named)

    XlsxWriter.__init__ = without_links
