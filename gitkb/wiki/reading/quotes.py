"""The check that every claim passes: its quote occurs in the raw that it cites."""

import re
from bisect import bisect_left, bisect_right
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
_LINK_END = r"\]\([^()\s]{1,500}\)"
_LINK_MARKUP = re.compile(rf"\[|{_LINK_END}")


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
        """Lists where each stretch of the text ends once squeezed, so that a search can start close to its quote."""
        starts = range(0, len(self.text), _STRETCH)
        return list(accumulate(len(squeeze(self.text[start : start + _STRETCH])) for start in starts))

    @cached_property
    def _squeezed_without_links(self) -> str:
        return _LINK_MARKUP.sub("", self._squeezed)

    def holds(self, quote: str) -> bool:
        return quote in self.text or squeeze(quote) in self._squeezed

    def still_says(self, quote: str) -> bool:
        """Is stricter than `holds`, since "is 30" has gone from a text that says "is 300"."""
        wanted = squeeze(quote)
        has_digit_at_an_end = wanted[:1].isdigit() or wanted[-1:].isdigit()
        if has_digit_at_an_end and MIN_QUOTE <= len(wanted) <= MAX_QUOTE:
            return self.locate(quote) is not None
        # A link that only leads elsewhere leaves the words as they were.
        return self.holds(quote) or _LINK_MARKUP.sub("", wanted) in self._squeezed_without_links

    def locate_code(self, code: str) -> str | None:
        """Gives the code in a fence, laid out as in the source if it is whole lines of a code block there."""
        if code.lstrip().startswith("```"):
            code = next(blocks(code)).text
        wanted = squeeze(code)
        for block in blocks(self.text) if wanted else ():
            lines = _lines_that_spell(wanted, block.text) if block.kind == "code" else ""
            if lines:
                return code_block(dedent(lines), block.mark)
        return code_block(dedent(code)) if wanted and self.holds(code) else None

    def locate(self, quote: str) -> str | None:
        """Gives the source's own spelling of the quote, on one line. "is 30" is not found in "is 300"."""
        wanted = squeeze(quote)
        if not MIN_QUOTE <= len(wanted) <= MAX_QUOTE:
            return None
        mark = rf"[\s{re.escape(_MARKS)}]"
        first = self._squeezed.find(wanted)
        if first >= 0:
            stretch = max(bisect_right(self._squeezed_ends, first) - 1, 0)
            return self._spelling(wanted, f"{mark}*+", "[*`]{0,3}", stretch * _STRETCH)
        # A reader quotes the words of a link, and not its address.
        wanted = _LINK_MARKUP.sub("", wanted)
        if len(wanted) < MIN_QUOTE or wanted not in self._squeezed_without_links:
            return None
        return self._spelling(wanted, rf"(?:{mark}|\[|{_LINK_END})*+", rf"(?:[*`\[]|{_LINK_END}){{0,3}}", 0)

    def _spelling(self, wanted: str, gap: str, edge: str, position: int) -> str | None:
        start = r"(?<![A-Za-z0-9])(?<!\d\.)" if wanted[0].isalnum() and wanted[0].isascii() else ""
        end = r"(?![A-Za-z0-9]|(?<=\d)[.,]\d)" if wanted[-1].isalnum() and wanted[-1].isascii() else ""
        spelling = re.compile(rf"{start}({edge}{gap.join(map(re.escape, wanted))}{edge}){end}")
        found = spelling.search(self.text, position)
        return " ".join(found[1].split()) if found else None


def _lines_that_spell(wanted: str, code: str) -> str:
    """Finds the run of whole lines that squeezes to `wanted`."""
    lines = code.split("\n")
    squeezed = [squeeze(line) for line in lines]
    whole = "".join(squeezed)
    starts = [0, *accumulate(map(len, squeezed))]
    for first, start in enumerate(starts[:-1]):
        if squeezed[first] and whole.startswith(wanted, start):
            stop = bisect_left(starts, start + len(wanted))
            if starts[stop] == start + len(wanted):
                return "\n".join(lines[first:stop])
    return ""
