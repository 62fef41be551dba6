"""Dates, read strictly: a wrong one is worse than none."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {spelling: number for number, name in enumerate(_MONTH_NAMES.split(), 1) for spelling in (name, name[:3])}
_MONTHS["sept"] = 9
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}\.?,? )?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        r"(?P<year>\d{4})(?P<dash>[-/.])(?P<month>\d\d?)(?P=dash)(?P<day>\d\d?)(?!\d)",
        r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)(?=T\d|$)",
        r"(?P<year>\d{4}) ?年 ?(?P<month>\d\d?) ?月 ?(?P<day>\d\d?) ?日",
        rf"{_WEEKDAY}(?P<month>[a-z]{{3,9}})\.? {_DAY},? (?P<year>\d{{4}})(?!\d)",
        rf"{_WEEKDAY}{_DAY} (?P<month>[a-z]{{3,9}})\.?,? (?P<year>\d{{4}})(?!\d)",
        rf"{_WEEKDAY}{_DAY} (?P<month>[a-z]{{3}}) (?P<year>\d\d) \d\d?:\d\d",  # RFC 822, as RSS allows
    )
]
_EARLIEST = date(1991, 1, 1)  # anything older is a placeholder such as 1970-01-01


@dataclass(frozen=True)
class Dated:
    day: date
    origin: str


@dataclass(frozen=True)
class Dates:
    published: Dated | None = None
    modified: Dated | None = None

    @property
    def freshness(self) -> date | None:
        known = self.modified or self.published
        return known.day if known else None

    def completed_by(self, other: "Dates") -> "Dates":
        return Dates(self.published or other.published, self.modified or other.modified)

    def checked_against(self, other: "Dates") -> "Dates":
        """Works as `completed_by`, but a date on which the two differ by more than a time zone is unknown."""
        pairs = ((self.published, other.published), (self.modified, other.modified))
        return Dates(*(None if a and b and abs((a.day - b.day).days) > 1 else a or b for a, b in pairs))


def parse_date(text: str) -> date | None:
    """Reads the day that `text` starts with, in the writer's own time zone. Forms such as 03/04/2024 are ambiguous."""
    text = " ".join(text[:200].split())
    found = next(filter(None, (form.match(text) for form in _FORMS)), None)
    if not found:
        return None
    year = int(found["year"])
    if len(found["year"]) == 2:
        year += 2000 if year < 50 else 1900
    try:
        day = date(year, int(_MONTHS.get(found["month"].lower(), found["month"])), int(found["day"]))
    except ValueError:
        return None
    return day if _EARLIEST <= day <= date.today() + timedelta(days=1) else None


def dated(text: object, origin: str) -> Dated | None:
    day = parse_date(str(text))
    return Dated(day, origin) if day else None


def agreed_day(stamps: Sequence[str]) -> date | None:
    """Gives the first stamp's day if the others name it too.

    One that has a time zone may fall on the day next to it.
    """
    parsed = ((parse_date(stamp), _has_zone(stamp)) for stamp in stamps)
    days = [(day, has_zone) for day, has_zone in parsed if day]
    if not days:
        return None
    first, zoned = days[0]
    agree = all(abs((day - first).days) <= (1 if zoned or also else 0) for day, also in days)
    return first if agree else None


def _has_zone(stamp: str) -> bool:
    return bool(re.search(r"\d:\d\d(?:\.\d{1,9})? ?(?:Z|UTC|GMT|[+-]\d\d:?\d\d)", stamp[:200]))
