"""Moments as people write them."""

import re
from datetime import UTC, datetime, timedelta

from dateutil import parser
from dateutil.relativedelta import relativedelta

from blowsh.errors import FetchError, brief

_AGO = re.compile(
    r"(?:(?:last|past|the last|the past) )?(\d{1,6}(?:\.\d+)?|\w+ )? ?([a-z]+?)(?: ago)?"
)
_UNITS = {
    relativedelta(seconds=1): "s sec second",
    relativedelta(minutes=1): "m min minute",
    relativedelta(hours=1): "h hr hour",
    relativedelta(days=1): "d day",
    relativedelta(weeks=1): "w wk week",
    relativedelta(months=1): "mo month",
    relativedelta(years=1): "y yr year",
}
_DAY_AND_MONTH = re.compile(r"(\d\d?)([/.-])(\d\d?)(?:\2\d{2,4}\b|$)")
# dateutil reads GMT+2 as POSIX does, with the sign reversed.
_OFFSET_FROM_UTC = re.compile(r"(?:GMT|UTC)(?=[+-]\d)")
_TIME = re.compile(
    r"(.*?) ?(?:at )?\b(\d\d?(?:(?::\d\d){1,2} ?(?:[ap]m)?| ?[ap]m)(?: [a-z]{2,4}\S*)?)"
)
_MONTH = re.compile(r"\b(?:jan|feb|mar|apr|may|ju[nl]|aug|sep|oct|nov|dec)")
_COUNTS = "a an one two three four five six seven eight nine ten eleven twelve"
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_ZONE_HOURS = {
    "UT": 0,
    "BST": 1,
    "CET": 1,
    "CEST": 2,
    "JST": 9,
    "EST": -5,
    "EDT": -4,
    "CST": -6,
    "CDT": -5,
    "MST": -7,
    "MDT": -6,
    "PST": -8,
    "PDT": -7,
}


def parse_since(text: str, now: datetime) -> datetime:
    """An absolute or relative moment in the past. Without a zone it is in UTC."""
    try:
        return _parse(" ".join(text.lower().split()).removeprefix("since "), now)
    except (ValueError, OverflowError, OSError, ArithmeticError) as error:
        cause = f"`since` is not a date that can be read: {brief(text, 60)!r}"
        hint = "Write it like 2026-03-01, 1 March 2026, yesterday, 3 days ago or 12h"
        raise FetchError("invalid_argument", cause, hint) from error


def parse_moment(text: str, default: datetime | None = None) -> datetime:
    moment = parser.parse(_OFFSET_FROM_UTC.sub("", text.upper()), default=default, tzinfos=_zone)
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def _zone(name: str | None, offset: int | None) -> int | None:
    if name and offset is None:
        if name not in _ZONE_HOURS:
            raise ValueError(f"unknown zone {name}")
        return _ZONE_HOURS[name] * 3600
    return offset


def _parse(text: str, now: datetime) -> datetime:
    if day := _named_day(text, now):
        return day
    if (span := _span(text)) is not None:
        return now - span
    if (timed := _TIME.fullmatch(text)) and (day := _named_day(timed[1] or "today", now)):
        return parse_moment(timed[2], day.replace(tzinfo=None))
    if re.fullmatch(r"\d{10}|\d{13}", text):
        return datetime.fromtimestamp(int(text[:10]), UTC)
    has_year = re.search(r"\d{4}|\d[/.-]\d\d?[/.-]\d\d", text) is not None
    if not (has_year or _MONTH.search(text) or _DAY_AND_MONTH.fullmatch(text)):
        raise ValueError("no year or month")
    if found := _DAY_AND_MONTH.match(text):
        first, second = int(found[1]), int(found[3])
        if first != second and max(first, second) <= 12:
            cause = f"`since` could have the day or the month first: {brief(text, 60)!r}"
            raise FetchError("invalid_argument", cause, "Write it like 2026-03-01")
    moment = parse_moment(text, datetime(now.year, 1, 1))
    return moment - relativedelta(years=1) if moment > now and not has_year else moment


def _named_day(text: str, now: datetime) -> datetime | None:
    midnight = now.replace(hour=0, minute=0, second=0, microsecond=0)
    name = text.removeprefix("last ")
    for number, weekday in enumerate(_WEEKDAYS):
        if len(name) > 2 and weekday.startswith(name):
            return midnight - timedelta((now.weekday() - number) % 7 or 7 * (name != text))
    return {
        "today": midnight,
        "yesterday": midnight - timedelta(1),
        "this week": midnight - timedelta(now.weekday()),
        "this month": midnight.replace(day=1),
        "this year": midnight.replace(month=1, day=1),
    }.get(text)


def _span(text: str) -> relativedelta | None:
    if not (found := _AGO.fullmatch(text)):
        return None
    count, words = (found[1] or "a").strip(), _COUNTS.split()
    for unit, names in _UNITS.items():
        if {found[2], found[2].removesuffix("s")} & set(names.split()):
            number = max(words.index(count) - 1, 1) if count in words else float(count)
            if number % 1 and (unit.months or unit.years):
                raise ValueError("a fraction of a month or year")
            seconds = ((unit.days * 24 + unit.hours) * 60 + unit.minutes) * 60 * (number % 1)
            return unit * int(number) + relativedelta(seconds=round(seconds))
    return None
