"""Numbers as people write them: 1,234.50, 1.234,50, (45.25), 12 %, $5."""

import re
from collections import Counter
from decimal import Decimal
from itertools import filterfalse
from typing import NamedTuple

from bx._decoding import DIGITS_A_FLOAT_HOLDS, float_if_exact

Number = int | float | Decimal

MARKS = (".", ",")
CURRENCY_CODE = (
    "AED|ARS|AUD|BDT|BGN|BHD|BRL|CAD|CHF|CLP|CNH|CNY|COP|CZK|DKK|EGP|EUR|GBP|GHS|HKD|HUF|IDR|ILS|"
    "INR|ISK|JOD|JPY|KES|KRW|KWD|KZT|LKR|MAD|MOP|MXN|MYR|NGN|NOK|NTD|NZD|OMR|PEN|PHP|PKR|PLN|QAR|"
    "RMB|RON|RSD|RUB|SAR|SEK|SGD|THB|TRY|TWD|UAH|USD|VND|XAF|XOF|ZAR"
)
SYMBOL = r"(?:US|HK|NT|NZ|MX|AU|CA|[RACS])?\$|(?:CN|JP)?¥|[€£฿₠-₿%元円원]"
# Letters count only where they cannot be part of a code, such as RM2040 or SAR1001.
LETTERS = rf"(?:{CURRENCY_CODE}|RM|Rs|Rp|S?Fr|kr|zł|S/)(?![0-9]+$)\.?|R(?= )"
BEFORE = rf"{SYMBOL}|USD|EUR|GBP|CNY|RMB|JPY|CHF|{LETTERS}"
AFTER = (
    rf"{SYMBOL}|{CURRENCY_CODE}|zł|Kč|kr\.?|(?<= )(?:Ft|lei|TL|kn|Fr\.)"
    r"|руб\.?|р\.|грн\.?|лв\.?|đ|บาท"
)
DECORATED = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<before>{BEFORE})? ?(?P<inner>[-(]?)"
    r"(?P<digits>[\d.,](?:[\d.,' ]*[\d.])?(?:[eE][-+]?\d{1,3})?)"
    rf"(?P<close>\)?) ?(?P<after>{AFTER})?(?P<trailing>-?)",
    re.ASCII,
)
# Exports in Hebrew and Arabic put marks of direction around figures.
INVISIBLE = "\u061c\u200b\u200e\u200f\u202a\u202b\u202c"
# Each maps to its ASCII look-alike: full-width forms, other minus signs and typographers' spaces.
LOOK_ALIKES = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans(
    "−–—▲△’￥￡￦\u00a0\u202f\u2009\u3000", "-----'¥£₩    ", INVISIBLE
)
# Accountants write "$ -" for nothing, "12,-" for no cents, and "12.00 CR" for a credit.
NOTHING = re.compile(rf"(?:{BEFORE}) ?--?|--? ?(?:{AFTER})")
NO_CENTS = re.compile(r"(?<=\d[.,])--?(?!\d)")
SIDE = re.compile(r"(?:(?<=[.,]\d\d)|(?<=\d) )(CR|DR|Cr|Dr)\.?$")
# An id, a code or a telephone number, which arithmetic would spoil. 12E345 is a part number.
IDENTIFIER = re.compile(r"0\d+|\d{16,}|\+[\d ]{8,}|\d+[eE]\d+")


def digits_pattern(mark: str, grouping: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}(?P<by>[{grouping}' ])(?:\d{{3}}(?P=by))*\d{{3}}"
    indian = r"|[1-9]\d?(?:,\d\d)+,\d{3}" if grouping == "," else ""
    whole = rf"(?:0|[1-9]\d{{0,14}}|{grouped}{indian})"
    return rf"(?:{whole}(?:[{mark}]\d*)?|[{mark}]\d+)"


PATTERNS = {".": digits_pattern(".", ","), ",": digits_pattern(",", ".")}
DIGITS = {mark: re.compile(rf"{form}(?:[eE][-+]?\d+)?") for mark, form in PATTERNS.items()}
# Nearly all numbers are bare of units and brackets, and whole columns of them are done at once.
BARE = {mark: re.compile(f"-?{form}", re.ASCII) for mark, form in PATTERNS.items()}
DECORATION = re.compile(r"[^-0-9.\n]|-(?![0-9.])|[0-9.]-")
INFINITY = re.compile(r"[-+]?(?:inf|Inf|Infinity)")
TO_PLAIN = {".": str.maketrans("", "", ",' "), ",": str.maketrans(",", ".", ".' ")}


class Written(NamedTuple):
    sign: str
    digits: str
    unit: str


def dissect(text: str) -> Written | None:
    if not text.isascii():
        text = text.translate(LOOK_ALIKES)
    if "  " in text:
        text = " ".join(text.split())
    if "-" in text:
        text = text.replace("-", "0", 1).replace("-", "") if NOTHING.fullmatch(text) else text
        text = NO_CENTS.sub("00", text)
    if side := text[-1:] in "Rr." and SIDE.search(text):
        text = ("-" if side[1][0] == "C" else "") + text[: side.start()]
    is_bracketed = text[:1] + text[-1:] in ("()", "<>")
    match = DECORATED.fullmatch(text[1:-1] if is_bracketed else text)
    if not match or IDENTIFIER.fullmatch(text) or (match["inner"] == "(") != bool(match["close"]):
        return None
    minuses = is_bracketed + (match["sign"] == "-") + bool(match["inner"]) + bool(match["trailing"])
    if minuses > 1 or (match["before"] and match["after"]):
        return None
    return Written("-" * minuses, match["digits"], match["before"] or match["after"] or "")


def is_number(text: str) -> bool:
    written = dissect(text)
    return written is not None and any(DIGITS[mark].fullmatch(written.digits) for mark in MARKS)


def is_accounting_style(text: str) -> bool:
    """Among such figures, a dash stands for zero."""
    written = dissect(text)
    return written is not None and ("(" in text or written.unit not in ("", "%"))


def is_identifier(text: str) -> bool:
    return bool(IDENTIFIER.fullmatch(text))


def possible_marks(texts: list[str]) -> set[str]:
    return {mark for mark in MARKS if are_numbers(texts, mark)}


def are_numbers(texts: list[str], mark: str) -> bool:
    """Under this decimal mark, and all in one unit."""
    units: Counter[str] = Counter()
    for text in filterfalse(BARE[mark].fullmatch, texts):
        if written := dissect(text):
            if not DIGITS[mark].fullmatch(written.digits):
                return False
            units[written.unit] += 1
        elif not INFINITY.fullmatch(text):
            return False
    # Amounts may drop their one currency's sign, but 5 among percentages could mean either.
    if 0 < units["%"] < len(texts) - ("0" in texts):
        return False
    return len(units.keys() - {""}) <= 1


def depends_on_mark(text: str) -> bool:
    written = dissect(text)
    return written is not None and any(mark in written.digits for mark in MARKS)


def parse_all(texts: list[str], mark: str, exact: bool) -> list[Number]:
    lines = "\n".join(texts).translate(TO_PLAIN[mark])
    if exact or DECORATION.search(lines):
        return [parse(text, mark, exact) for text in texts]
    if "." not in lines:
        return list(map(int, lines.split()))
    are_short = max(map(len, texts)) <= DIGITS_A_FLOAT_HOLDS
    return list(map(float if are_short else float_if_exact, lines.split()))


def parse(text: str, mark: str, exact: bool) -> Number:
    if written := dissect(text):
        text = written.sign + written.digits.translate(TO_PLAIN[mark])
        if written.unit == "%":
            text = f"{Decimal(text).scaleb(-2):e}"
    else:
        text = text.translate(TO_PLAIN[mark])
    if exact:
        return Decimal(text)
    if not written or "e" in text.lower():
        return float(text)
    return float_if_exact(text) if "." in text else int(text)
