"""Takes the inline markup out of a line of Markdown."""

import re

# A named group holds the text to keep. The other marks go altogether.
_INLINE_MARKS = (
    r"(?P<code>`[^`]{1,400}`)",
    r"\\(?P<escaped>[!-/:-@\[-`{-~])",
    r"\[\[(?:[^\[\]|]{1,200}\|)?(?P<page>[^\[\]]{1,200})\]\]",
    r"!?\[(?P<link>[^\[\]]{0,200}?)\\?\]\([^()]{0,500}\)",
    r"\[\^[^\[\]]{1,200}\]:?",  # A footnote.
    r"\*\*",
    r"<!--.{0,500}?-->",
    r" ?[(（](?:[Ss]ource|出典)[:：] ?(?:\[\[)?raw/[^()（）]{1,500}[)）]",  # The wiki's citation.
)
_INLINE_MARK = re.compile("|".join(_INLINE_MARKS))


def plain_line(line: str) -> str:
    return _INLINE_MARK.sub(_text_inside, line).strip()


def _text_inside(mark: re.Match[str]) -> str:
    return mark[mark.lastgroup] if mark.lastgroup else ""
