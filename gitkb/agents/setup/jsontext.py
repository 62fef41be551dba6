"""Adds to and removes from a JSON file as text, so that the rest of it keeps every byte."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from gitkb.text.file_style import usual_newline

Pointer = Sequence[str | int]

_GAP = re.compile(r"[\s,:]*")
_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*")|//[^\r\n]*|/\*.*?\*/', re.DOTALL)
_STRING_OR_LAST_COMMA = re.compile(r'("(?:[^"\\]|\\.)*")|,(?=\s*[]}])')
_TO_LINE_END = re.compile(r"(,?)([ \t]*//[^\r\n]*)")
_FIRST_COMMA = re.compile(r"\A((?:\s|//[^\r\n]*|/\*.*?\*/)*+),", re.DOTALL)
_DECODER = json.JSONDecoder()


class _Child(NamedTuple):
    name: str | int
    start: int  # Of its key, in an object.
    value_start: int
    end: int


def editable(text: str, *, allows_comments: bool) -> str:
    """Gives an empty object for no file. The other functions allow comments and a last comma, so this refuses them."""
    text = text or "{}\n"
    if not allows_comments:
        _parsed(text)
    return text


def value_at(text: str, pointer: Pointer = ()) -> Any:
    value: Any = _parsed(_blanked(text))
    for name in pointer:
        value = value[name]
    return value


def _parsed(text: str) -> dict[str, Any]:
    try:
        value = json.loads(text)
    except json.JSONDecodeError as error:
        raise ValueError(f"line {error.lineno} is not valid JSON: {error.msg}") from error
    if not isinstance(value, dict):
        raise ValueError("it is not a JSON object")
    return value


def with_member(text: str, pointer: Pointer, key: str, default: Any) -> str:
    """Adds a member to the object at `pointer`, unless it has one of that name and type."""
    parent = value_at(text, pointer)
    if key not in parent:
        return append(text, pointer, default, key)
    if type(parent[key]) is not type(default):
        kinds = {list: "a list", dict: "an object", int: "a number"}
        raise ValueError(f"'{key}' is not {kinds[type(default)]}")
    return text


def append(text: str, pointer: Pointer, value: Any, key: str | None = None) -> str:
    """Adds a last item to the array at `pointer`, or with `key` a last member to the object there."""
    bare = _blanked(text)
    opening = _locate(bare, pointer)
    children, closing = _children(bare, opening)
    newline = usual_newline(text)
    indented = re.search(r'\n([ \t]+)"', bare)
    step = indented[1] if indented else "  "
    label = "" if key is None else f"{json.dumps(key)}: "
    if not children:
        outer = newline + re.findall(r"[ \t]*", text[text.rfind("\n", 0, opening) + 1 : opening])[0]
        item = label + json.dumps(value, indent=step).replace("\n", outer + step)
        return f"{text[:closing].rstrip()}{outer}{step}{item}{outer}{text[closing:]}"
    last, lead = children[-1], bare[opening + 1 : children[0].start]
    if "\n" in lead:
        lead = newline + lead.rpartition("\n")[2]
        item = lead + label + json.dumps(value, indent=step).replace("\n", lead)
    else:
        item = f" {label}{json.dumps(value)}"
    remark = _TO_LINE_END.match(text, last.end)
    if remark and "\n" in lead:  # A comment stays on the line that it is about.
        last_comma, comment = remark.groups()
        return f"{text[: last.end]},{comment}{item}{last_comma}{text[remark.end() :]}"
    return f"{text[: last.end]},{item}{text[last.end :]}"


def replace(text: str, pointer: Pointer, value: str) -> str:
    bare = _blanked(text)
    start = _locate(bare, pointer)
    _, end = _DECODER.raw_decode(bare, start)
    return text[:start] + json.dumps(value) + text[end:]


def remove(text: str, pointer: Pointer) -> str:
    bare = _blanked(text)
    opening = _locate(bare, pointer[:-1])
    children, closing = _children(bare, opening)
    place = _place(children, pointer[-1])
    child = children[place]
    if len(children) == 1:
        comments = text[opening + 1 : child.start].rstrip() + _without_comma(text[child.end : closing])
        return text[: opening + 1] + (comments if comments.strip() else "") + text[closing:]
    if place == 0:
        comments = _without_comma(text[child.end : children[1].start]).lstrip()
        return text[: child.start] + comments + text[children[1].start :]
    previous_end = children[place - 1].end
    comments = _without_comma(text[previous_end : child.start])
    rest = text[child.end :].removeprefix(",")
    comma = "," if text.startswith(",", child.end) else ""
    if not comments.strip() or rest.startswith(("\r", "\n")):
        comments = comments.rstrip()
    return text[:previous_end] + comma + comments + rest


def prune(text: str, pointer: Pointer) -> str:
    """Removes a member, and whatever held nothing else. An emptied file gives no text."""
    while pointer:
        text = remove(text, pointer)
        pointer = pointer[:-1]
        if not text.startswith(("{}", "[]"), _locate(_blanked(text), pointer)):
            return text
    return "" if text.strip() == "{}" else text


def _without_comma(gap: str) -> str:
    """Takes the comma out of what lies between two members, and none out of a comment."""
    return _FIRST_COMMA.sub(r"\1", gap)


def _blanked(text: str) -> str:
    """Gives strict JSON in which everything is at the same place."""
    for pattern in (_STRING_OR_COMMENT, _STRING_OR_LAST_COMMA):
        text = pattern.sub(lambda found: found[1] or re.sub(r"[^\n]", " ", found[0]), text)
    return text


def _locate(text: str, pointer: Pointer) -> int:
    position = len(text) - len(text.lstrip())
    for name in pointer:
        children, _ = _children(text, position)
        position = children[_place(children, name)].value_start
    return position


def _place(children: Sequence[_Child], name: str | int) -> int:
    """Of two equal keys, every reader takes the last."""
    return max(place for place, child in enumerate(children) if child.name == name)


def _children(text: str, opening: int) -> tuple[list[_Child], int]:
    """Gives the members of the object or array that opens here, and where it closes. The text must be valid JSON."""
    children: list[_Child] = []
    position = _skip(text, opening + 1)
    while text[position] not in "]}":
        start, name = position, len(children)
        if text[opening] == "{":
            name, after_key = _DECODER.raw_decode(text, position)
            position = _skip(text, after_key)
        _, end = _DECODER.raw_decode(text, position)
        children.append(_Child(name, start, position, end))
        position = _skip(text, end)
    return children, position


def _skip(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position
