"""Marks a generated file so that Prettier and markdownlint leave it alone, whatever their settings.

Its words and quoted code are other people's, so no layout would suit both. And if a formatter rewrote it on one machine
only, two flushes of one lesson would conflict.
"""

import re
from itertools import pairwise

YAML_MARK = "# prettier-ignore"
_START = "<!-- prettier-ignore-start -->"
_END = "<!-- markdownlint-disable-file -->\n<!-- prettier-ignore-end -->"
_MARK_LINES = "(?m)^(?:" + "|".join([_START, *_END.split("\n")]) + r")(?:\n+|\Z)"
_PRETTIER_WIDTH = 80


def shielded(body: str) -> str:
    text = unshielded(body).strip("\n")
    return f"{_START}\n\n{text}\n\n{_END}\n"


def is_shielded(body: str) -> bool:
    return body.lstrip().startswith(_START)


def unshielded(body: str) -> str:
    if not is_shielded(body):
        return body
    return re.sub(_MARK_LINES, "", body).rstrip("\n") + "\n"


def appended(page: str, text: str) -> str:
    """Adds a block at the end, inside the marks if the page ends in them."""
    if page.endswith(f"{_END}\n"):
        return page.removesuffix(f"{_END}\n").rstrip("\n") + f"\n\n{text}\n\n{_END}\n"
    return f"{page}\n{text}\n"


def shielded_yaml(header: str) -> str:
    """Marks each top-level key whose quotes, indentation or length Prettier might change."""
    lines = [line for line in header.split("\n") if line != YAML_MARK]
    starts = [number for number, line in enumerate(lines) if number == 0 or not line.startswith((" ", "- "))]
    marked = []
    for start, end in pairwise([*starts, len(lines)]):
        first = lines[start]
        is_quoted = ('"' in first or "'" in first) and re.search(r"""(?:: \[?|, )["']""", first)
        is_long_list = first.endswith("]") and len(first.encode()) > _PRETTIER_WIDTH
        if end - start > 1 or is_quoted or is_long_list:
            marked.append(YAML_MARK)
        marked += lines[start:end]
    return "\n".join(marked)
