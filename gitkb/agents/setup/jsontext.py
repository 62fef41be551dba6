"""Adds to and removes from a JSON file as text, so that the rest of it keeps every byte."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from gitkb.text.file_style import usual_newline

Pointer = Sequence[str | int]

_GAP = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


class _Child(NamedTuple):
    name: str | int
    start: int  # Of its key, in an object.
    value_start: int
    end: int


def append(text: str, pointer: Pointer, value: Any, key: str | None = None) -> str:
    """Adds a last item to the array at `pointer`, or with `key` a last member to the object there."""
    opening = _locate(text, pointer)
    children, closing = _children(text, opening)
    newline = usual_newline(text)
    step = found[1] if (found := re.search(r'\n([ \t]+)"', text)) else "  "
    label = "" if key is None else f"{json.dumps(key)}: "
    if not children:
        outer = newline + re.findall(r"[ \t]*", text[text.rfind("\n", 0, opening) + 1 : opening])[0]
        item = label + json.dumps(value, indent=step).replace("\n", outer + step)
        return f"{text[: opening + 1]}{outer}{step}{item}{outer}{text[closing:]}"
    last, lead = children[-1], text[opening + 1 : children[0].start]
    if "\n" in lead:
        lead = newline + lead.rpartition("\n")[2]
        item = lead + label + json.dumps(value, indent=step).replace("\n", lead)
    else:
        item = f" {label}{json.dumps(value)}"
    return f"{text[: last.end]},{item}{text[last.end :]}"


def remove(text: str, pointer: Pointer) -> str:
    opening = _locate(text, pointer[:-1])
    children, closing = _children(text, opening)
    place = _place(children, pointer[-1])
    if len(children) == 1:
        return text[: opening + 1] + text[closing:]
    if place == 0:
        return text[: children[0].start] + text[children[1].start :]
    return text[: children[place - 1].end] + text[children[place].end :]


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
    """The members of the object or array that opens here, and where it closes. The text must be valid JSON."""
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
