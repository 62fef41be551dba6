"""Finds the lines of a message that its author did not write: a template's comments, and a quoted changelog."""

import re
from collections.abc import Collection, Iterator, Sequence

from gitkb.lessons.syntax.tags import BULLET
from gitkb.text.markdown import heading_level

_CHANGELOG = r"(?:release notes|change ?log|what's changed)"
_OPENS_A_CHANGELOG = rf"(?i)<summary>\W*(?:<\w+>)?(?:{_CHANGELOG}|commits\b)|<blockquote>"
_CHANGELOG_HEADING = rf"(?i)(#{{1,6}}) \W*{_CHANGELOG}"
# A changelog names the part that changed, as in `- [Reference] Fix typos`. A tag in capitals is meant as one.
_CHANGELOG_ENTRY = rf"{BULLET}(?:\*\*)?\[(?:[Pp]attern|[Ii]ncident|[Rr]eference)\]"


def foreign_numbers(lines: Sequence[str], fenced: Collection[int]) -> set[int]:
    """Gives their line numbers. Like a fence, a comment or a block that is never closed hides nothing."""
    text = "\n".join(lines)
    if "<!--" not in text and "<details" not in text and "# " not in text:
        return set()
    plain = ["" if number in fenced else line.strip() for number, line in enumerate(lines)]
    numbers = set(_comments(plain))
    for number in numbers:
        plain[number] = ""
    numbers.update(_changelogs(plain))
    return numbers


def _comments(lines: Sequence[str]) -> Iterator[int]:
    start = None
    for number, line in enumerate(lines):
        if start is None and line.startswith("<!--"):
            start = number
        if start is not None and "-->" in line:
            yield from range(start, number + 1)
            start = None


def _changelogs(lines: Sequence[str]) -> Iterator[int]:
    """A bot folds the changelog into `<details>`, under a heading or a summary that says what it is."""
    changelog_level = 0  # Of the changelog's heading, while under one.
    depth = 0
    start = None
    for number, line in enumerate(lines):
        if depth == 0:
            changelog_level = _level_after(line, changelog_level)
        if line.startswith("<"):
            depth += line.count("<details")
            if depth and start is None and (changelog_level or re.search(_OPENS_A_CHANGELOG, line)):
                start = number
        if (depth or changelog_level) and re.match(_CHANGELOG_ENTRY, line):
            yield number
        depth = max(depth - line.count("</details>"), 0)
        if depth == 0 and start is not None:
            yield from range(start, number + 1)
            start = None


def _level_after(line: str, level: int) -> int:
    """Gives the level after this line. A rule, or a heading that is no deeper, ends the changelog."""
    heading = re.match(_CHANGELOG_HEADING, line)
    if heading:
        return len(heading[1])
    if line.startswith("---") or 0 < heading_level(line) <= level:
        return 0
    return level
