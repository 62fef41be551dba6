"""Loads YAML so that every value stays the text that was typed.

A full YAML loader turns `no` into False and `1.10` into 1.1, and lets the last of two equal keys win. So the
values are built here from the parser's events, which also give each key's line.
"""

import re
from typing import Any

import yaml
from yaml import AliasEvent, MappingEndEvent, MappingStartEvent, ScalarEvent, SequenceEndEvent, StreamEndEvent

from gitkb.store.frontmatter.document import FrontMatterError

_MAX_DEPTH = 16
_NULLS = ("", "~", "null", "Null", "NULL")
_UNDECODED_BYTE = "[\udc80-\udcff]"
_Parser: Any = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


class Fields(dict[str, Any]):
    """The top-level keys, lower-cased, with their values. `lines` says on which line each key stands, from 1."""

    def __init__(self) -> None:
        self.lines: dict[str, int] = {}


def load_yaml(source: str) -> Fields:
    _require_utf8(source)
    try:
        return _Builder(source).document()
    except yaml.YAMLError as error:
        raise _syntax_error(error, source) from error


class _Builder:
    def __init__(self, source: str) -> None:
        self._next_event = _Parser(source).get_event

    def document(self) -> Fields:
        fields = Fields()
        self._next_event()  # The stream starts.
        if type(self._next_event()) is StreamEndEvent:
            return fields
        root = self._next_event()
        if type(root) is not MappingStartEvent:
            raise _error_at(root, "the front matter is not a set of 'key: value' lines")
        fields.update(self._mapping(0, fields.lines))
        self._next_event()  # The document ends.
        rest = self._next_event()
        if type(rest) is not StreamEndEvent:
            hint = "leave nothing after the closing ---"
            raise _error_at(rest, "the front matter holds a second YAML document", hint)
        return fields

    def _value(self, event: Any, depth: int) -> Any:
        kind = type(event)
        if kind is ScalarEvent:
            is_null = not event.style and event.value in _NULLS
            return None if is_null else event.value
        if kind is AliasEvent:
            raise _error_at(event, "the front matter uses a YAML alias", "write the value out, or put it in quotes")
        if depth > _MAX_DEPTH:
            raise _error_at(event, f"the front matter nests more than {_MAX_DEPTH} levels deep")
        if kind is MappingStartEvent:
            return self._mapping(depth)
        return self._sequence(depth)

    def _sequence(self, depth: int) -> list[Any]:
        items: list[Any] = []
        while True:
            event = self._next_event()
            if type(event) is SequenceEndEvent:
                return items
            items.append(self._value(event, depth + 1))

    def _mapping(self, depth: int, key_lines: dict[str, int] | None = None) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        while True:
            event = self._next_event()
            if type(event) is MappingEndEvent:
                return mapping
            if type(event) is not ScalarEvent:
                hint = "put a value that starts with { in quotes"
                raise _error_at(event, "a key in the front matter is not text", hint)
            key = event.value if depth else event.value.lower()
            if key in mapping:
                raise _error_at(event, f"the key '{key}' appears twice", "keep one of them")
            if key_lines is not None:
                key_lines[key] = _line_of(event)
            mapping[key] = self._value(self._next_event(), depth + 1)


def _require_utf8(source: str) -> None:
    garbled = None if source.isascii() else re.search(_UNDECODED_BYTE, source)
    if garbled:
        line = source.count("\n", 0, garbled.start()) + 1
        raise FrontMatterError("the front matter is not UTF-8", line, hint="save the file as UTF-8")


def _syntax_error(error: yaml.YAMLError, source: str) -> FrontMatterError:
    problem = getattr(error, "problem", "a control character")
    mark = getattr(error, "problem_mark", None)
    blank_lines = len(source) - len(source.lstrip("\n"))
    line = (mark.line if mark else blank_lines) + 1
    last_line = source.count("\n")
    hint = "put a value that holds ': ' in quotes, and remove any conflict markers"
    return FrontMatterError(f"the front matter is not valid YAML: {problem}", min(line, last_line), hint)


def _error_at(event: Any, message: str, hint: str | None = None) -> FrontMatterError:
    return FrontMatterError(message, _line_of(event), hint)


def _line_of(event: Any) -> int:
    return int(event.start_mark.line) + 1
