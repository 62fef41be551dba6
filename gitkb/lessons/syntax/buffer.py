"""The format of `buffer.md`. gitkb rewrites its own lines, and keeps every other until it is settled."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from gitkb.lessons.model import Mention
from gitkb.lessons.syntax.tags import BULLET, MAX_LESSON_LENGTH, buffer_line, read_tag
from gitkb.text.keys import lesson_id, lesson_key, split_source
from gitkb.text.markdown import fenced_blocks
from gitkb.text.plain import one_line, shorten

MAX_BUFFER_BYTES = 64 << 20
_MAX_NEAR_MISSES = 10
_MAX_WRAPPED_LINES = 100

_TITLE = "# Handover Buffer"
_LESSONS = "## Knowledge Buffer"
_CANDIDATES = "## Skill Candidates"
_HEADINGS = {heading.lower(): heading for heading in (_TITLE, _LESSONS, _CANDIDATES)}
_OTHER_SECTIONS = "other"  # Everything under a heading of somebody's own.
_UPDATED = "**Updated**:"
# The closing comment lists what gitkb wrote: each lesson's id, and `skill:NAME` for each candidate.
_CLOSING = "<!-- From git:"


class OwnEntry(NamedTuple):
    """Something that a person or an agent wrote in the buffer: a lesson if it reads as one."""

    section: str
    lines: list[str]
    mention: Mention | None = None


@lru_cache(maxsize=1)  # A refresh reads the same text for its lessons, and again to rewrite it.
def own_entries(text: str) -> list[OwnEntry]:
    """Finds everything in the buffer that gitkb did not write."""
    return _Reader(text).read()


class _Reader:
    """Walks down the buffer, skipping gitkb's lines and collecting the others."""

    def __init__(self, text: str) -> None:
        # `echo >>` adds to the closing comment's line when an editor saved the file with no final newline.
        text = re.sub(rf"(?m)^({_CLOSING}[^>\n]*+>)(?=.)", r"\1\n", text)
        self._lines = text.split("\n")
        self._section = _TITLE
        self._entries: list[OwnEntry] = []

        self._verbatim = _commented_numbers(self._lines)
        for block in fenced_blocks(self._lines):
            self._verbatim.update(block)

        self._closings: set[int] = set()
        self._generated_keys: set[str] = set()
        for number, line in enumerate(self._lines):
            if line.strip().lower().startswith(_CLOSING.lower()):
                self._closings.add(number)
                self._generated_keys.update(line.lower().split())

    def read(self) -> list[OwnEntry]:
        number = 0
        while number < len(self._lines):
            number += self._read_from(number)
        return self._entries

    def _read_from(self, number: int) -> int:
        """Reads what starts on this line, and says how many lines that took."""
        line = self._lines[number]
        if number in self._verbatim:
            self._entries.append(OwnEntry(self._section, [line]))
            return 1
        if self._tick_off(_generated_key(line.strip())):
            return 1

        normalised = _normalised(line)
        if normalised in _HEADINGS:
            self._section = _HEADINGS[normalised]
            return 1
        is_timestamp = self._section == _TITLE and normalised.startswith(_UPDATED.lower())
        if is_timestamp or number in self._closings:
            return 1

        mention = read_lesson([line])
        if mention:
            return self._read_lesson(number, mention)
        self._read_note(number)
        return 1

    def _read_lesson(self, number: int, mention: Mention) -> int:
        lines = _lines_of_lesson(self._lines, number)
        if len(lines) > 1:
            mention = read_lesson(lines) or mention
        if not self._tick_off(mention.id):  # A formatter may have wrapped one of gitkb's lines.
            section = _OTHER_SECTIONS if self._section == _OTHER_SECTIONS else _LESSONS
            self._entries.append(OwnEntry(section, lines, mention))
        return len(lines)

    def _read_note(self, number: int) -> None:
        line = self._lines[number]
        if self._hangs_under_last_entry(number):  # A note stays under the lesson that it is about.
            self._entries.append(OwnEntry(self._entries[-1].section, [line]))
            return
        if _normalised(line).startswith(("# ", "## ")):
            self._section = _OTHER_SECTIONS
        self._entries.append(OwnEntry(self._section, [line]))

    def _hangs_under_last_entry(self, number: int) -> bool:
        line = self._lines[number]
        if not self._entries or not line.strip() or not line.startswith((" ", "\t")):
            return False
        above = self._lines[number - 1]
        return above != "" and above == self._entries[-1].lines[-1]

    def _tick_off(self, key: str) -> bool:
        """Tells whether gitkb wrote the line with this key. It wrote only one, so a second is somebody's own."""
        if key not in self._generated_keys:
            return False
        self._generated_keys.remove(key)
        return True


def _normalised(line: str) -> str:
    return " ".join(line.split()).lower()


def _commented_numbers(lines: Sequence[str]) -> set[int]:
    """Finds the lines of somebody's own HTML comments. One that runs into gitkb's layout hides nothing."""
    numbers: set[int] = set()
    start = None
    for number, line in enumerate(lines):
        if start is None:
            if not line.lstrip().startswith("<!--"):
                continue
            start = number
        normalised = _normalised(line)
        if normalised in _HEADINGS or normalised.startswith(_CLOSING.lower()):
            start = None
        elif "-->" in line:
            numbers.update(range(start, number + 1))
            start = None
    return numbers


def _generated_key(line: str) -> str:
    """Says what the closing comment would call this line if gitkb wrote it. That is far quicker than parsing it."""
    if line.startswith("- **"):
        name = line.removeprefix("- **").partition("**: Detected in ")[0]
        return f"skill:{name}"
    tag, _, text = line.partition("] ")
    if not tag.startswith("- [") or not text.endswith(")"):
        return ""
    if len(text) >= 2 * MAX_LESSON_LENGTH or _is_garbled(line):
        return ""
    return lesson_id(tag.removeprefix("- [").lower(), text)


def read_lesson(lines: Sequence[str]) -> Mention | None:
    """Reads the lesson that these lines hold, if they start with a tag. Garbled text must not reach a page."""
    if not read_tag(one_line(lines[0])) or any(map(_is_garbled, lines)):
        return None
    from gitkb.lessons.syntax.message import parse_message

    mentions = parse_message("\n".join(lines), has_subject=False).mentions
    return mentions[0] if mentions else None


def _is_garbled(line: str) -> bool:
    """Tells whether the line holds bytes that were not UTF-8."""
    return not line.isascii() and bool(re.search("[\udc80-\udcff]", line))


def unread_lesson_warnings(entries: Iterable[OwnEntry]) -> Iterator[str]:
    """Says why each line that may be meant as a lesson is not pending."""
    lines = []
    for entry in entries:
        if not entry.mention:
            lines += entry.lines
    if not any(map(str.strip, lines)):
        return
    from gitkb.lessons.syntax.message import parse_message
    from gitkb.lessons.syntax.near_misses import near_misses
    from gitkb.text.secrets import redact

    if any(map(_is_garbled, lines)):
        yield "some lines are not UTF-8, so they are not read; save the file as UTF-8"
    commented = _commented_numbers(lines)
    visible = [line for number, line in enumerate(lines) if number not in commented]
    parsed = parse_message("\n".join(visible), has_subject=False)
    if parsed.too_long:
        yield f"skipped a lesson that is over the limit of {MAX_LESSON_LENGTH:,} characters"
    for line, hint in islice(near_misses(parsed.unread), _MAX_NEAR_MISSES):
        yield f"not a lesson: {shorten(redact(line), 70)}; {hint}"


def _lines_of_lesson(lines: Sequence[str], start: int) -> list[str]:
    within_reach = lines[start : start + _MAX_WRAPPED_LINES]
    return _lines_up_to_source(within_reach) or _lines_by_indentation(within_reach)


def _lines_up_to_source(lines: Sequence[str]) -> list[str] | None:
    """Gives the lines of a lesson that ends in a source suffix, however they are indented."""
    taken: list[str] = []
    for line in lines:
        text = one_line(line)
        if taken and not _could_be_wrapped_text(text):
            return None
        taken.append(line)
        if text.endswith((")", "）")) and _ends_in_source(taken):
            return taken if len(taken) == 1 or _is_one_lesson(taken) else None
    return None


def _ends_in_source(lines: Sequence[str]) -> bool:
    _, source = split_source(one_line(" ".join(lines)))
    return source is not None


def _is_one_lesson(lines: Sequence[str]) -> bool:
    from gitkb.lessons.syntax.message import parse_message

    unread = parse_message("\n".join(lines), has_subject=False).unread
    return not any(unread) and read_lesson(lines) is not None


def _lines_by_indentation(lines: Sequence[str]) -> list[str]:
    """Gives a lesson's tag line, and the indented ones that add to it."""
    count = 1
    while count < len(lines) and _may_continue(lines[count - 1], lines[count]):
        count += 1

    def adds_nothing(number: int) -> bool:
        without = read_lesson(lines[:number])
        with_it = read_lesson(lines[: number + 1])
        return not without or not with_it or without.id == with_it.id

    # The parser may end the lesson sooner, as at a trailer. Bisecting finds that line in few parses.
    if count > 1 and adds_nothing(count - 1):
        count = bisect_left(range(count), True, lo=1, key=adds_nothing)
    return list(lines[:count])


def _may_continue(above: str, line: str) -> bool:
    if not line.startswith((" ", "\t")):
        return False
    if "(source:" in above.lower() or _CLOSING.lower() in line.lower():
        return False
    text = one_line(line)
    return _could_be_wrapped_text(text) and bool(lesson_key(text))


def _could_be_wrapped_text(text: str) -> bool:
    if not text or len(text) > MAX_LESSON_LENGTH:
        return False
    return not re.match(BULLET, text) and not read_tag(text)


def render_buffer(
    from_git: Sequence[Mention], candidates: dict[str, str], own: Collection[OwnEntry], updated: str
) -> str:
    """Writes the whole buffer. `candidates` holds each one's line, by name."""
    # Candidates' lines look like somebody's own once the closing comment is deleted.
    candidate_lines = set(candidates.values())
    own = [entry for entry in own if entry.lines[0] not in candidate_lines]

    lines = [_TITLE, f"{_UPDATED} {updated}", *_own_lines(own, _TITLE), ""]
    lines += [_LESSONS, *map(buffer_line, from_git), *_own_lines(own, _LESSONS), ""]
    lines += [_CANDIDATES, *candidates.values(), *_own_lines(own, _CANDIDATES), ""]
    other_sections = _own_lines(own, _OTHER_SECTIONS)
    if other_sections:
        lines += [*other_sections, ""]

    generated_keys = [mention.id for mention in from_git]
    generated_keys += [f"skill:{name}" for name in candidates]
    lines.append(" ".join([_CLOSING, *generated_keys, "-->"]))
    return "\n".join(lines) + "\n"


def _own_lines(own: Iterable[OwnEntry], section: str) -> list[str]:
    entries = [entry for entry in own if entry.section == section]
    lines = []
    for position, entry in enumerate(entries):
        lines += entry.lines
        if entry.mention and _would_absorb(entry, entries[position + 1 : position + _MAX_WRAPPED_LINES]):
            lines.append("")
    return _without_outer_blanks(lines)


def _would_absorb(lesson: OwnEntry, below: Iterable[OwnEntry]) -> bool:
    """Tells whether a note that has come to stand under the lesson would be read as part of it."""
    note_lines = []
    for entry in below:
        if entry.mention:
            break
        note_lines += entry.lines
    if not note_lines:
        return False
    return _lines_of_lesson([*lesson.lines, *note_lines], 0) != lesson.lines


def _without_outer_blanks(lines: list[str]) -> list[str]:
    filled = [number for number, line in enumerate(lines) if line.strip()]
    if not filled:
        return []
    return lines[filled[0] : filled[-1] + 1]


def differs_beyond_timestamp(old: str, new: str) -> bool:
    return _without_timestamp(old) != _without_timestamp(new)


def _without_timestamp(text: str) -> list[str]:
    parts = text.split("\n", 2)
    del parts[1:2]  # The timestamp is the second line.
    return parts
