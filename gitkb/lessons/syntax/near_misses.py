"""Finds the lines that were meant as lessons and do not read as one, such as `[PATERN] ...`."""

import re
from collections.abc import Iterable, Iterator

from gitkb.lessons.syntax.tags import BULLET, read_tag
from gitkb.store.config import TYPES

_TAG_LIKE = (
    rf"(?i){BULLET}?(?:\*\*)?(?P<key>knowledge: *)?(?:[\[【［] ?(?P<word>[a-z]{{4,12}})\b(?![^\]]{{0,80}}\][(\[]))?"
)
_IN_CAPITALS = r"[\[【［](PATTERN|INCIDENT|REFERENCE)\b[^\]】］]{0,64}[\]】］](?:\[\w{1,32}\]|\(\w{1,32}\))? ?(?=(\w))"
_KEY_IN_PROSE = r"(?:\*\*)?(Pattern|Incident|Reference)(?:\*\*)?[:：](?:\*\*)? ?(?:[^\W_!-~]|\w\S* \S+ \S)"
_QUOTED_OR_A_PATH = r"""`[^`]*`|"[^"]*"|(?<!\w)'[^']*'|\b[A-Za-z]:\\\S+"""
# A group for each of TYPES, in order.
_TRANSLATED = r"[\[【［](?:(ＰＡＴＴＥＲＮ|パターン)|(ＩＮＣＩＤＥＮＴ|インシデント)|(ＲＥＦＥＲＥＮＣＥ|リファレンス))"


def near_misses(unread: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Yields each such line, with a hint."""
    for line in unread:
        hint = _misspelt(line) or _misplaced(line)
        if hint:
            yield line, hint


def holds_escaped_line_end(text: str) -> bool:
    """Finds a `\\n` that was meant to break the line, and not one that is quoted, talked about or part of a path."""
    if "\\n" not in text:
        return False
    unquoted = re.sub(_QUOTED_OR_A_PATH, " ", text)
    return bool(re.search(r"\\n(?:\\n|[A-Z\[]|[-*] )|[\w.](?<!\\r)\\n(?:\w|$)", unquoted))


def _misspelt(line: str) -> str | None:
    translated = re.match(f"{BULLET}?{_TRANSLATED}", line)
    if translated and translated.lastindex:
        kind = TYPES[translated.lastindex - 1]
        return f"did you mean [{kind.upper()}]?"
    like = re.match(_TAG_LIKE, line)
    if not like or not (like["key"] or like["word"]):
        return None
    from difflib import get_close_matches

    close = get_close_matches((like["word"] or "").lower(), TYPES, 1, cutoff=0.8)
    tag = read_tag(line)
    if tag and not tag.text:
        is_heading = not like["key"] and not like["word"].isupper()
        return None if is_heading else "write the lesson after its tag, on the same line"
    if close and (like["key"] or close[0] != like["word"].lower()):
        return f"did you mean [{close[0].upper()}]?"
    return "start the lesson with [PATTERN], [INCIDENT] or [REFERENCE]" if like["key"] else None


def _misplaced(line: str) -> str | None:
    """Finds a tag after something that is not a sentence about it, or a `Pattern:` outside the trailers."""
    if line.startswith(("Revert ", "Reapply ", "fixup! ", "squash! ", "amend! ")):
        return None
    found = re.search(_IN_CAPITALS, line)
    if not found or _is_talked_about(found):
        found = re.match(_KEY_IN_PROSE, line)
    if not found:
        return None
    return f"start a line of the body with 'Knowledge: [{found[1].upper()}] '"


def _is_talked_about(tag: re.Match[str]) -> bool:
    """Tells whether the tag is quoted, or stands in the middle of a sentence."""
    before = tag.string[: tag.start()].rstrip()[-1:]
    after = tag[2]
    if before and before in "`'\"(,「":
        return True
    return before.isalpha() and not after.isupper()
