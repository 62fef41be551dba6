"""Reads where mining starts. Git's own `--since` takes any nonsense for now, and stops at one skewed date."""

import re
import time
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from gitkb.errors import GitkbError
from gitkb.git.repository import Repository

_SECONDS = {"hour": 3600, "day": 86_400, "week": 604_800, "month": 2_629_800, "year": 31_557_600}
_AGO = rf"(?i)(?:(\d{{1,6}})|last|an?|one)[ .]?({'|'.join(_SECONDS)})s?(?:[ .]ago)?"

_DATE_FORMS = ("%Y", "%Y-%m", "%Y-%m-%d", "%Y/%m/%d")


class Since(NamedTuple):
    time: float = float("-inf")
    commit: str | None = None


def read_since(repo: Repository, text: str) -> Since:
    text = text.strip()
    ago = re.fullmatch(_AGO, "1 day" if text.lower() == "yesterday" else text)
    if ago:
        return Since(time.time() - int(ago[1] or 1) * _SECONDS[ago[2].lower()])
    # Git takes four digits for the start of a hash, but to a person they are a year.
    commit = None if re.fullmatch(r"\d{4}", text) else repo.resolve(text)
    if commit:
        return Since(commit=commit)
    with suppress(ValueError, OverflowError):
        return Since(datetime.fromisoformat(text).timestamp())
    for form in _DATE_FORMS:
        with suppress(ValueError, OverflowError):
            return Since(datetime.strptime(text, form).timestamp())
    raise GitkbError(
        f"'{text}' is neither a date nor a revision", "give one such as 2025-01-31, '6 months ago' or v2.0"
    )
