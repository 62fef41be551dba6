"""The format of `buffer.md`. gitkb rewrites its own lines, and keeps every other until it is settled."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from gitkb.lessons.model import Mention
from gitkb.lessons.tags import BULLET, MAX_LESSON_LENGTH, buffer_line, read_tag
from gitkb.text.keys import lesson_id
from gitkb.text.markdown import fenced_blocks
from gitkb.text.plain import one_line, shorten

MAX_BUFFER_BYTES = 64 << 20
_MAX_NEAR_MISSES = 10

_TITLE, _LESSONS, _CANDIDATES = "# Handover Buffer", "## Knowledge Buffer", "## Skill Candidates"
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
    fenced = {number for block in fenced_blocks(lines) for number in block}
    closings = {number for number, line in enumerate(lines) if line.strip().lower().startswith(_CLOSING.lower())}
    ours = {word.lower() for number in closings for word in lines[number].split()}
    headings = {heading.lower(): heading for heading in (_TITLE, _LESSONS, _CANDIDATES)}
    entries: list[OwnEntry] = []
    section = _TITLE
    for number, line in enumerate(lines):
        plain = " ".join(line.split()).lower()
        if number in fenced:
            entries.append(OwnEntry(section, [line]))
        elif plain in headings:
            section = headings[plain]
        elif number in closings or (section == _TITLE and plain.startswith(_UPDATED.lower())):
            continue
        elif (listed := _as_listed(line.strip())) in ours:
            ours.remove(listed)
        elif mention := read_lines([line]):
            if mention.id in ours:
                ours.remove(mention.id)
            else:
                entries.append(OwnEntry(section if section == _OTHER else _LESSONS, [line], mention))
        elif entries and (longer := _continued(entries[-1], lines[number - 1], line)):
            entries[-1] = longer
        else:
            section = _OTHER if plain.startswith(("# ", "## ")) else section
            entries.append(OwnEntry(section, [line]))
    return entries


def _as_listed(line: str) -> str:
    """What the closing comment would call this line if gitkb wrote it. Far quicker than parsing it."""
    if line.startswith("- **"):
        return "skill:" + line[4:].partition("**: Detected in ")[0]
    tag, _, text = line.partition("] ")
    may_be_ours = tag.startswith("- [") and len(text) < 2 * MAX_LESSON_LENGTH and not _is_garbled(line)
    return lesson_id(tag[3:].lower(), text) if may_be_ours else ""


def read_lines(lines: Sequence[str]) -> Mention | None:
    """The lesson that these lines hold, if they start with a tag. Garbled text must not reach a page."""
    if not read_tag(one_line(lines[0])) or any(map(_is_garbled, lines)):
        return None
    from gitkb.lessons.message import parse_message

    return next(iter(parse_message("\n".join(lines), has_subject=False).mentions), None)


def _is_garbled(line: str) -> bool:
    return not line.isascii() and bool(re.search("[\udc80-\udcff]", line))


def unread_lessons(entries: Iterable[OwnEntry]) -> Iterator[str]:
    """Why a line that may be meant as a lesson is not pending, a sentence for each."""
    lines = [line for entry in entries if not entry.mention for line in entry.lines]
    if not any(map(str.strip, lines)):
        return
    from gitkb.lessons.message import parse_message
    from gitkb.lessons.near_misses import near_misses
    from gitkb.text.secrets import redact

    if any(map(_is_garbled, lines)):
        yield "some lines are not UTF-8, so they are not read; save the file as UTF-8"
    parsed = parse_message("\n".join(lines), has_subject=False)
    if parsed.too_long:
        yield f"skipped a lesson that is over the limit of {MAX_LESSON_LENGTH:,} characters"
    for line, hint in islice(near_misses(parsed.unread), _MAX_NEAR_MISSES):
        yield f"not a lesson: {shorten(redact(line), 70)}; {hint}"


def _continued(entry: OwnEntry, above: str, line: str) -> OwnEntry | None:
    """An indented line that goes on with somebody's lesson."""
    if not entry.mention or entry.lines[-1] != above or line[:1] not in " \t" or re.match(BULLET, line.strip()):
        return None
    mention = None if "(source:" in above.lower() else read_lines([*entry.lines, line])
    return (
        OwnEntry(entry.section, [*entry.lines, line], mention) if mention and mention.id != entry.mention.id else None
    )


def render_buffer(
    from_git: Sequence[Mention], candidates: dict[str, str], own: Collection[OwnEntry], updated: str
) -> str:
    """`candidates` holds each one's line, by name."""

    def own_lines(section: str) -> list[str]:
        return _trimmed(line for entry in own if entry.section == section for line in entry.lines)

    other = own_lines(_OTHER)
    lines = [
        *(_TITLE, f"{_UPDATED} {updated}", *own_lines(_TITLE), ""),
        *(_LESSONS, *map(buffer_line, from_git), *own_lines(_LESSONS), ""),
        *(_CANDIDATES, *candidates.values(), *own_lines(_CANDIDATES), ""),
        *([*other, ""] if other else []),
        " ".join([_CLOSING, *(mention.id for mention in from_git), *(f"skill:{name}" for name in candidates), "-->"]),
    ]
    return "\n".join(lines) + "\n"


def differs(old: str, new: str) -> bool:
    """Whether more than the time of the update has changed."""
    return old.split("\n", 2)[::2] != new.split("\n", 2)[::2]


def _trimmed(lines: Iterable[str]) -> list[str]:
    kept = list(lines)
    filled = [number for number, line in enumerate(kept) if line.strip()]
    return kept[filled[0] : filled[-1] + 1] if filled else []
