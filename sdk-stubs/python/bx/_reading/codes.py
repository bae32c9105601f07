"""Tells codes from numbers: 1002.10 is an account, and not the same one as 1002.1."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from bx._reading.cells import is_value
from bx._reading.reading import Column

# The noun comes last in English, German and Chinese names, and first in Romance and Slavic ones.
NAME_OF_A_CODE = re.compile(
    r"(?<![a-z])(?:code|id|nr|num|number|key|ref|reference|sku|wbs|version|hkont|saknr)\.?$"
    r"|(?:.[ .-]no|nummer|kodu|#)\.?$"
    r"|(?:[编編代][码碼号號]|科目|[账帳序单证][号號]|コード|番号|코드|번호|과목)$"
    r"|^(?:c[oó]digo|codice|code|kod|kód|n[°º]|код)(?!\w)"
    r"|^(?:(?:g/?l|ledger|main|nominal|parent|sub) ?)?(?:account|acct|a/c|g/?l)\.?$"
    r"|^(?:(?:sach|gegen)?konto|kosten(?:stelle|art)|cost (?:center|centre|element))$"
    r"|^(?:kto\.?|rekening|hesap|сч[её]т)$"
    r"|^(?:cuenta|compte|conta|conto)(?: cont\w+| g[eé]n[eé]ral)?$"
)
# "Offset account" holds codes, but "Savings account" holds money.
MAY_NAME_A_CODE = re.compile(
    r"(?:account|acct?|konto|ledger|section|clause|item|pos|position|no|cent(?:er|re))\.?$"
    r"|^(?:project|task)$"
)
# "Period" may also head a period's amounts.
NAME_OF_A_PERIOD = re.compile(r"period|month|monat|期间|月份")
PERIOD = re.compile(r"(?:19|20)\d\d\.[01]?\d\d?|[01]?\d\.(?:19|20)\d\d")
NAME_OF_AN_AMOUNT = re.compile(
    r"amount|balance|total|price|value|debit|credit$|qty|quantity|saldo|solde|importe|montant"
    r"|(?:revenue|sales|income|profit|cost|salary|budget|spend|net|gross|paid|umsatz)s?$"
    r"|betrag|金额|金額|余额|\b(?:on|per|by|in)\b"
)
WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|_")
DOTTED = re.compile(r"\d+(?:[.-]\d+)*")


def words_of(name: str) -> str:
    return WORD_BREAK.sub(" ", name).lower()


def is_name_of_an_amount(name: str) -> bool:
    return bool(NAME_OF_AN_AMOUNT.search(words_of(name)))


def is_name_of_a_code(name: str) -> bool:
    return bool(NAME_OF_A_CODE.search(words_of(name))) and not is_name_of_an_amount(name)


def are_dotted_codes(column: Column, texts: list[str], second: Column | None) -> bool:
    """Whole numbers lose nothing as numbers, so they are left to be joined with a system's ids.

    `second` is the table's second column, if this is its first.
    """
    is_period = NAME_OF_A_PERIOD.search(column.name.lower()) and all(map(PERIOD.fullmatch, texts))
    is_named = is_period or is_name_of_a_code(column.name)
    may_be_named = bool(MAY_NAME_A_CODE.search(words_of(column.name)))
    if not (is_named or may_be_named or second) or is_name_of_an_amount(column.name):
        return False
    dotted = [text for text in texts if "." in text]
    # pandas writes 1001.0 for the id 1001, where the column has gaps.
    if all(text.endswith(".0") for text in dotted) or not all(map(DOTTED.fullmatch, texts)):
        return False
    if is_named:
        return True
    stems = {text.partition(".")[0] for text in dotted}
    # A chart of accounts has long codes, in order or in families, each with its name beside it.
    is_chart = second and min(map(len, stems)) > 3 and not any(map(is_value, second.cells[:20]))
    is_chart = is_chart and (texts == sorted(texts) or len(stems) <= len(column.cells) * 0.75)
    if (may_be_named or is_chart) and "0" not in stems and len(set(map(len, stems))) == 1:
        return not any(text.endswith(".00") for text in dotted)
    # Under any name, an outline has each code once, and 1002 above 1002.10, or 1.1 beside 1.10.
    padded = [text for text in dotted if text.endswith("0") and not text.endswith((".0", ".00"))]
    known = set(texts)
    is_outline = stems <= known or any(text[:-1] in known for text in padded)
    return bool(padded) and is_outline and len(texts) == len(column.cells)


def parents_in(cells: Sequence[Any]) -> set[int]:
    return {index for index, pair in enumerate(pairwise(map(str, cells))) if extends(*pair)}


def is_parent(cells: Sequence[Any], index: int) -> bool:
    return index + 1 < len(cells) and extends(str(cells[index]), str(cells[index + 1]))


def extends(code: str, longer: str) -> bool:
    return longer.startswith(code) and len(longer) > len(code) + 1 and code[:1].isdigit()
