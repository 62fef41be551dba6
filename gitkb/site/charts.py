"""The figures behind the two charts. They are drawn in HTML and CSS, so they reflow and follow the colour scheme."""

from collections import Counter
from collections.abc import Callable, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from gitkb.site.model import Article
from gitkb.site.places import is_file
from gitkb.store.config import TYPES
from gitkb.wiki.storage.pages import iso_day

_MAX_BARS = 36
_MAX_FILES = 15
_CREDIBLE_YEARS = range(1980, 2100)  # One commit with a wrong clock must not flatten the chart.
_PERIODS: dict[str, Callable[[date], str]] = {
    "day": date.isoformat,
    "week": lambda day: (day - timedelta(day.weekday())).isoformat(),
    "month": lambda day: f"{day:%Y-%m}",
    "quarter": lambda day: f"{day.year} Q{(day.month + 2) // 3}",
    "year": lambda day: str(day.year),
}


class Bar(NamedTuple):
    label: str
    counts: dict[str, int]  # By type.

    @property
    def total(self) -> int:
        return sum(self.counts.values())


class Timeline(NamedTuple):
    period: str
    bars: list[Bar]
    undated: int


def lessons_over_time(lessons: Sequence[Article]) -> Timeline:
    """Each lesson counts once, in the shortest period that needs no more bars than fit."""
    dated = []
    for lesson in lessons:
        day = iso_day(lesson.day)
        if day and day.year in _CREDIBLE_YEARS:
            dated.append((day, lesson.type))
    if not dated:
        return Timeline("day", [], len(lessons))
    first = min(day for day, _ in dated)
    last = max(day for day, _ in dated)
    days = [first + timedelta(offset) for offset in range((last - first).days + 1)]
    period = _shortest_period_that_fits(days)
    label_of = _PERIODS[period]
    bars = {label: Bar(label, dict.fromkeys(TYPES, 0)) for label in dict.fromkeys(map(label_of, days))}
    for day, kind in dated:
        if kind in TYPES:
            bars[label_of(day)].counts[kind] += 1
    return Timeline(period, list(bars.values()), undated=len(lessons) - len(dated))


def _shortest_period_that_fits(days: Sequence[date]) -> str:
    for period, label_of in _PERIODS.items():
        if len(set(map(label_of, days))) <= _MAX_BARS:
            return period
    return "year"


def files_with_most_incidents(lessons: Sequence[Article]) -> list[tuple[str, int]]:
    counts: Counter[str] = Counter()
    for lesson in lessons:
        if lesson.type == "incident":
            counts.update(filter(is_file, lesson.files))
    return sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:_MAX_FILES]
