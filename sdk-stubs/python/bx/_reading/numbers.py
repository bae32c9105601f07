"""Numbers as people write them: 1,234.50, 1.234,50, (45.25), 12 %, $5."""

import re
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

from bx._decoding import DIGITS_A_FLOAT_HOLDS, float_if_exact

Number = int | float | Decimal

MARKS = (".", ",")
UNIT = r"(?:US|HK|R|A|C)?\$|[€£¥₹₩%元]|USD|EUR|GBP|CNY|RMB|JPY|CHF"
DECORATED = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<before>{UNIT})? ?(?P<inner>[-(]?)"
    r"(?P<digits>[\d.,](?:[\d.,' ]*[\d.])?(?:[eE][-+]?\d{1,3})?)"
    rf"(?P<close>\)?) ?(?P<after>{UNIT})?(?P<trailing>-?)",
    re.ASCII,
)
# Each maps to its ASCII look-alike: full-width forms, the true minus, and typographers' spaces.
LOOK_ALIKES = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans(
    "−–’￥\u00a0\u202f\u2009\u3000", "--'¥    "
)
# An id, a code or a telephone number, which arithmetic would spoil. 12E345 is a part number.
IDENTIFIER = re.compile(r"0\d+|\d{16,}|\+[\d ]{8,}|\d+[eE]\d+")


def digits_pattern(mark: str, grouping: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?P<by>[{grouping}' ])(?:\d{{3}}(?P=by))*\d{{3}}"
    indian = r"[1-9]\d?(?:,\d\d)+,\d{3}|" if grouping == "," else ""
    whole = rf"(?:{grouped}|{indian}0|[1-9]\d*)"
    return re.compile(rf"(?:{whole}(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?")


DIGITS = {".": digits_pattern(".", ","), ",": digits_pattern(",", ".")}
PLAIN = re.compile(r"-?(?:0|[1-9]\d{0,14})(?:\.\d+)?", re.ASCII)
TO_PLAIN = {".": str.maketrans("", "", ",' "), ",": str.maketrans(",", ".", ".' ")}


class Written(NamedTuple):
    sign: str
    digits: str
    unit: str


def dissect(text: str) -> Written | None:
    if not text.isascii():
        text = text.translate(LOOK_ALIKES)
    is_bracketed = text.startswith("(") and text.endswith(")")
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


def is_identifier(text: str) -> bool:
    return bool(IDENTIFIER.fullmatch(text))


def possible_marks(texts: Iterable[str]) -> set[str]:
    """The decimal marks under which every text is a number, all in one unit."""
    marks, units = set(MARKS), set()
    for text in texts:
        if PLAIN.fullmatch(text):
            digits = text.lstrip("-")
            unit = ""
        elif written := dissect(text):
            _, digits, unit = written
        else:
            return set()
        marks = {mark for mark in marks if DIGITS[mark].fullmatch(digits)}
        if digits != "0":
            units.add(unit)
        if not marks:
            break
    # Amounts may drop their one currency's sign, but 5 among percentages could mean either.
    is_mixed = len(units - {""}) > 1 or units == {"", "%"}
    return set() if is_mixed else marks


def depends_on_mark(text: str) -> bool:
    return any(mark in text.translate(LOOK_ALIKES) for mark in MARKS)


def parse(text: str, mark: str, exact: bool) -> Number:
    if not (mark == "." and PLAIN.fullmatch(text)):
        written = dissect(text)
        assert written, "possible_marks has accepted it"
        text = written.sign + written.digits.translate(TO_PLAIN[mark])
        if written.unit == "%":
            text = f"{Decimal(text).scaleb(-2):e}"
    if exact:
        return Decimal(text)
    if "e" in text or "E" in text:
        return float(text)
    if "." not in text:
        return int(text)
    return float(text) if len(text) <= DIGITS_A_FLOAT_HOLDS else float_if_exact(text)
