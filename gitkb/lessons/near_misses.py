"""Finds the lines that were meant as lessons and do not read as one, such as `[PATERN] ...`."""

import re
from collections.abc import Iterable, Iterator

from gitkb.lessons.tags import BULLET, read_tag
from gitkb.store.config import TYPES

_TAG_LIKE = (
    rf"(?i){BULLET}?(?:\*\*)?(?P<key>knowledge: *)?(?:[\[【［] ?(?P<word>[a-z]{{4,12}})\b(?![^\]]{{0,80}}\][(\[]))?"
)


def near_misses(unread: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each such line, with a hint."""
    for line in unread:
        like = re.match(_TAG_LIKE, line)
        if not like or not (like["key"] or like["word"]):
            continue
        from difflib import get_close_matches

        close = get_close_matches((like["word"] or "").lower(), TYPES, 1, cutoff=0.8)
        tag = read_tag(line)
        if tag and not tag.text:
            yield line, "write the lesson after its tag, on the same line"
        elif close and (like["key"] or close[0] != like["word"].lower()):
            yield line, f"did you mean [{close[0].upper()}]?"
        elif like["key"]:
            yield line, "start the lesson with [PATTERN], [INCIDENT] or [REFERENCE]"
