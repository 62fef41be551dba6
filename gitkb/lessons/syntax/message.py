"""Finds the lessons in a commit message.

Git's own trailer parser finds nothing in a squash's body or above a blank line, so this one reads it all. Where a
lesson starts and ends decides its id, which makes these rules a stored format.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from itertools import chain, groupby, pairwise
from typing import NamedTuple

from gitkb.lessons.model import Mention
from gitkb.lessons.syntax.tags import (
    BULLET,
    CONVENTIONAL_TYPES,
    MAX_LESSON_LENGTH,
    SUBJECT_PREFIX,
    TRAILER,
    Tag,
    read_source,
    read_tag,
)
from gitkb.store.config import TYPES
from gitkb.text.keys import id_of_key, join_wrapped, lesson_key
from gitkb.text.markdown import fenced_numbers
from gitkb.text.plain import one_line, shorten, unix_lines

MAX_EXPLANATION_LENGTH = 4000
_MAX_SOURCE_LENGTH = 200
_SOURCE_KEYS = ("spec", "role", "task")
_LOG_HEADERS = ("Author: ", "Merge: ", "Date: ", "AuthorDate: ", "Commit: ", "CommitDate: ")
_NOT_PROSE = ("---", "#", "(cherry picked from")
# Trailers in all but the colon: a forge's `Fixes #12`, and the line that a coding agent signs with.
_ISSUE_FOOTER = r"(?:Fix(?:es|ed)?|Close[sd]?|Resolve[sd]?|Refs?)(?:,? [\w./-]{0,100}#\d+)+\.?$"
_AGENT_FOOTER = r"(?:🤖 Generated with |Generated with \[)"
_FOOTER = f"{_ISSUE_FOOTER}|{_AGENT_FOOTER}"
_ENDS_A_LESSON = re.compile(rf"{BULLET}|```|~~~|{_FOOTER}")
_BOILERPLATE = re.compile(rf"---|\(cherry picked from|[A-Z][\w-]{{1,30}}-(?:[Bb]y|Id): |{_AGENT_FOOTER}")
_MERGE_LOG_HEADING = r"\* (?:\S+|(?:[a-z -]+ )?'.{1,200}'(?: of \S+)?):(?: \(\d+ commits\))?"


class Parsed(NamedTuple):
    mentions: list[Mention]
    too_long: int  # How many lessons were skipped for their length.
    unread: Iterator[str]  # Lines that are no part of a lesson, a quotation or a code block.


class _Found(NamedTuple):
    tag: Tag
    lines: range
    listed: bool = False


def parse_message(
    message: str, *, author: str = "", trailers: Mapping[str, str] | None = None, has_subject: bool = True
) -> Parsed:
    """`trailers` maps a team's own lower-case keys to types. A report or a note has no subject."""
    keys = {**{kind: kind for kind in TYPES}, **(trailers or {})}
    lines = unix_lines(message).lstrip("\ufeff").strip("\n").split("\n")
    parts = [_Message(part, keys, has_subject=has_subject) for part in split_squash(lines)]
    mentions = [mention for part in parts for mention in part.mentions(author)]
    fitting = [mention for mention in mentions if len(mention.text) <= MAX_LESSON_LENGTH]
    return Parsed(fitting, len(mentions) - len(fitting), chain.from_iterable(map(_Message.unread, parts)))


def split_squash(lines: list[str]) -> list[list[str]]:
    """The messages that a squash joined, so that each lesson keeps its own subject, explanation and source."""
    if any(_opens_a_log_entry(lines, number) for number, line in enumerate(lines) if line[:7] == "commit "):
        return _split_log(lines)
    starts: list[int] = []
    # A forge writes `Title (#12)`, then each subject as a bullet in a paragraph of its own.
    if len(lines) > 2 and lines[2].startswith("* ") and re.search(r"\(#\d+\) *$", lines[0]):
        padded, fenced = [*lines, ""], fenced_numbers(lines)
        alone = (n for n in range(2, len(lines)) if not padded[n - 1] and not padded[n + 1] and n not in fenced)
        starts = [n for n in alone if lines[n].startswith("* ") and not re.match(r"\* \W{1,3}\w+[a-z]\b", lines[n])]
    return [lines[start:end] for start, end in pairwise([0, *starts, len(lines)])]


def _opens_a_log_entry(lines: list[str], number: int) -> bool:
    return lines[number][:7] == "commit " and "".join(lines[number + 1 : number + 2]).startswith(_LOG_HEADERS)


def _split_log(lines: list[str]) -> list[list[str]]:
    """The outer message, then each one that it holds as `git log` prints them: under headers, and indented."""
    parts: list[list[str]] = [[]]
    inside = False
    for number, line in enumerate(lines):
        if _opens_a_log_entry(lines, number):
            parts[0].append("")
            parts.append([])
            inside = True
        elif inside and not parts[-1] and (not line.strip() or line.startswith(_LOG_HEADERS)):
            continue
        elif inside := inside and not line[:4].strip():
            parts[-1].append(line.removeprefix("    "))
        else:
            parts[0].append(line)
    return parts


class _Message:
    """One commit's own message."""

    def __init__(self, raw: list[str], keys: Mapping[str, str], *, has_subject: bool) -> None:
        self._raw = raw
        self._keys = keys
        self._body_start = int(has_subject)
        self._fenced = fenced_numbers(raw)
        self._lines = ["" if n in self._fenced else one_line(line) for n, line in enumerate(raw)]
        self._found: list[_Found] = []
        self._source_values: dict[int, str] = {}
        self._trailer_lines: set[int] = set()
        self._sources: dict[str, list[int]] = {key: [] for key in _SOURCE_KEYS}
        if has_subject and raw and (tag := read_tag(self._lines[0], is_subject=True)) and tag.text:
            self._found.append(_Found(tag, range(1)))
        body = range(self._body_start, len(raw))
        self._paragraphs = [list(run) for filled, run in groupby(body, lambda n: bool(self._lines[n])) if filled]
        for paragraph in self._paragraphs:
            self._read_paragraph(paragraph[0], paragraph[-1] + 1)

    def _read_paragraph(self, start: int, stop: int) -> None:
        is_merge_log = self._lines[start][0] == "*" and bool(re.fullmatch(_MERGE_LOG_HEADING, self._lines[start]))
        # A rebase's squash leaves a subject such as `checkout: [PATTERN] ...` as a paragraph of its own.
        was_subject = stop - start == 1 and bool(re.match(r"[^A-Z]|Wave \d", self._lines[start]))
        trailers: list[range] = []
        all_trailers, number = True, start
        while number < stop:
            line, end = self._lines[number], number + 1
            if tag := read_tag(line, is_subject=is_merge_log) or (was_subject and read_tag(line, is_subject=True)):
                end = end if tag.is_subject else self._end_of(number, stop, folded_only=False)
                self._found.append(_Found(tag, range(number, end), listed=is_merge_log))
            elif trailer := TRAILER.match(line):
                end = self._end_of(number, stop, folded_only=True)
                trailers.append(range(number, end))
                if trailer[2] and trailer[1].lower() in self._sources:
                    self._sources[trailer[1].lower()].append(number)
                    self._source_values[number] = trailer[2]
                    self._trailer_lines.add(number)
            elif all_trailers and not line.startswith(_NOT_PROSE) and not re.match(_FOOTER, line):
                all_trailers = False
            number = end
        if all_trailers:
            self._read_trailers(trailers)

    def _read_trailers(self, trailers: list[range]) -> None:
        for lines in trailers:
            key, value = self._trailer_at(lines.start)
            # `Reference: URL` and `Incident: INC-12` point at something; they teach nothing.
            is_pointer = len(lines) == 1 and value.isascii() and " " not in value
            if key in self._keys and not is_pointer:
                self._found.append(_Found(Tag(self._keys[key], None, value, is_trailer=True), lines))
            elif key in _SOURCE_KEYS or "-" in key:
                self._trailer_lines.update(lines)

    def _end_of(self, start: int, stop: int, *, folded_only: bool) -> int:
        """Where the text that begins on line `start` ends. A folded line is one indented deeper than that."""
        depth = self._indent(start)
        for number in range(start + 1, stop):
            line, folded = self._lines[number], self._indent(number) > depth
            key = self._trailer_at(number)[0]
            starts_a_trailer = key and (not folded or key in self._keys or key in _SOURCE_KEYS or key.endswith("-by"))
            if (folded_only and not folded) or starts_a_trailer:
                return number
            if line.startswith(_NOT_PROSE) or _ENDS_A_LESSON.match(line) or read_tag(line):
                return number
        return stop

    def _indent(self, number: int) -> int:
        return len(self._raw[number]) - len(self._raw[number].lstrip())

    def _trailer_at(self, number: int) -> tuple[str, str]:
        trailer = TRAILER.match(self._lines[number])
        return (trailer[1].lower(), trailer[2]) if trailer else ("", "")

    def mentions(self, author: str) -> Iterator[Mention]:
        if not self._found:
            return
        subject = one_line(self._lines[0].removeprefix("* "))[:1000] if self._body_start else ""
        defaults = {"spec": spec_of(subject), "role": one_line(author)}
        explanation = self._explanation()
        self._found.sort(key=lambda found: found.lines.start)
        for found in self._found:
            text, stated = read_source(self._text_of(found))
            if (key := lesson_key(text[: MAX_LESSON_LENGTH + 1])) or len(text) > MAX_LESSON_LENGTH:
                source = defaults | (stated or self._nearest_sources(found.lines.start))
                spec, role, task = [source.get(name, "")[:_MAX_SOURCE_LENGTH] for name in _SOURCE_KEYS]
                lesson = (id_of_key(found.tag.type, key), found.tag.type, text, found.tag.category)
                yield Mention(
                    *lesson, spec, role, task or None, subject=subject, explanation=explanation, listed=found.listed
                )

    def _text_of(self, found: _Found) -> str:
        text = one_line(found.tag.text)
        if not text and not found.tag.is_trailer:
            return ""  # A bare `[Reference]` is a heading over a list of links.
        for number in found.lines[1:]:
            if len(text) <= 2 * MAX_LESSON_LENGTH:
                text = join_wrapped(text, one_line(self._lines[number])).strip()
        text = one_line(text.replace("**", "", 1)) if found.tag.in_bold else text
        return re.sub("^(?:[-–—](?: |$))+", "", text) if text[:1] in "-–—" else text  # `[PATTERN] - text`

    def _nearest_sources(self, line: int) -> dict[str, str]:
        """In the lesson's paragraph, the trailer on the side where that paragraph keeps them; else the closest."""
        nearest = {}
        for key, numbers in self._sources.items():
            if not numbers:
                continue
            at = bisect_left(numbers, line)
            around = numbers[max(at - 1, 0) : at + 1]
            beside = [number for number in around if self._paragraph_of(number) == self._paragraph_of(line)]
            if len(beside) == 2:
                opens_with_source = self._paragraph_of(line) in self._source_values
                beside = beside[:1] if opens_with_source else beside[1:]
            chosen = min(beside or reversed(around), key=lambda number: abs(number - line))
            nearest[key] = self._source_values[chosen]
        return nearest

    def _paragraph_of(self, line: int) -> int:
        """The first line of the paragraph that holds this one."""
        at = bisect_left(self._paragraphs, line, key=lambda paragraph: paragraph[-1])
        return self._paragraphs[at][0] if line >= self._body_start else 0

    def _lesson_lines(self) -> set[int]:
        return {number for found in self._found for number in found.lines}

    def _explanation(self) -> str:
        taken = self._lesson_lines() | self._trailer_lines
        for found in self._found:
            above = found.lines.start - 1
            if self._lines[above].endswith((":", "：")):  # "What I learned:" would lead up to nothing.
                taken.add(above)
        kept = (
            self._raw[number].rstrip()
            for number in range(self._body_start, len(self._raw))
            if number not in taken and not _BOILERPLATE.match(self._lines[number])
        )
        text = "\n".join(kept).strip("\n")
        return shorten(re.sub(r"\n{3,}", "\n\n", text) if "\n\n\n" in text else text, MAX_EXPLANATION_LENGTH)

    def unread(self) -> list[str]:
        taken = self._lesson_lines() - {found.lines.start for found in self._found if not self._text_of(found)}
        return [line for number, line in enumerate(self._lines) if line and number not in taken and line[0] != ">"]


def spec_of(subject: str) -> str:
    """The scope in `fix(orders): ...`, or the feature in `checkout: ...`."""
    prefix = re.match(SUBJECT_PREFIX, subject)
    if prefix and (scope := (prefix["scope"] or "").strip()):
        return scope
    feature = prefix["feature"] if prefix else ""
    is_feature = feature and " " not in feature and feature.lower() not in {*CONVENTIONAL_TYPES, "knowledge"}
    return feature if is_feature else "general"
