"""Moments as people write them."""

import re
from datetime import UTC, datetime, timedelta

from dateutil import parser
from dateutil.relativedelta import relativedelta

from blowsh.errors import FetchError, brief

_AGO = re.compile(r"(?:(?:last|past|the last|the past) )?(\d{1,6}|an?|one)? ?([a-z]+)(?: ago)?")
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
    moment = parser.parse(text.upper(), default=default, tzinfos=_zone)
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def _zone(name: str | None, offset: int | None) -> int | None:
    if name and offset is None:
        if name not in _ZONE_HOURS:
            raise ValueError(f"unknown zone {name}")
        return _ZONE_HOURS[name] * 3600
    return offset


def _parse(text: str, now: datetime) -> datetime:
    midnight = now.replace(hour=0, minute=0, second=0, microsecond=0)
    named = {
        "today": midnight,
        "yesterday": midnight - timedelta(1),
        "this week": midnight - timedelta(now.weekday()),
        "this month": midnight.replace(day=1),
        "this year": midnight.replace(month=1, day=1),
    }
    if text in named:
        return named[text]
    if (day := text.removeprefix("last ")) in _WEEKDAYS:
        return midnight - timedelta((now.weekday() - _WEEKDAYS.index(day)) % 7 or 7 * (day != text))
    if ago := _AGO.fullmatch(text):
        for unit, names in _UNITS.items():
            if {ago[2], ago[2].removesuffix("s")} & set(names.split()):
                return now - unit * (int(ago[1]) if (ago[1] or "").isdigit() else 1)
    if re.fullmatch(r"\d{10}|\d{13}", text):
        return datetime.fromtimestamp(int(text[:10]), UTC)
    if re.fullmatch(r"\d{1,3}", text):
        raise ValueError("a number without a unit")
    if found := _DAY_AND_MONTH.match(text):
        first, second = int(found[1]), int(found[3])
        if first != second and max(first, second) <= 12:
            cause = f"`since` could have the day or the month first: {brief(text, 60)!r}"
            raise FetchError("invalid_argument", cause, "Write it like 2026-03-01")
    return parse_moment(text, datetime(now.year, 1, 1) if not _is_time(text) else midnight)


def _is_time(text: str) -> bool:
    return re.fullmatch(r"\d\d?(?::\d\d){0,2} ?(?:[ap]m)?", text) is not None
