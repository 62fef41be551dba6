"""Writes YAML with the same bytes on every machine, which PyYAML's two emitters do not give.

A page's name ends in a hash of these bytes, so the layout is a stored format.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

_MAX_INLINE_LIST_LENGTH = 100
_KEYWORDS = frozenset(["null", "true", "false", "yes", "no", "on", "off", "y", "n"])
_SYNTAX = r": | #|[: ]$"
_SYNTAX_IN_BRACKETS = r"[,\[\]{}?:]| #| $"


def mapping_lines(mapping: Mapping[str, Any]) -> Iterator[str]:
    """Leaves out the keys that are set to None."""
    for key, value in mapping.items():
        if isinstance(value, Mapping) and value:
            yield f"{_scalar(key)}:"
            yield from (f"  {line}" for line in mapping_lines(value))
        elif isinstance(value, list | tuple):
            yield from _list_lines(_scalar(key), value)
        elif value is not None:
            yield f"{_scalar(key)}: {_scalar(value)}"


def _list_lines(key: str, items: Sequence[Any]) -> Iterator[str]:
    if not any(isinstance(item, Mapping) for item in items):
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
    if isinstance(item, Mapping):
        return list(mapping_lines(item)) or ["{}"]
    return [_scalar(item)]


def _scalar(value: object, syntax: str = _SYNTAX) -> str:
    """Quotes any text that some YAML reader could take for a number, a date, a boolean or syntax."""
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, str):
        return str(value)
    if not value.isprintable():
        return _escaped(value)
    if value[:1].isalpha() and value.lower() not in _KEYWORDS and not re.search(syntax, value):
        return value
    if '"' in value or "\\" in value:
        return "'" + value.replace("'", "''") + "'"
    return f'"{value}"'


def _escaped(text: str) -> str:
    quoted = json.dumps(text, ensure_ascii=False)
    return "".join(char if char.isprintable() else f"\\U{ord(char):08x}" for char in quoted)
