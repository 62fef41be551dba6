"""The check that every claim passes: its quote occurs in the raw that it cites."""

import re
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate
from textwrap import dedent

from gitkb.text.markdown import code_block
from gitkb.wiki.reading.blocks import blocks

MIN_QUOTE = 6
MAX_QUOTE = 2000
_STRETCH = 1000  # Characters.
# Markdown's own marks are not the author's words, and a page escapes more of them than a raw does.
_MARKS = "\\*`"


def squeeze(text: str) -> str:
    for mark in _MARKS:
        text = text.replace(mark, "")
    return "".join(text.split())


class Evidence:
    """A raw's body, ready to be searched for quotes."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def _squeezed(self) -> str:
        return squeeze(self.text)

    @cached_property
    def _squeezed_ends(self) -> list[int]:
        """Where each stretch of the text ends once squeezed, so that a search can start close to its quote."""
        starts = range(0, len(self.text), _STRETCH)
        return list(accumulate(len(squeeze(self.text[start : start + _STRETCH])) for start in starts))

    def holds(self, quote: str) -> bool:
        return quote in self.text or squeeze(quote) in self._squeezed

    def still_says(self, quote: str) -> bool:
        """Is stricter than `holds`, since "is 30" has gone from a text that says "is 300"."""
        wanted = squeeze(quote)
        has_digit_at_an_end = wanted[:1].isdigit() or wanted[-1:].isdigit()
        if has_digit_at_an_end and MIN_QUOTE <= len(wanted) <= MAX_QUOTE:
            return self.locate(quote) is not None
        return self.holds(quote)

    def locate_code(self, code: str) -> str | None:
        """Gives the lines of a code block that hold this code, as the source lays them out and in a fence."""
        given = next(blocks(code), None) if code.lstrip().startswith("```") else None
        wanted = squeeze(given.text if given else code)
        for block in blocks(self.text) if wanted else ():
            start = squeeze(block.text).find(wanted) if block.kind == "code" else -1
            if start >= 0:
                lines = block.text.split("\n")
                ends = list(accumulate(len(squeeze(line)) for line in lines))
                first, last = bisect_right(ends, start), bisect_right(ends, start + len(wanted) - 1)
                return code_block(dedent("\n".join(lines[first : last + 1])), block.mark)
        return None

    def locate(self, quote: str) -> str | None:
        """The source's own spelling of the quote, on one line. "is 30" is not found in "is 300"."""
        wanted = squeeze(quote)
        if not MIN_QUOTE <= len(wanted) <= MAX_QUOTE or (first := self._squeezed.find(wanted)) < 0:
            return None
        gap = rf"[\s{re.escape(_MARKS)}]*+"
        start = r"(?<![A-Za-z0-9])(?<!\d\.)" if wanted[0].isalnum() and wanted[0].isascii() else ""
        end = r"(?![A-Za-z0-9]|(?<=\d)[.,]\d)" if wanted[-1].isalnum() and wanted[-1].isascii() else ""
        spelling = re.compile(rf"{start}([*`]{{0,3}}{gap.join(map(re.escape, wanted))}[*`]{{0,3}}){end}")
        found = spelling.search(self.text, max(bisect_right(self._squeezed_ends, first) - 1, 0) * _STRETCH)
        return " ".join(found[1].split()) if found else None
