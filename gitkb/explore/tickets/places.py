"""Reads a ticket's location, such as `src/parse.py:12-20`, as a file and lines."""

import re
from typing import NamedTuple

# A worker may give the full path of a file in its sandbox.
_PREFIX = r"(?:\./|[^:]*\.local/[^/]+/tmp/iter\d+-\w+/)?"
_LINES = r"(?:(?:: ?L?|#L)(?P<first>\d{1,9})(?:[-–]L?(?P<last>\d{1,9}))?)?"
_PLACE = re.compile(rf"{_PREFIX}(?P<path>(?:(?!#L\d| [(—])[^:])*){_LINES}")


class Place(NamedTuple):
    path: str
    first: int = 0  # 0 stands for the whole file.
    last: int = 0

    def __str__(self) -> str:
        if not self.first:
            return self.path
        if self.first == self.last:
            return f"{self.path}:{self.first}"
        return f"{self.path}:{self.first}-{self.last}"

    def shares_a_line_with(self, other: "Place") -> bool:
        if self.path != other.path or not self.first or not other.first:
            return False
        return self.first <= other.last and other.first <= self.last


def read_place(location: str) -> Place:
    found = _match(location)
    first = int(found["first"] or 0)
    return Place(found["path"].strip(), first, max(first, int(found["last"] or 0)))


def place_as_written(location: str) -> str:
    """Gives the start of a location that `read_place` reads, without a column or a remark after it."""
    return _match(location)[0].strip()


def _match(location: str) -> re.Match[str]:
    found = _PLACE.match(location)
    assert found  # Every part is optional.
    return found
