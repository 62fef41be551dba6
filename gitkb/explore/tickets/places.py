"""Reads a ticket's location, such as `src/parse.py:12-20,31`, as a file and lines."""

import re
from collections.abc import Sequence
from typing import NamedTuple

# A worker may give the full path of a file in its sandbox.
_PREFIX = r"(?:\./|[^:]*\.local/[^/]+/tmp/iter\d+-\w+/)?"
_SPAN = r"(\d{1,9})(?:[-–]L?(\d{1,9}))?"
_MORE_SPANS = rf"(?:, ?L?{_SPAN}(?!\w| \w))*"  # Not the 3 of `a.py:12, 3 times`.
_PLACE = re.compile(rf"{_PREFIX}(?P<path>(?:(?!#L\d| [(—])[^:])*)(?:(?:: ?L?|#L)(?P<lines>{_SPAN}{_MORE_SPANS}))?")


class Place(NamedTuple):
    path: str
    first: int = 0  # 0 stands for the whole file.
    last: int = 0

    @property
    def span(self) -> str:
        return str(self.first) if self.first == self.last else f"{self.first}-{self.last}"

    def shares_a_line_with(self, other: "Place") -> bool:
        if self.path != other.path or not self.first or not other.first:
            return False
        return self.first <= other.last and other.first <= self.last


def read_places(location: str) -> list[Place]:
    """Gives one place for each span of lines, all in the same file."""
    found = _match(location)
    path, places = found["path"].strip(), []
    for first, last in re.findall(_SPAN, found["lines"] or "0"):
        places.append(Place(path, int(first), max(int(first), int(last or 0))))
    return places


def write_places(places: Sequence[Place]) -> str:
    spans = ",".join(dict.fromkeys(place.span for place in places if place.first))
    return f"{places[0].path}:{spans}" if spans else places[0].path


def place_as_written(location: str) -> str:
    """Gives the start of a location that `read_places` reads, without a column or a remark after it."""
    return _match(location)[0].strip()


def _match(location: str) -> re.Match[str]:
    found = _PLACE.match(location)
    assert found  # Every part is optional.
    return found
