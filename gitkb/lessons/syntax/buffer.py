"""The format of `buffer.md`. gitkb rewrites its own lines, and keeps every other until it is settled."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice, takewhile
from typing import NamedTuple

from gitkb.lessons.model import Mention
from gitkb.lessons.syntax.tags import BULLET, MAX_LESSON_LENGTH, buffer_line, read_tag
from gitkb.text.keys import lesson_id, lesson_key, split_source
from gitkb.text.markdown import fenced_blocks
from gitkb.text.plain import one_line, shorten

MAX_BUFFER_BYTES = 64 << 20
_MAX_NEAR_MISSES = 10
_MAX_WRAPPED_LINES = 100

_TITLE, _LESSONS, _CANDIDATES = "# Handover Buffer", "## Knowledge Buffer", "## Skill Candidates"
_HEADINGS = {heading.lower(): heading for heading in (_TITLE, _LESSONS, _CANDIDATES)}
_OTHER = "other"
_UPDATED = "**Updated**:"
_CLOSING = "<!-- From git:"


class OwnEntry(NamedTuple):
    """Something that a person or an agent wrote in the buffer: a lesson if it reads as one."""

    section: str
    lines: list[str]
    mention: Mention | None = None


@lru_cache(maxsize=1)  # A refresh reads the same text for its lessons, and again to rewrite it.
def own_entries(text: str) -> list[OwnEntry]:
    """Everything in the buffer that gitkb did not write."""
    # `echo >>` adds to the closing comment's line when an editor saved the file with no final newline.
    lines = re.sub(rf"(?m)^({_CLOSING}[^>\n]*>)(?=.)", r"\1\n", text).split("\n")
    hidden = {number for block in (*fenced_blocks(lines), *_comments(lines)) for number in block}
    closings = {number for number, line in enumerate(lines) if line.strip().lower().startswith(_CLOSING.lower())}
    ours = {word.lower() for number in closings for word in lines[number].split()}
    entries: list[OwnEntry] = []
    section, end = _TITLE, 0
    for number, line in enumerate(lines):
        plain = _plain(line)
        if number < end:
            continue
        if number in hidden:
            entries.append(OwnEntry(section, [line]))
        elif plain in _HEADINGS:
            section = _HEADINGS[plain]
        elif number in closings or (section == _TITLE and plain.startswith(_UPDATED.lower())):
            continue
        elif (listed := _as_listed(line.strip())) in ours:
            ours.remove(listed)
        elif mention := read_lines([line]):
            wrapped = _lines_of_lesson(lines, number)
            end = number + len(wrapped)
            mention = (read_lines(wrapped) if len(wrapped) > 1 else None) or mention
            if mention.id in ours:
                ours.remove(mention.id)
            else:
                entries.append(OwnEntry(section if section == _OTHER else _LESSONS, wrapped, mention))
        elif _is_indented(line) and entries and entries[-1].lines[-1] == lines[number - 1] != "":
            entries.append(OwnEntry(entries[-1].section, [line]))  # A note stays under the lesson that it is about.
        else:
            section = _OTHER if plain.startswith(("# ", "## ")) else section
            entries.append(OwnEntry(section, [line]))
    return entries


def _plain(line: str) -> str:
    return " ".join(line.split()).lower()


def _is_indented(line: str) -> bool:
    return line[:1] in " \t" and bool(line.strip())


def _comments(lines: Sequence[str]) -> Iterator[range]:
    """The line numbers of each HTML comment of somebody's own. One that runs into gitkb's layout hides nothing."""
    start = None
    for number, line in enumerate(lines):
        if start is None and not line.lstrip().startswith("<!--"):
            continue
        if (plain := _plain(line)) in _HEADINGS or plain.startswith(_CLOSING.lower()):
            start = None
            continue
        start = number if start is None else start
        if "-->" in line:
            yield range(start, number + 1)
            start = None


def _as_listed(line: str) -> str:
    """What the closing comment would call this line if gitkb wrote it. Far quicker than parsing it."""
    if line.startswith("- **"):
        return "skill:" + line[4:].partition("**: Detected in ")[0]
    tag, _, text = line.partition("] ")
    is_whole = tag.startswith("- [") and text.endswith(")")
    may_be_ours = is_whole and len(text) < 2 * MAX_LESSON_LENGTH and not _is_garbled(line)
    return lesson_id(tag[3:].lower(), text) if may_be_ours else ""


def read_lines(lines: Sequence[str]) -> Mention | None:
    """The lesson that these lines hold, if they start with a tag. Garbled text must not reach a page."""
    if not read_tag(one_line(lines[0])) or any(map(_is_garbled, lines)):
        return None
    from gitkb.lessons.syntax.message import parse_message

    return next(iter(parse_message("\n".join(lines), has_subject=False).mentions), None)


def _is_garbled(line: str) -> bool:
    return not line.isascii() and bool(re.search("[\udc80-\udcff]", line))


def unread_lessons(entries: Iterable[OwnEntry]) -> Iterator[str]:
    """Why a line that may be meant as a lesson is not pending, a sentence for each."""
    lines = [line for entry in entries if not entry.mention for line in entry.lines]
    if not any(map(str.strip, lines)):
        return
    from gitkb.lessons.syntax.message import parse_message
    from gitkb.lessons.syntax.near_misses import near_misses
    from gitkb.text.secrets import redact

    if any(map(_is_garbled, lines)):
        yield "some lines are not UTF-8, so they are not read; save the file as UTF-8"
    commented = {number for block in _comments(lines) for number in block}
    parsed = parse_message("\n".join(line for n, line in enumerate(lines) if n not in commented), has_subject=False)
    if parsed.too_long:
        yield f"skipped a lesson that is over the limit of {MAX_LESSON_LENGTH:,} characters"
    for line, hint in islice(near_misses(parsed.unread), _MAX_NEAR_MISSES):
        yield f"not a lesson: {shorten(redact(line), 70)}; {hint}"


def _lines_of_lesson(lines: Sequence[str], start: int) -> list[str]:
    return _up_to_its_source(lines, start) or _wrapped_lesson(lines, start)


def _up_to_its_source(lines: Sequence[str], start: int) -> list[str] | None:
    """The lines of a lesson that ends in a source suffix, however they are indented."""
    from gitkb.lessons.syntax.message import parse_message

    wrapped: list[str] = []
    for line in lines[start : start + _MAX_WRAPPED_LINES]:
        text = one_line(line)
        if wrapped and (not text or len(text) > MAX_LESSON_LENGTH or re.match(BULLET, text) or read_tag(text)):
            break
        wrapped.append(line)
        if text.endswith((")", "）")) and split_source(one_line(" ".join(wrapped)))[1] is not None:
            if len(wrapped) == 1:
                return wrapped
            unread = any(parse_message("\n".join(wrapped), has_subject=False).unread)
            return wrapped if not unread and read_lines(wrapped) else None
    return None


def _wrapped_lesson(lines: Sequence[str], start: int) -> list[str]:
    """The lines of somebody's lesson: its tag line, and the indented ones that add to it."""
    end = start + 1
    while end < min(len(lines), start + _MAX_WRAPPED_LINES) and _may_continue(lines[end - 1], lines[end]):
        end += 1

    def adds_nothing(number: int) -> bool:
        shorter, longer = read_lines(lines[start:number]), read_lines(lines[start : number + 1])
        return not shorter or not longer or shorter.id == longer.id

    if end > start + 1 and adds_nothing(end - 1):
        end = bisect_left(range(end), True, start + 1, key=adds_nothing)
    return list(lines[start:end])


def _may_continue(above: str, line: str) -> bool:
    if not line.startswith((" ", "\t")) or "(source:" in above.lower() or _CLOSING.lower() in line.lower():
        return False
    text = one_line(line)
    return (
        len(text) <= MAX_LESSON_LENGTH and bool(lesson_key(text)) and not re.match(BULLET, text) and not read_tag(text)
    )


def render_buffer(
    from_git: Sequence[Mention], candidates: dict[str, str], own: Collection[OwnEntry], updated: str
) -> str:
    """`candidates` holds each one's line, by name."""

    listed = set(candidates.values())  # They look like somebody's own once the closing comment is deleted.

    def own_lines(section: str) -> list[str]:
        return _trimmed(_kept_apart([each for each in own if each.section == section and each.lines[0] not in listed]))

    other = own_lines(_OTHER)
    lines = [
        *(_TITLE, f"{_UPDATED} {updated}", *own_lines(_TITLE), ""),
        *(_LESSONS, *map(buffer_line, from_git), *own_lines(_LESSONS), ""),
        *(_CANDIDATES, *candidates.values(), *own_lines(_CANDIDATES), ""),
        *([*other, ""] if other else []),
        " ".join([_CLOSING, *(mention.id for mention in from_git), *(f"skill:{name}" for name in candidates), "-->"]),
    ]
    return "\n".join(lines) + "\n"


def _kept_apart(entries: Sequence[OwnEntry]) -> Iterator[str]:
    """Their lines. A note that has come to stand under a lesson gets a blank line, or it would become part of it."""
    for place, entry in enumerate(entries):
        yield from entry.lines
        if entry.mention:
            below = takewhile(lambda each: not each.mention, entries[place + 1 : place + _MAX_WRAPPED_LINES])
            notes = [line for note in below for line in note.lines]
            if notes and _lines_of_lesson([*entry.lines, *notes], 0) != entry.lines:
                yield ""


def differs(old: str, new: str) -> bool:
    """Whether more than the time of the update has changed."""
    return old.split("\n", 2)[::2] != new.split("\n", 2)[::2]


def _trimmed(lines: Iterable[str]) -> list[str]:
    kept = list(lines)
    filled = [number for number, line in enumerate(kept) if line.strip()]
    return kept[filled[0] : filled[-1] + 1] if filled else []
