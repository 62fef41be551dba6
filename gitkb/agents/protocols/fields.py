"""Reads an agent's JSON. A field that is missing or of another type is empty, so a later version breaks nothing."""

import json
from collections.abc import Mapping
from typing import Any

_MAX_DIGITS = 9


class Fields:
    def __init__(self, fields: object) -> None:
        self._fields: Mapping[str, Any] = fields if isinstance(fields, dict) else {}

    def has(self, *names: str) -> bool:
        return any(isinstance(self._fields.get(name), str) for name in names)

    def text(self, *names: str) -> str:
        """Gives the first of these that holds any text."""
        for name in names:
            value = self._fields.get(name)
            if value and isinstance(value, str):
                return value
        return ""

    def number(self, *names: str) -> int | None:
        """Takes digits in quotes too, as models often write a tool's arguments."""
        for name in names:
            value = self._fields.get(name)
            if type(value) is int:
                return value
            if isinstance(value, str) and value.isdecimal() and len(value) <= _MAX_DIGITS:
                return int(value)
        return None

    def says(self, *names: str) -> bool:
        return any(self._fields.get(name) is True for name in names)

    def values(self, name: str) -> list[Any]:
        value = self._fields.get(name)
        return value if isinstance(value, list) else []

    def plus(self, **more: str) -> dict[str, Any]:
        return {**self._fields, **more}

    def part(self, name: str) -> "Fields":
        """Gives a nested object, which some agents send as a string of JSON."""
        value = self._fields.get(name)
        if not isinstance(value, str):
            return Fields(value)
        try:
            return Fields(json.loads(value))
        except (ValueError, RecursionError):
            return Fields(None)
