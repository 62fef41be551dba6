"""Writes YAML with the same bytes on every machine, which PyYAML's two emitters do not give.

A page's name ends in a hash of these bytes, so the layout is a stored format.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

_MAX_INLINE_LIST_LENGTH = 100
_KEYWORDS = frozenset(["null", "true", "false", "yes", "no", "on", "off", "y", "n"])
_SYNTAX = re.compile(r": | #|[: ]$")
_SYNTAX_IN_BRACKETS = re.compile(r"[,\[\]{}?:]| #| $")


def mapping_lines(mapping: Mapping[str, Any]) -> Iterator[str]:
    """Leaves out the keys that are set to None."""
    for key, value in mapping.items():
        if value is None:
            continue
        if isinstance(value, dict) and value:
            yield f"{_scalar(key)}:"
            yield from (f"  {line}" for line in mapping_lines(value))
        elif isinstance(value, list | tuple):
            yield from _list_lines(_scalar(key), value)
        else:
            yield f"{_scalar(key)}: {_scalar(value)}"


def _list_lines(key: str, items: Sequence[Any]) -> Iterator[str]:
    if not any(isinstance(item, dict) for item in items):
        values = ", ".join(_scalar(item, _SYNTAX_IN_BRACKETS) for item in items)
        inline = f"{key}: [{values}]"
        if len(inline) <= _MAX_INLINE_LIST_LENGTH:
            yield inline
            return
    yield f"{key}:"
    for item in items:
        first, *rest = _item_lines(item)
        yield f"  - {first}"
        yield from (f"    {line}" for line in rest)


def _item_lines(item: object) -> list[str]:
    if isinstance(item, dict):
        return list(mapping_lines(item)) or ["{}"]
    return [_scalar(item)]


def _scalar(value: object, syntax: re.Pattern[str] = _SYNTAX) -> str:
    """Quotes any text that some YAML reader could take for a number, a date, a boolean or syntax."""
    if not isinstance(value, str):
        return str(value).lower() if isinstance(value, bool) else str(value)
    if not value.isprintable():
        return _escaped(value)
    if value[:1].isalpha() and value.lower() not in _KEYWORDS and not syntax.search(value):
        return value
    if '"' in value or "\\" in value:
        return "'" + value.replace("'", "''") + "'"
    return f'"{value}"'


def _escaped(text: str) -> str:
    quoted = json.dumps(text, ensure_ascii=False)
    return "".join(char if char.isprintable() else f"\\U{ord(char):08x}" for char in quoted)
