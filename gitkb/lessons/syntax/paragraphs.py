"""Reads a commit message as a subject and paragraphs, undoing what forges do to it."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from gitkb.lessons.syntax.foreign import foreign_numbers
from gitkb.lessons.syntax.splitting import split_squash
from gitkb.text.keys import join_wrapped
from gitkb.text.markdown import fenced_numbers
from gitkb.text.plain import one_line

_MAX_SUBJECT_LENGTH = 300
_LINES_OF_A_PARAGRAPH = 100
_MAX_PARAGRAPH_LENGTH = 8000

_FORGE_MERGE = re.compile(r"Merge (?:pull request #\d+ from |branch '.{1,200}' into ')|Merged in \S+ \(pull request #")
_LIST_PREFIX = re.compile(r"^(?:\* |Merged PR \d+: )")
_NEXT_ITEM = re.compile(r"\n(?<=\w\n)[-*] ")
_PULL_NUMBERS = re.compile(r"(?: \((?:pull request )?[#!]\d{1,9}\))+$")
# Gerrit and the like repeat the reverted commit's whole message below such a line.
_QUOTES_THE_ORIGINAL = re.compile(r"(?i)original (?:change's |issue's |commit )?(?:description|message):")


class Message(NamedTuple):
    subject: str
    paragraphs: list[list[str]]
    """The lines of the body, without code blocks and quotations."""


def read_messages(text: str) -> Iterator[Message]:
    """Yields one message, or each of those that a squash joined."""
    for lines in split_squash(text):
        runs = groupby(_own_lines(lines[1:]), bool)
        paragraphs = [list(run) for has_text, run in runs if has_text]
        subject = _take_subject(lines[0] if lines else "", paragraphs)
        yield Message(_tidied(subject), paragraphs)


def is_forge_merge(subject: str) -> bool:
    """Tells whether a forge wrote this subject, and put the pull request's title below it."""
    return bool(_FORGE_MERGE.match(subject))


def without_pull_number(subject: str) -> str:
    return _PULL_NUMBERS.sub("", subject) if ")" in subject else subject


def unwrapped(lines: Sequence[str]) -> str:
    """Puts the start of a paragraph on one line."""
    start = "\n".join(lines[:_LINES_OF_A_PARAGRAPH])[:_MAX_PARAGRAPH_LENGTH]
    start = _NEXT_ITEM.sub("; ", start)  # Keeps the items of a list from running together.
    if start.isascii():
        return one_line(start).strip()
    text = ""
    for line in map(one_line, start.split("\n")):
        if line:
            text = join_wrapped(text, line)
    return text.strip()


def _take_subject(first_line: str, paragraphs: list[list[str]]) -> str:
    """Takes the first paragraph out of `paragraphs` where the real subject is there, or goes on there."""
    if not paragraphs:
        return first_line
    if is_forge_merge(first_line):
        return paragraphs.pop(0)[0]
    start = _tidied(first_line)
    following = paragraphs[0]
    if following[0].startswith("…") and "…" in start[-2:]:  # GitHub cuts a long title in two.
        return start.rpartition("…")[0] + unwrapped(paragraphs.pop(0))[1:]
    leaves_quote_open = start.count('"') % 2 == 1
    closes_quote = len(following) == 1 and following[0].count('"') == 1 and following[0].endswith('"')
    if leaves_quote_open and closes_quote:
        return f"{start} {paragraphs.pop(0)[0]}"
    return first_line


def _tidied(subject: str) -> str:
    subject = one_line(subject[:_MAX_SUBJECT_LENGTH])
    return without_pull_number(_LIST_PREFIX.sub("", subject))


def _own_lines(lines: list[str]) -> Iterator[str]:
    """Blanks code blocks, quotations, comments and quoted changelogs."""
    fenced = fenced_numbers(lines)
    hidden = fenced | foreign_numbers(lines, fenced)
    for number, line in enumerate(lines):
        if _QUOTES_THE_ORIGINAL.match(line):
            return
        is_hidden = number in hidden or line.lstrip().startswith(">")
        yield "" if is_hidden else line.rstrip()
