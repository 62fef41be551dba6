"""Takes a squash's message apart into the messages that it joined."""

import re
from collections.abc import Iterator
from itertools import pairwise

from gitkb.text.markdown import fenced_numbers
from gitkb.text.plain import unix_lines

_LOG_HEADERS = ("Author: ", "Merge: ", "Date: ", "AuthorDate: ", "Commit: ", "CommitDate: ")
_LOG_INDENT = "    "
# A bullet such as `* **Note** ...` belongs to a list in the body, and is no subject.
_BULLET_WITH_MARKUP = r"\* \W{1,3}\w+[a-z]\b"


def split_squash(message: str) -> list[list[str]]:
    """Gives the lines of each message that a squash joined, so that a lesson keeps its own subject and source."""
    lines = unix_lines(message).lstrip("\ufeff").strip("\n").split("\n")
    for number, line in enumerate(lines):
        if line.startswith("commit ") and _opens_a_log_entry(lines, number):
            return _split_log(lines)
    bounds = [0, *_squashed_subjects(lines), len(lines)]
    return [lines[start:end] for start, end in pairwise(bounds)]


def _squashed_subjects(lines: list[str]) -> Iterator[int]:
    """Yields their line numbers. A forge writes `Title (#12)`, then each as a bullet in a paragraph of its own."""
    if len(lines) <= 2 or not lines[2].startswith("* ") or not re.search(r"\(#\d+\) *$", lines[0]):
        return
    fenced = fenced_numbers(lines)
    padded = [*lines, ""]
    for number in range(2, len(lines)):
        line = lines[number]
        if not line.startswith("* ") or number in fenced:
            continue
        stands_alone = not padded[number - 1] and not padded[number + 1]
        if stands_alone and not re.match(_BULLET_WITH_MARKUP, line):
            yield number


def _opens_a_log_entry(lines: list[str], number: int) -> bool:
    if not lines[number].startswith("commit ") or number + 1 == len(lines):
        return False
    return lines[number + 1].startswith(_LOG_HEADERS)


def _split_log(lines: list[str]) -> list[list[str]]:
    """Gives the outer message, then each one that it holds as `git log` prints them: under headers, and indented."""
    outer: list[str] = []
    entries: list[list[str]] = []
    in_entry = False
    for number, line in enumerate(lines):
        if _opens_a_log_entry(lines, number):
            outer.append("")
            entries.append([])
            in_entry = True
            continue
        is_above_subject = in_entry and not entries[-1]
        if is_above_subject and (not line.strip() or line.startswith(_LOG_HEADERS)):
            continue
        if line[: len(_LOG_INDENT)].strip():
            in_entry = False
        if in_entry:
            entries[-1].append(line.removeprefix(_LOG_INDENT))
        else:
            outer.append(line)
    return [outer, *entries]
