"""Replaces the lines of each changed key and touches no other, which a load and dump cannot promise."""

import re
from collections.abc import Mapping
from typing import Any

from gitkb.store.frontmatter.emitter import mapping_lines

_QUOTED_VALUE = r"""(?<![^\s\[,])(?:"(?:[^"\\]|\\.)*+"|'(?:[^']|'')*+')"""


def with_changes(header: str, key_lines: Mapping[str, int], changes: Mapping[str, Any]) -> str:
    """Takes the file up to and including the closing `---`. New keys go last."""
    *lines, closing = header.removesuffix("\n").split("\n")
    end = len(lines)
    # Working upward keeps the line numbers of the remaining keys true.
    for key, line_number in reversed(list(key_lines.items())):
        start = line_number - 1
        if key in changes:
            lines[start:end] = _replacement(lines[start:end], key, changes[key])
        end = start
    added = {key: value for key, value in changes.items() if key not in key_lines}
    return "\n".join([*lines, *mapping_lines(added), closing, ""])


def _replacement(old_lines: list[str], key: str, value: object) -> list[str]:
    """Keeps the comments among the old lines, and a blank line after them."""
    lines = list(mapping_lines({key: value}))
    comments = [comment for comment in map(_comment_of, old_lines) if comment]
    if lines and comments and _comment_of(old_lines[0]):
        lines[0] += f"  {comments.pop(0)}"
    lines += comments
    if not old_lines[-1].strip():
        lines.append("")
    return lines


def _comment_of(line: str) -> str | None:
    masked = re.sub(_QUOTED_VALUE, lambda quoted: "x" * len(quoted[0]), line)
    comment = re.search(r"(?<!\S)#", masked)
    return line[comment.start() :] if comment else None
