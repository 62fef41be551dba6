"""YAML front matter, read so that every value stays the text that was typed.

A full YAML loader turns `no` into False and `1.10` into 1.1, and lets the last of two equal keys win. So the
values are built here from the parser's events, which also give each key's line.
"""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from gitkb.errors import GitkbError
from gitkb.text.plain import decode

_MAX_DEPTH = 16
_NULLS = ("", "~", "null", "Null", "NULL")
_KEYWORDS = frozenset(["null", "true", "false", "yes", "no", "on", "off", "y", "n"])
_OPENING = re.compile(r"\s*?^---[ \t]*\n", re.MULTILINE)
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.MULTILINE)


class FrontMatterError(GitkbError):
    def __init__(self, message: str, line: int, hint: str | None = None) -> None:
        super().__init__(message, hint)
        self.line = line


class Document(NamedTuple):
    """Values in `meta` are text, None, lists and dicts. `meta` is None when there is no front matter."""

    meta: dict[str, Any] | None
    body: str
    body_line: int = 1
    key_lines: Mapping[str, int] = {}

    def line_of(self, key: str) -> int:
        return self.key_lines.get(key, 1)


def parse(text: str) -> Document:
    """Takes text from `decode`. Top-level keys are lower-cased."""
    opening = _OPENING.match(text)
    if not opening:
        return Document(None, text)
    first_line = opening[0].count("\n") + 1
    closing = _CLOSING.search(text, opening.end())
    if not closing:
        raise FrontMatterError("the front matter never ends", first_line - 1, hint="close it with a line of ---")
    meta, key_lines = _load(text[opening.end() : closing.start()], first_line)
    return Document(meta, text[closing.end() :], text.count("\n", 0, closing.end()) + 1, key_lines)


def _load(source: str, first_line: int) -> tuple[dict[str, Any], dict[str, int]]:
    import yaml

    if not source.isascii() and (garbled := re.search("[\udc80-\udcff]", source)):
        line = first_line + source.count("\n", 0, garbled.start())
        raise FrontMatterError("the front matter is not UTF-8", line, hint="save the file as UTF-8")
    parser: Any = getattr(yaml, "CBaseLoader", yaml.BaseLoader)(source)
    key_lines: dict[str, int] = {}

    def fail(message: str, event: Any, hint: str | None = None) -> FrontMatterError:
        return FrontMatterError(message, first_line + event.start_mark.line, hint)

    def build(event: Any, depth: int) -> Any:
        kind = type(event)
        if kind is yaml.ScalarEvent:
            return None if not event.style and event.value in _NULLS else event.value
        if kind is yaml.AliasEvent:
            raise fail("the front matter uses a YAML alias", event, "write the value out, or put it in quotes")
        if depth > _MAX_DEPTH:
            raise fail(f"the front matter nests more than {_MAX_DEPTH} levels deep", event)
        if kind is yaml.SequenceStartEvent:
            items = []
            while type(event := parser.get_event()) is not yaml.SequenceEndEvent:
                items.append(build(event, depth + 1))
            return items
        mapping: dict[str, Any] = {}
        while (kind := type(event := parser.get_event())) is not yaml.MappingEndEvent:
            if kind is not yaml.ScalarEvent:
                raise fail("a key in the front matter is not text", event, "put a value that starts with { in quotes")
            key = event.value if depth else event.value.lower()
            if key in mapping:
                raise fail(f"the key '{key}' appears twice", event, "keep one of them")
            if not depth:
                key_lines[key] = first_line + event.start_mark.line
            mapping[key] = build(parser.get_event(), depth + 1)
        return mapping

    try:
        parser.get_event()
        if type(parser.get_event()) is yaml.StreamEndEvent:
            return {}, {}
        if type(root := parser.get_event()) is not yaml.MappingStartEvent:
            raise fail("the front matter is not a set of 'key: value' lines", root)
        meta = build(root, 0)
        parser.get_event()
        if type(rest := parser.get_event()) is not yaml.StreamEndEvent:
            raise fail("the front matter holds a second YAML document", rest, "leave nothing after the closing ---")
    except yaml.YAMLError as error:
        mark: Any = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", "a control character")
        line = first_line + min(mark.line if mark else 0, source.count("\n") - 1)
        hint = "put a value that holds ': ' in quotes, and remove any conflict markers"
        raise FrontMatterError(f"the front matter is not valid YAML: {problem}", line, hint) from error
    finally:
        parser = None  # `build` refers to itself, and would keep libyaml's buffers until the next collection.
    return meta, key_lines


def render(meta: Mapping[str, Any], body: str) -> str:
    """The same bytes on every machine, which PyYAML's two emitters do not give. Keys set to None are left out."""
    return "".join(["---\n", *(f"{line}\n" for line in _block(meta)), "---\n\n", body])


def _block(mapping: Mapping[str, Any]) -> Iterator[str]:
    for key, value in mapping.items():
        if isinstance(value, Mapping) and value:
            yield f"{_scalar(key)}:"
            yield from (f"  {line}" for line in _block(value))
        elif isinstance(value, list | tuple):
            yield from _sequence(_scalar(key), value)
        elif value is not None:
            yield f"{_scalar(key)}: {_scalar(value)}"


def _sequence(key: str, items: list[Any] | tuple[Any, ...]) -> Iterator[str]:
    if not any(isinstance(item, Mapping) for item in items):
        flow = f"{key}: [{', '.join(_scalar(item, in_flow=True) for item in items)}]"
        if len(flow) <= 100:
            yield flow
            return
    yield f"{key}:"
    for item in items:
        first, *rest = (list(_block(item)) or ["{}"]) if isinstance(item, Mapping) else [_scalar(item)]
        yield f"  - {first}"
        yield from (f"    {line}" for line in rest)


def _scalar(value: object, *, in_flow: bool = False) -> str:
    """Quotes any text that some YAML reader could take for a number, a date, a boolean or syntax."""
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, str):
        return str(value)
    if not value.isprintable():
        escaped = json.dumps(value, ensure_ascii=False)
        return "".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in escaped)
    syntax = r"[,\[\]{}?:]| #| $" if in_flow else r": | #|[: ]$"
    if value[:1].isalpha() and value.lower() not in _KEYWORDS and not re.search(syntax, value):
        return value
    if '"' in value or "\\" in value:
        return "'" + value.replace("'", "''") + "'"
    return f'"{value}"'


def edit(original: bytes, changes: Mapping[str, Any], body: str | None = None) -> bytes:
    """Sets keys (None removes one) and perhaps the body, keeping comments, key order, line ends and a BOM."""
    text = decode(original, "surrogateescape")
    document = parse(text)
    if document.meta is None:
        edited = render(changes, text if body is None else body)
    else:
        lines = text.split("\n")
        head = lines[: len(lines) if not document.body and lines[-1] else document.body_line - 1]
        edited = "\n".join([*_with_changes(head, document.key_lines, changes), document.body if body is None else body])
        parse(edited)
    if original.count(b"\r\n") * 2 > original.count(b"\n"):
        edited = edited.replace("\n", "\r\n")
    return edited.encode("utf-8-sig" if original.startswith(b"\xef\xbb\xbf") else "utf-8", "surrogateescape")


def _with_changes(head: list[str], key_lines: Mapping[str, int], changes: Mapping[str, Any]) -> list[str]:
    """Replaces the lines of each changed key and touches no other, which a load and dump cannot promise."""
    *lines, closing = head
    starts = {key: line - 1 for key, line in key_lines.items()}
    end = len(lines)
    for key, start in reversed(starts.items()):
        if key in changes:
            old, new = lines[start:end], list(_block({key: changes[key]}))
            remarks = [remark for line in old if (remark := _comment_of(line))]
            if new and remarks and _comment_of(old[0]):
                new[0] += f"  {remarks.pop(0)}"
            lines[start:end] = [*new, *remarks, *([""] if not old[-1].strip() else [])]
        end = start
    return [*lines, *_block({key: value for key, value in changes.items() if key not in starts}), closing]


def _comment_of(line: str) -> str | None:
    unquoted = re.sub(r"""(?<![^\s\[,])(?:"(?:[^"\\]|\\.)*+"|'(?:[^']|'')*+')""", lambda text: "x" * len(text[0]), line)
    return line[found.start() :] if (found := re.search(r"(?<!\S)#", unquoted)) else None
