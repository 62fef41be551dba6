"""Finds the lessons in a commit message.

Git's own trailer parser finds nothing in a squash's body or above a blank line, so this one reads it all. Where a
lesson starts and ends decides its id, which makes these rules a stored format.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping
from functools import reduce
from itertools import chain
from typing import NamedTuple

from gitkb.lessons.model import Mention, Reading, packed
from gitkb.lessons.syntax.details import Detail, read_details, with_details
from gitkb.lessons.syntax.extents import AGENT_FOOTER, FOOTER, NOT_PROSE, Extents
from gitkb.lessons.syntax.foreign import foreign_numbers
from gitkb.lessons.syntax.splitting import split_squash
from gitkb.lessons.syntax.squashes import Change, unmarked_changes, with_squash_context
from gitkb.lessons.syntax.tags import (
    CONVENTIONAL_TYPES,
    MAX_LESSON_LENGTH,
    SUBJECT_PREFIX,
    TRAILER,
    Tag,
    only_points,
    read_source,
    read_tag,
)
from gitkb.store.config import TYPES
from gitkb.text.keys import id_of_key, join_lines, join_wrapped, lesson_id, lesson_key
from gitkb.text.markdown import fenced_numbers
from gitkb.text.plain import one_line, shorten, unix_lines

MAX_EXPLANATION_LENGTH = 4000
_MAX_SUBJECT_LENGTH = 1000
MAX_SOURCE_LENGTH = 200
_SOURCE_KEYS = ("spec", "role", "task")
_BOILERPLATE = re.compile(rf"---|\(cherry picked from|[A-Z][\w-]{{1,30}}-(?:[Bb]y|Id): |{AGENT_FOOTER}")
_MAY_BE_SUBJECT = re.compile(r"[^A-Z]|Wave \d")
_MERGE_LOG_HEADING = r"\* (?:\S+|(?:[a-z -]+ )?'.{1,200}'(?: of \S+)?):(?: \(\d+ commits\))?"


class Parsed(NamedTuple):
    mentions: list[Mention]
    too_long: int  # How many lessons were skipped for their length.
    unread: Iterator[str]  # Lines that are no part of a lesson, a quotation or a code block.
    unknown_details: list[Detail]  # Trailers such as `Severity: dire`.


class _LessonSpan(NamedTuple):
    """Where in a message a lesson stands."""

    tag: Tag
    lines: range
    within: range  # The most that it could have taken.
    listed: bool = False  # In the list of subjects that `git merge --log` writes.


class _Trailer(NamedTuple):
    key: str  # In lower case.
    value: str  # As far as its first line has it.
    lines: range


def parse_message(
    message: str, *, author: str = "", trailers: Mapping[str, str] | None = None, has_subject: bool = True
) -> Parsed:
    """Finds the lessons. `trailers` maps a team's own lower-case keys to types. A report or a note has no subject."""
    types_by_key = {kind: kind for kind in TYPES}
    types_by_key.update(trailers or {})
    parts = [_Message(lines, types_by_key, has_subject=has_subject) for lines in split_squash(message)]

    if len(parts) == 1:
        changes = parts[0].changes(author)
    else:
        outer, *inner = [Change(part.subject(), list(part.mentions(author).values())) for part in parts]
        if not any(change.mentions for change in inner):  # The message may only quote those commits.
            inner = []
        changes = [outer, *inner] if outer.mentions else inner
    mentions = with_squash_context(changes, message)
    fitting = [mention for mention in mentions if len(mention.text) <= MAX_LESSON_LENGTH]
    unread = chain.from_iterable(part.unread() for part in parts)
    unknown_details = [detail for part in parts for detail in part.details if not detail.value]
    return Parsed(fitting, len(mentions) - len(fitting), unread, unknown_details)


def subject_and_explanation(message: str) -> tuple[str, str]:
    """Gives what a lesson in this message would have around it, whether or not it holds one."""
    lines = unix_lines(message).lstrip("\ufeff").strip("\n").split("\n")
    whole = _Message(lines, {kind: kind for kind in TYPES}, has_subject=True)
    return whole.subject(), whole.explanation()


class _Message:
    """One commit's own message. A paragraph is a range of line numbers."""

    def __init__(self, raw_lines: list[str], types_by_key: Mapping[str, str], *, has_subject: bool) -> None:
        self._raw_lines = raw_lines
        self._types_by_key = types_by_key
        self._body_start = 1 if has_subject else 0

        # The same lines with white space collapsed, and code blocks blanked.
        fenced = fenced_numbers(raw_lines)
        self._lines = [line and one_line(line) for line in raw_lines]
        for number in fenced:
            self._lines[number] = ""
        self._paragraphs = list(self._find_paragraphs())
        self._foreign = foreign_numbers(raw_lines, fenced)
        self._extents = Extents(raw_lines, self._lines, self._foreign, {*types_by_key, *_SOURCE_KEYS})

        self._lessons: list[_LessonSpan] = []
        self._trailer_lines: set[int] = set()
        # Where the `Spec:`, `Role:` and `Task:` trailers stand, and what the one on each line says.
        self._source_lines: dict[str, list[int]] = {key: [] for key in _SOURCE_KEYS}
        self._source_values: dict[int, str] = {}
        self._guards: dict[int, list[str]] = {}  # By the line on which their lesson starts.

        if has_subject and raw_lines:
            self._read_subject()
        for paragraph in self._paragraphs:
            self._read_paragraph(paragraph)
        incidents = [lesson.lines.start for lesson in self._lessons if lesson.tag.type == "incident"]
        self.details = list(read_details(self._lines, sorted(incidents)))

    def changes(self, author: str) -> list[Change]:
        """Groups the lessons by the commit that they may have come from, in a squash that did not mark those."""
        mentions = self.mentions(author)
        if len(mentions) < 2:
            return [Change(mention.subject, [mention]) for mention in mentions.values()]
        taken = self._lesson_lines() | self._foreign
        lines = ["" if number in taken else line for number, line in enumerate(self._lines)]
        return unmarked_changes(self.subject(), mentions, lines)

    def mentions(self, author: str) -> dict[int, Mention]:
        """Gives each by the line on which it starts."""
        mentions: dict[int, Mention] = {}
        if not self._lessons:
            return mentions
        subject = self.subject()
        explanation = self.explanation()
        default_source = {"spec": spec_of(subject), "role": one_line(author)}
        for lesson in sorted(self._lessons, key=lambda lesson: lesson.lines.start):
            text, stated_source = read_source(self._text_of(lesson.tag, lesson.lines))
            key = lesson_key(text[: MAX_LESSON_LENGTH + 1])
            if not key and len(text) <= MAX_LESSON_LENGTH:
                continue
            source = default_source | (stated_source or self._nearest_source(lesson.lines.start))
            spec, role, task = [source.get(name, "")[:MAX_SOURCE_LENGTH] for name in _SOURCE_KEYS]
            mentions[lesson.lines.start] = Mention(
                id=id_of_key(lesson.tag.type, key),
                type=lesson.tag.type,
                text=text,
                category=lesson.tag.category,
                spec=spec,
                role=role,
                task=task or None,
                subject=subject,
                explanation=explanation,
                listed=lesson.listed,
                guard_lines="\n".join(self._guards.get(lesson.lines.start, [])),
                readings=self._readings(lesson, text),
            )
        return with_details(mentions, self.details)

    def unread(self) -> Iterator[str]:
        """Yields the lines that are no part of a lesson or a quotation. A tag with no text is one of them."""
        empty_tags = {lesson.lines.start for lesson in self._lessons if not self._text_of(lesson.tag, lesson.lines)}
        read = (self._lesson_lines() - empty_tags) | self._foreign
        for number, line in enumerate(self._lines):
            if line and number not in read and not line.startswith(">"):
                yield line

    def _find_paragraphs(self) -> Iterator[range]:
        start = self._body_start
        for number, line in enumerate([*self._lines[start:], ""], start):
            if not line:
                if number > start:
                    yield range(start, number)
                start = number + 1

    def _read_subject(self) -> None:
        tag = read_tag(self._lines[0], is_subject=True)
        if tag and tag.text:
            self._lessons.append(_LessonSpan(tag, range(1), range(1)))

    def _read_paragraph(self, paragraph: range) -> None:
        first_line = self._lines[paragraph.start]
        is_merge_log = first_line.startswith("*") and bool(re.fullmatch(_MERGE_LOG_HEADING, first_line))
        # A rebase's squash leaves a subject such as `checkout: [PATTERN] ...` as a paragraph of its own.
        may_be_subject = len(paragraph) == 1 and bool(_MAY_BE_SUBJECT.match(first_line))

        trailers: list[_Trailer] = []
        other_lines = []
        number = paragraph.start
        while number < paragraph.stop:
            if number in self._foreign:
                number += 1
                continue
            line = self._lines[number]
            tag = read_tag(line, is_subject=is_merge_log)
            if not tag and may_be_subject:
                tag = read_tag(line, is_subject=True)

            span = range(number, number + 1)
            trailer = None if tag else TRAILER.match(line)
            if tag:
                within = span if tag.is_subject else range(number, paragraph.stop)
                span = self._extents.today(within)
                self._lessons.append(_LessonSpan(tag, span, within, listed=is_merge_log))
            elif trailer:
                span = self._extents.today(range(number, paragraph.stop), folded_only=True)
                trailers.append(_Trailer(trailer[1].lower(), trailer[2], span))
            elif not line.startswith(NOT_PROSE):
                other_lines.append(line)
            number = span.stop

        if trailers:
            self._read_trailers(trailers, paragraph, other_lines)

    def _read_trailers(self, trailers: list[_Trailer], paragraph: range, other_lines: list[str]) -> None:
        has_prose = any(not re.match(FOOTER, line) for line in other_lines)
        for trailer in trailers:
            if trailer.value and trailer.key in _SOURCE_KEYS:
                self._note_source(trailer)
            if not has_prose:
                self._read_trailer(trailer)
            if trailer.value and trailer.key == "guard":
                self._read_guard(trailer.lines, paragraph.start if has_prose else 0)

    def _read_guard(self, span: range, earliest: int) -> None:
        """Gives a `Guard:` to the nearest lesson above it, if that starts no higher than line `earliest`."""
        above = [lesson.lines.start for lesson in self._lessons if earliest <= lesson.lines.start < span.start]
        if above:
            # The raw lines, since a run of spaces may matter to a pattern.
            written = reduce(join_lines, (self._raw_lines[number].strip() for number in span))
            self._guards.setdefault(max(above), []).append(re.split("[:：]", written, maxsplit=1)[-1].strip())
            self._trailer_lines.update(span)

    def _note_source(self, trailer: _Trailer) -> None:
        number = trailer.lines.start
        self._source_lines[trailer.key].append(number)
        self._source_values[number] = trailer.value
        self._trailer_lines.add(number)

    def _read_trailer(self, trailer: _Trailer) -> None:
        key, value, span = trailer
        # `Reference: URL` and `Incident: INC-12` point at something; they teach nothing.
        if key in self._types_by_key and not only_points(" ".join([value, *self._lines[span.start + 1 : span.stop]])):
            tag = Tag(self._types_by_key[key], None, value, is_trailer=True)
            self._lessons.append(_LessonSpan(tag, span, span))
        elif key in _SOURCE_KEYS or "-" in key:
            self._trailer_lines.update(span)

    def subject(self) -> str:
        if self._body_start == 0 or not self._lines:
            return ""
        return one_line(self._lines[0].removeprefix("* "))[:_MAX_SUBJECT_LENGTH]

    def _readings(self, lesson: _LessonSpan, text: str) -> str:
        """Gives today's text, then the first release's, then what it may have been before a forge wrapped it."""
        if len(lesson.within) == 1 or self._extents.is_sign_off(lesson.within[1]):
            return ""
        tag = lesson.tag
        others = [self._text_of(tag, self._extents.at_first_release(lesson.within), join_wrapped)]
        for lines in self._extents.before_rewrapping(lesson.within, lesson.lines.stop):
            others.append(self._text_of(tag, lines))
        texts = dict.fromkeys([text, *(read_source(other)[0] for other in others)])
        if len(texts) == 1:
            return ""
        return packed(Reading(lesson_id(tag.type, each), each) for each in texts if len(each) <= MAX_LESSON_LENGTH)

    def _text_of(self, tag: Tag, lines: range, join: Callable[[str, str], str] = join_lines) -> str:
        text = one_line(tag.text)
        if not text and not tag.is_trailer:
            return ""  # A bare `[Reference]` is a heading over a list of links.
        for number in lines[1:]:
            if len(text) > 2 * MAX_LESSON_LENGTH:
                break
            text = join(text, one_line(self._lines[number])).strip()
        if tag.in_bold:
            text = one_line(text.replace("**", "", 1))
        if text.startswith(("-", "–", "—")):  # As in `[PATTERN] - text`.
            text = re.sub("^(?:[-–—](?: |$))+", "", text)
        return text

    def _nearest_source(self, line: int) -> dict[str, str]:
        source = {}
        for key, numbers in self._source_lines.items():
            if numbers:
                source[key] = self._source_values[self._nearest_trailer(line, numbers)]
        return source

    def _nearest_trailer(self, line: int, trailers: list[int]) -> int:
        """Prefers one in the lesson's own paragraph, on the side where that paragraph keeps them."""
        position = bisect_left(trailers, line)
        neighbours = trailers[max(position - 1, 0) : position + 1]
        paragraph_start = self._paragraph_start(line)
        in_paragraph = [number for number in neighbours if self._paragraph_start(number) == paragraph_start]
        if len(in_paragraph) == 2:
            above, below = in_paragraph
            opens_with_source = paragraph_start in self._source_values
            return above if opens_with_source else below
        if in_paragraph:
            return in_paragraph[0]
        return min(reversed(neighbours), key=lambda number: abs(number - line))  # On a tie, the one below.

    def _paragraph_start(self, line: int) -> int:
        if line < self._body_start:
            return 0
        position = bisect_left(self._paragraphs, line, key=lambda paragraph: paragraph[-1])
        return self._paragraphs[position].start

    def _lesson_lines(self) -> set[int]:
        return set(chain.from_iterable(lesson.lines for lesson in self._lessons))

    def explanation(self) -> str:
        """Gives the body without its lessons, trailers and boilerplate."""
        left_out = self._lesson_lines() | self._trailer_lines | self._foreign
        left_out -= {detail.line for detail in self.details}  # One that says something unknown is not lost.
        left_out |= {detail.line for detail in self.details if detail.value}
        for lesson in self._lessons:
            above = lesson.lines.start - 1
            if self._lines[above].endswith((":", "：")):  # "What I learned:" would lead up to nothing.
                left_out.add(above)

        kept = []
        for number in range(self._body_start, len(self._lines)):
            if number not in left_out and not _BOILERPLATE.match(self._lines[number]):
                kept.append(self._raw_lines[number].rstrip())
        text = "\n".join(kept).strip("\n")
        if "\n\n\n" in text:
            text = re.sub(r"\n{3,}", "\n\n", text)
        return shorten(text, MAX_EXPLANATION_LENGTH)


def spec_of(subject: str) -> str:
    """Gives the scope in `fix(orders): ...`, or the feature in `checkout: ...`."""
    prefix = re.match(SUBJECT_PREFIX, subject)
    if not prefix:
        return "general"
    scope = (prefix["scope"] or "").strip()
    if scope:
        return scope
    feature = prefix["feature"]
    if " " in feature or feature.lower() in {*CONVENTIONAL_TYPES, "knowledge"}:
        return "general"
    return feature
