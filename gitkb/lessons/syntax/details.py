"""Reads and writes the trailers that say how bad an incident was, and when it was or should have been found."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from gitkb.lessons.model import Mention
from gitkb.store.config import PHASES, SEVERITIES

_TRAILER = r"(?i)(severity|discovered-at|detect-at) ?[:：] ?(.*?)\.?"
_OTHER_NAMES = {"implementation": "impl", "requirements": "specifications", "spec": "specifications"}


class Detail(NamedTuple):
    line: int
    incident: int  # The line on which its incident starts.
    field: str  # Of a mention.
    value: str  # Empty if what the line says is none of the field's values.
    written: str

    @property
    def allowed(self) -> Sequence[str]:
        return _values_of(self.field)


def _values_of(field: str) -> Sequence[str]:
    return SEVERITIES if field == "severity" else PHASES


def read_details(lines: Sequence[str], incidents: Sequence[int]) -> Iterator[Detail]:
    """Gives each trailer to the last incident above it, or to the first if none is above."""
    if not incidents:
        return
    for number, line in enumerate(lines):
        found = re.fullmatch(_TRAILER, line)
        if not found:
            continue
        field = found[1].lower().replace("-", "_")
        value = _OTHER_NAMES.get(found[2].lower(), found[2].lower())
        incident = incidents[max(bisect_right(incidents, number) - 1, 0)]
        yield Detail(number, incident, field, value if value in _values_of(field) else "", line)


def with_details(mentions: dict[int, Mention], details: Iterable[Detail]) -> dict[int, Mention]:
    """Takes the mentions by the lines on which they start."""
    detailed = dict(mentions)
    for detail in details:
        if detail.value and detail.incident in detailed:
            stated: dict[str, Any] = {detail.field: detail.value}
            detailed[detail.incident] = detailed[detail.incident]._replace(**stated)
    return detailed


def detail_lines(mention: Mention) -> list[str]:
    """Gives the trailers that follow a lesson which is written into another message."""
    from gitkb.lessons.syntax.folding import fold
    from gitkb.text.secrets import find_secret

    values = {"Severity": mention.severity, "Discovered-At": mention.discovered_at, "Detect-At": mention.detect_at}
    details = [f"{key}: {value}" for key, value in values.items() if value]
    guards = [guard for guard in mention.guards if not find_secret(guard)]
    return details + [fold(f"Guard: {guard}", keep=len("Guard: ") + 1) for guard in guards]
