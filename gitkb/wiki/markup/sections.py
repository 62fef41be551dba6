"""Edits to one section of a page, which leave every other line as it was."""

from collections.abc import Sequence
from itertools import pairwise

from gitkb.text.markdown import unfenced_lines
from gitkb.wiki.markup.language import HEADINGS, PHRASES, section_key

_PLACEHOLDERS = {phrase.rstrip(".").lower() for phrase in PHRASES["no-contradictions"]}


def spans(body: str) -> dict[str, range]:
    """Gives the line numbers of each section, its heading first."""
    starts = [(number, section_key(line)) for number, line in unfenced_lines(body) if line.startswith("## ")]
    found: dict[str, range] = {}
    for (start, key), (end, _) in pairwise([*starts, (body.count("\n") + 1, "")]):
        found.setdefault(key, range(start, end))
    return found


def content(body: str, key: str) -> list[str]:
    span = spans(body).get(key, range(0))
    text = "\n".join(body.split("\n")[span.start + 1 : span.stop]).strip("\n")
    return text.split("\n") if text.strip() else []


def replaced(body: str, key: str, heading: str, lines: Sequence[str], order: Sequence[str] = ()) -> str:
    """Gives the body with these lines as the section. A missing section is added where `order` puts it."""
    old, known = body.split("\n"), spans(body)
    span = known.get(key)
    if span:
        before, title, after = old[: span.start], old[span.start], old[span.stop :]
    else:
        later = order[order.index(key) + 1 :] if key in order else ()
        start = min((known[each].start for each in later if each in known), default=len(old))
        before, title, after = old[:start], f"## {heading}", old[start:]
    blocks = ["\n".join(before).rstrip("\n"), title, "\n".join(lines), "\n".join(after).rstrip("\n")]
    return "\n\n".join(filter(None, blocks)) + "\n"


def appended(old: Sequence[str], new: Sequence[str], *, apart: bool = False) -> list[str]:
    """List items and table rows go on without a gap, unless they must stay `apart`."""
    old = [line for line in old if line.strip(" .。").lower() not in _PLACEHOLDERS]
    if len(old) > 2 and old[-2:] == ["", "---"]:  # a rule that closes the section stays last
        return [*appended(old[:-2], new, apart=apart), *old[-2:]]
    goes_on = not apart and old and new and _kind(old[-1]) == new[0][:1] and new[0][:1] in "-|"
    return [*old, *([] if goes_on or not old else [""]), *new]


def _kind(line: str) -> str:
    """Gives a line's first character. The code under an item belongs to its list."""
    return "-" if line.startswith("  ```") else line[:1]


def without_empty_sections(body: str) -> str:
    lines = body.split("\n")
    for key, span in reversed(spans(body).items()):
        if key in HEADINGS and not "".join(lines[span.start + 1 : span.stop]).strip():
            del lines[span.start : span.stop]
    return "\n".join(lines).rstrip("\n") + "\n"
