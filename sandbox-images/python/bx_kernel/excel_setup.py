"""By default `df.to_excel` writes text that starts with = as a formula, and a URL as a link."""

import functools
from typing import Any

from pandas.io.excel._xlsxwriter import XlsxWriter

TEXT_STAYS_TEXT = {"strings_to_formulas": False, "strings_to_urls": False}


def install() -> None:
    initialise = XlsxWriter.__init__

    @functools.wraps(initialise)
    def with_safe_defaults(*positional: Any, engine_kwargs: Any = None, **named: Any) -> None:
        chosen = engine_kwargs or {}
        options = TEXT_STAYS_TEXT | chosen.get("options", {})
        initialise(*positional, engine_kwargs={**chosen, "options": options}, **named)

    XlsxWriter.__init__ = with_safe_defaults
