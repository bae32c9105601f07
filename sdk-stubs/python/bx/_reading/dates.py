"""Dates as people write them: 2026-03-09, 09/03/2026, 9 Mar 2026, 2026年3月9日, with a time or not.

dateutil and pandas guess at each value by itself. Here a whole column must fit one order.
"""

import datetime
import functools
import re
from collections.abc import Iterable

from dateutil.parser import parserinfo

from bx._reading.numbers import LOOK_ALIKES

DAY_FIRST, MONTH_FIRST = "day first", "month first"
ORDERS = (DAY_FIRST, MONTH_FIRST)
LAST_TWO_DIGIT_YEAR = 68  # As POSIX has it: 68 is 2068, and 69 is 1969.
MAX_CHARS = 60

ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[-+]\d\d:\d\d)?)?")
TIME = re.compile(
    r"(?:T|,? +(?:at )?|(?<=[日号]))(?P<half>[上下]午)? ?(?P<hour>\d\d?)[:时点](?P<minute>\d\d?)分?"
    r"(?::?(?P<second>\d\d?)(?:[.,](?P<fraction>\d+))?秒?)? ?(?P<meridiem>[ap]\.?m\.?)?"
    r" ?(?P<zone>Z|UTC|GMT|[-+]\d\d(?::?\d\d)?)?\Z",
    re.IGNORECASE,
)
WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
DAY, YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?", r"(?P<year>\d{4}|\d\d)"
MONTH_NAME = r"(?P<month>[a-z]{3,9})\.?"
DATES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?P<year>\d{4})(?P<by>[-/.])(?P<month>\d\d?)(?P=by)(?P<day>\d\d?)",
        r"(?P<year>\d{4}) ?[年년] ?(?P<month>\d\d?) ?[月월] ?(?P<day>\d\d?) ?[日号일]?",
        rf"(?P<first>\d\d?)(?P<by>[-/])(?P<second>\d\d?)(?P=by){YEAR}",
        # With dots, a short year needs padded numbers, or 1.2.10 would be a date, not a version.
        r"(?P<first>\d\d?)\. ?(?P<second>\d\d?)\. ?(?P<year>\d{4})",
        r"(?P<first>\d\d)\.(?P<second>\d\d)\.(?P<year>\d\d)",
        rf"{WEEKDAY}{DAY}[-/ ]?{MONTH_NAME},?[-/ ]?{YEAR}",
        rf"{WEEKDAY}{MONTH_NAME}[- ]{DAY}(?:, ?|[- ]){YEAR}",
        rf"(?P<year>\d{{4}})[-/ ]{MONTH_NAME}[-/ ]{DAY}",
    )
]
COMPACT = re.compile(r"(?:19|20)\d{6}")
SERIAL = re.compile(r"[2-7]\d{4}(?:\.\d+)?")
EXCEL_EPOCH = datetime.datetime(1899, 12, 30)
NAME_OF_A_DATE = re.compile(r"(?i:(?<![a-z])date(?![a-z])|datum|fecha)|[a-z]Date(?![a-z])|日期")

english = parserinfo()


def parse(text: str, order: str) -> datetime.datetime | None:
    if len(text) > MAX_CHARS:
        return None
    try:
        if ISO.fullmatch(text):
            return datetime.datetime.fromisoformat(text)
        text = " ".join(text.translate(LOOK_ALIKES).split())
        clock = TIME.search(text)
        day = parse_day(text[: clock.start()] if clock else text, order)
        return day and datetime.datetime.combine(day, time_of(clock) if clock else datetime.time())
    except ValueError:
        return None


@functools.lru_cache(maxsize=10_000)
def parse_day(text: str, order: str) -> datetime.date | None:
    match = next(filter(None, (pattern.fullmatch(text) for pattern in DATES)), None)
    if not match:
        return None
    parts = match.groupdict()
    if "first" not in parts:
        day, month = parts["day"], parts["month"]
    elif order == DAY_FIRST:
        day, month = parts["first"], parts["second"]
    else:
        month, day = parts["first"], parts["second"]

    year = int(parts["year"])
    if len(parts["year"]) == 2:
        year += 2000 if year <= LAST_TWO_DIGIT_YEAR else 1900
    return datetime.date(
        year, int(month) if month.isdigit() else english.month(month) or 0, int(day)
    )


def time_of(clock: re.Match[str]) -> datetime.time:
    hour = int(clock["hour"])
    if half := (clock["meridiem"] or clock["half"] or "")[:1].lower():
        hour = hour % 12 + (12 if half in "p下" or hour > 12 else 0)
    zone = (clock["zone"] or "").upper().replace("UTC", "Z").replace("GMT", "Z")
    seconds = f"{int(clock['second'] or 0):02}.{clock['fraction'] or 0}"
    return datetime.time.fromisoformat(f"{hour:02}:{int(clock['minute']):02}:{seconds}{zone}")


def is_date(text: str) -> bool:
    return any(parse(text, order) for order in ORDERS)


def possible_orders(texts: Iterable[str]) -> tuple[set[str], str | None]:
    """The orders under which every text is a date, and a text that they would read differently."""
    orders, example = set(ORDERS), None
    for text in texts:
        # Only a text that starts with a short number can depend on the order.
        tried = orders if not text[:3].isdigit() else (next(iter(orders)),)
        readings = {order: parse(text, order) for order in tried}
        if not any(readings.values()):
            return set(), None
        orders -= {order for order, moment in readings.items() if not moment}
        if not example and len(set(readings.values())) > 1:
            example = text
    return orders, example


def from_number(text: str) -> datetime.datetime | None:
    """20260309, or the count of days that Excel shows for a date that has lost its format."""
    if COMPACT.fullmatch(text):
        return parse(f"{text[:4]}-{text[4:6]}-{text[6:]}", DAY_FIRST)
    if SERIAL.fullmatch(text):
        return EXCEL_EPOCH + datetime.timedelta(seconds=round(float(text) * 86_400))
    return None


def to_text(moment: datetime.datetime) -> str:
    return moment.isoformat(" ").removesuffix(" 00:00:00")
