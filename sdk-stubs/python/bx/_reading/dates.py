"""Dates as people write them: 2026-03-09, 09/03/2026, 9 Mar 2026, 2026年3月9日, with a time or not.

dateutil and pandas guess at each value by itself. Here a whole column must fit one order.
"""

import datetime
import functools
import re

from dateutil.parser import parserinfo

from bx._reading.numbers import LOOK_ALIKES

DAY_FIRST, MONTH_FIRST = "day first", "month first"
ORDERS = (DAY_FIRST, MONTH_FIRST)
LAST_TWO_DIGIT_YEAR = 68  # As POSIX has it: 68 is 2068, and 69 is 1969.
MAX_CHARS = 60

ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[-+]\d\d:\d\d)?)?")
START_OF_TIME = re.compile(r"(?:T|,? +(?:at )?|(?<=[日号]))(?=[上下]午|\d\d?[:时点])")
TIME = re.compile(
    r"(?P<half>[上下]午)? ?(?P<hour>\d\d?)[:时点](?P<minute>\d\d?)分?"
    r"(?::?(?P<second>\d\d?)(?:[.,](?P<fraction>\d+))?秒?)? ?(?P<meridiem>[ap]\.?m\.?)?"
    r" ?(?P<zone>Z|UTC|GMT|[-+]\d\d(?::?\d\d)?)?",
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
NAME_OF_A_DATE = re.compile(
    r"(?i:(?<![a-z])date(?![a-z])|datum|fecha)|[a-z]Date(?![a-z])|日期|日付|^[A-Z]{2,3}DA?T$"
)
# "Sales to date" is an amount, though "to_date" alone ends a period.
RUNNING_TOTAL = re.compile(r"(?i:[a-z][-_ ]to[-_ ]date)|[a-z]ToDate")

english = parserinfo()


def parse(text: str, order: str) -> datetime.datetime | None:
    if len(text) > MAX_CHARS:
        return None
    try:
        if ISO.fullmatch(text):
            return datetime.datetime.fromisoformat(text)
        if not text.isascii():
            text = text.translate(LOOK_ALIKES)
        # Days and times of day repeat far more often than their pairs, so each has a cache.
        start = START_OF_TIME.search(text)
        day = parse_day(text[: start.start()] if start else text, order)
        time = parse_time(text[start.end() :]) if start else datetime.time()
        return datetime.datetime.combine(day, time) if day and time else None
    except ValueError:
        return None


@functools.lru_cache(maxsize=10_000)
def parse_day(text: str, order: str) -> datetime.date | None:
    text = " ".join(text.split())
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


@functools.lru_cache(maxsize=86_400)
def parse_time(text: str) -> datetime.time | None:
    if not (clock := TIME.fullmatch(text)):
        return None
    hour = int(clock["hour"])
    if half := (clock["meridiem"] or clock["half"] or "")[:1].lower():
        hour = hour % 12 + (12 if half in "p下" or hour > 12 else 0)
    zone = (clock["zone"] or "").upper().replace("UTC", "Z").replace("GMT", "Z")
    seconds = f"{int(clock['second'] or 0):02}.{clock['fraction'] or 0}"
    return datetime.time.fromisoformat(f"{hour:02}:{int(clock['minute']):02}:{seconds}{zone}")


def is_date(text: str) -> bool:
    return any(parse(text, order) for order in ORDERS)


def possible_orders(texts: list[str]) -> tuple[set[str], str | None]:
    """The orders under which every text is a date, and a text that they would read differently."""
    year_first = (text for text in texts if text[:4].isdigit())
    if not all(parse(text, DAY_FIRST) for text in year_first):
        return set(), None
    others = [text for text in texts if not text[:4].isdigit()]
    orders = {order for order in ORDERS if all(parse(text, order) for text in others)}
    telling = (text for text in others if parse(text, DAY_FIRST) != parse(text, MONTH_FIRST))
    return orders, next(telling, None) if len(orders) > 1 else None


def is_name_of_a_date(name: str) -> bool:
    return bool(NAME_OF_A_DATE.search(name)) and not RUNNING_TOTAL.search(name)


def from_number(text: str) -> datetime.datetime | None:
    """20260309, or the count of days that Excel shows for a date that has lost its format."""
    if COMPACT.fullmatch(text):
        return parse(f"{text[:4]}-{text[4:6]}-{text[6:]}", DAY_FIRST)
    if SERIAL.fullmatch(text):
        return EXCEL_EPOCH + datetime.timedelta(seconds=round(float(text) * 86_400))
    return None


def to_text(moment: datetime.datetime) -> str:
    return moment.isoformat(" ").removesuffix(" 00:00:00")
