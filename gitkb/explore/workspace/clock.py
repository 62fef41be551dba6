"""Deadlines and durations, as people type and read them."""

import re
from datetime import UTC, datetime, time, timedelta

from gitkb.errors import GitkbError

MAX_DAYS_AHEAD = 3650
REMINDER = timedelta(minutes=3)

_UNITS = {"d": 86_400, "h": 3600, "m": 60, "s": 1}
_PART = r"(\d{1,9}(?:\.\d{1,9})?) ?(d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?) ?"


def now() -> datetime:
    return datetime.now(UTC)


def parse_deadline(given: str) -> datetime | None:
    """Reads a duration from now, a time of day, an ISO date and time (local unless it names a zone), or `none`."""
    text = " ".join(given.split()).lower()
    if text == "none":
        return None
    try:
        deadline = _moment(text)
    except (ValueError, OverflowError):
        hint = "give a duration (4h, 1h30m), a time (17:00), an ISO date and time (2030-01-31T17:00Z), or none"
        raise GitkbError(f"'{given[:80]}' is not a deadline", hint) from None
    if deadline - now() > timedelta(days=MAX_DAYS_AHEAD):
        raise GitkbError(f"the deadline is more than {MAX_DAYS_AHEAD:,} days away", hint="for no deadline, say none")
    return deadline


def _moment(text: str) -> datetime:
    if re.fullmatch(f"(?:{_PART}){{1,4}}", text):
        return now() + timedelta(seconds=sum(float(size) * _UNITS[unit[0]] for size, unit in re.findall(_PART, text)))
    if re.fullmatch(r"\d\d?:\d\d", text):
        days = (now().astimezone().date() + timedelta(days=ahead) for ahead in (0, 1, 2))
        moments = (datetime.combine(day, time.fromisoformat(text.zfill(5))).astimezone(UTC) for day in days)
        return next(moment for moment in moments if moment > now())
    return datetime.fromisoformat(text.upper()).astimezone(UTC)


def stamp(moment: datetime | None) -> str:
    return "none" if moment is None else moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def with_time_left(deadline: datetime | None) -> str:
    """A stamp is in UTC, so the time left shows whether the deadline was understood."""
    if deadline is None:
        return stamp(None)
    left = (deadline - now()).total_seconds()
    remark = f"{span(left)} left" if left > 0 else "passed"
    return f"{stamp(deadline)} ({remark})"


def span(seconds: float) -> str:
    if round(seconds) < 60:
        return f"{round(seconds)} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    if hours >= 48:
        return f"{hours // 24} days"
    if not hours:
        return f"{minutes} min"
    return f"{hours} h {minutes} min" if minutes else f"{hours} h"
