"""Decides on which line a lesson ends, and joins its lines.

That decides its id, so the rules of the first release stay here beside today's: pages hold the ids that they gave.
"""

import re
from collections.abc import Collection, Iterator, Sequence

from gitkb.lessons.syntax.tags import BULLET, TRAILER, read_tag

FORGE_WIDTH = 72  # Where a forge wraps the message of a squash.

NOT_PROSE = ("---", "#", "(cherry picked from")
# Trailers in all but the colon: a forge's `Fixes #12`, a tracker's `Closes SHOP-4`, and a coding agent's signature.
AGENT_FOOTER = r"(?:🤖 Generated with |Generated with \[)"
_ISSUE_FOOTER = r"(?:Fix(?:es|ed)?|Close[sd]?|Resolve[sd]?|Refs?)(?:,? [\w./-]{0,100}#\d+)+\.?$"
_TICKET = r"(?>\[?(?:https?://\S+|[\w./-]{0,100}[#!]\d+|[a-z][a-z0-9]{1,15}-\d+)\]?)"
_TRACKER_VERB = (
    r"(?:fix(?:es|ed)?|close[sd]?|resolve[sd]?|refs?|references|relate[sd] to|part of|implements|addresses"
    r"|updates|towards|see merge request|related work items)"
)
_FURTHER_TICKET = rf",? (?:and )?(?:{_TRACKER_VERB} )?{_TICKET}"
_TRACKER_FOOTER = rf"(?i:{_TRACKER_VERB}(?: issue| ticket|:)? {_TICKET}(?:{_FURTHER_TICKET}){{0,50}}\.?$)"
# Words for a machine, with no verb: `[skip ci]`, or `SHOP-481`. `UTF-8` and its like only look like a ticket.
_CI_MARK = r"(?i:\[(?:(?:skip|no)[ -]\w{2,20}|\w{2,20}[ -]skip)\]|\*\*\*NO_CI\*\*\*)"
_BARE_TICKET = r"[\[(]?(?!(?:UTF|SHA|AES|RSA|CRC|ISO|RFC|PEP|IEEE|TLS|HTTP|GPT)-)[A-Z][A-Z0-9]{1,15}-\d+[\])]?"
_MARKS = rf"(?:(?:{_CI_MARK}|{_BARE_TICKET}),? ?){{1,20}}+$"
FOOTER = f"{_ISSUE_FOOTER}|{_TRACKER_FOOTER}|{_MARKS}|{AGENT_FOOTER}"
_ENDS_A_LESSON = re.compile(rf"{BULLET}|```|~~~|{_ISSUE_FOOTER}|{AGENT_FOOTER}")

_USUAL_KEY = r".*-(?:by|id|at|on|to)|guard|severity|supersedes|refs?|fixes|closes|link|bug|cc|note|todo|breaking.change"
_ERROR = r"\w+(?:Error|Exception|Warning):"
_CANNOT_END_A_SENTENCE = r"(?:,|(?<!\S)(?:a|an|the|and|or|but|because|which))$"
_SELDOM_ENDS_A_SENTENCE = r"(?<!\S)(?:with|without|of|to|in|on|as|by|for|from|after|before|says?|prints?|returns?)$"
_SENTENCE_ENDS = (".", "!", "?", ")", "。")
_MAX_OTHER_EXTENTS = 5


def may_start_something(line: str) -> bool:
    """Tells whether a line that starts so could end a lesson, under any release's rules."""
    if line.startswith((*NOT_PROSE, "<!--", "```", "~~~")) or TRAILER.match(line) or read_tag(line):
        return True
    return bool(re.match(rf"{BULLET}|{AGENT_FOOTER}|{_CI_MARK}|{_BARE_TICKET}|(?i:{_TRACKER_VERB}\b)", line))


class Extents:
    """The lines of one message. `within` runs from a lesson's first line to the last that it could take."""

    def __init__(
        self, raw_lines: Sequence[str], lines: Sequence[str], hidden: Collection[int], own_keys: Collection[str]
    ) -> None:
        self._raw_lines = raw_lines
        self._lines = lines
        self._hidden = hidden
        self._own_keys = own_keys

    def today(self, within: range, *, folded_only: bool = False) -> range:
        """A folded line is one indented deeper than the first, which is how git lets a trailer go on."""
        for number in within[1:]:
            if (folded_only and not self._is_folded(number, within)) or self._ends_before(number, within):
                return range(within.start, number)
        return within

    def is_sign_off(self, number: int) -> bool:
        """Tells whether the line is a trailer such as `Signed-off-by:`, which ends a lesson under any rules."""
        return _key_of(self._lines[number]).endswith("-by")

    def at_first_release(self, within: range) -> range:
        for number in within[1:]:
            if self._looks_like_something_else(number, within):
                return range(within.start, number)
        return within

    def before_rewrapping(self, within: range, stop: int) -> Iterator[range]:
        """Yields the longer extents that the lesson had, if a forge's wrap made the line `stop` look like its end."""
        for _ in range(_MAX_OTHER_EXTENTS):
            if stop == within.stop or not self._could_be_wrapped(stop) or self._is_surely_apart(stop):
                return
            stop += 1
            while stop < within.stop and not self._ends_before(stop, within):
                stop += 1
            yield range(within.start, stop)

    def _looks_like_something_else(self, number: int, within: range) -> bool:
        """The first release went by this alone, so it never changes."""
        line = self._lines[number]
        key = _key_of(line)
        if key and (key in self._own_keys or key.endswith("-by") or not self._is_folded(number, within)):
            return True
        return bool(line.startswith(NOT_PROSE) or _ENDS_A_LESSON.match(line) or read_tag(line))

    def _ends_before(self, number: int, within: range) -> bool:
        if number in self._hidden or self.is_sign_off(number):
            return True
        if self._looks_like_something_else(number, within):
            return not self._goes_on_with_the_sentence(number)
        if re.match(_MARKS, self._lines[number]):
            return not self._completes_the_sentence(number)
        if not re.match(_TRACKER_FOOTER, self._lines[number]):
            return False
        return not (self._lines[number][0].islower() and self._interrupts_a_sentence(number))

    def _goes_on_with_the_sentence(self, number: int) -> bool:
        """Tells whether a line that looks like a trailer, a comment or a bullet only happens to start so."""
        line = self._lines[number]
        if self._is_surely_apart(number):
            return False
        if line.startswith("#"):
            names_an_issue = re.match(r"#\d+\S* [^#]", line)
            is_a_word = re.match(r"#[^\W\d]", line)  # As `#include` is, and neither a heading nor a lone `#482`.
            return bool(names_an_issue) or (bool(is_a_word) and self._interrupts_a_sentence(number))

        trailer = TRAILER.match(line)
        if not trailer:
            return self._is_unfinished(number - 1) and self._could_be_wrapped(number)
        key, value = trailer[1], trailer[2]
        if key.lower() in self._own_keys or re.fullmatch(_USUAL_KEY, key.lower()):
            return False
        if re.match(_ERROR, line) or self._is_unfinished(number - 1):
            return True
        if not self._is_wrapped_in_mid_sentence(number):
            return False
        if " " not in value:  # `two good points:` goes on with a sentence, and `ticket: 12` does not.
            return key.islower() and not value
        is_capitalised = key[0].isupper() and not key.isupper()
        return not is_capitalised or bool(re.search(_SELDOM_ENDS_A_SENTENCE, self._lines[number - 1]))

    def _completes_the_sentence(self, number: int) -> bool:
        """Tells whether a line of marks is the sentence's last word. After a full line, a ticket is."""
        if self._is_unfinished(number - 1) or re.search(_SELDOM_ENDS_A_SENTENCE, self._lines[number - 1]):
            return True
        return self._is_wrapped_in_mid_sentence(number) and not re.match(_CI_MARK, self._lines[number])

    def _is_surely_apart(self, number: int) -> bool:
        line = self._lines[number]
        key = _key_of(line)
        if key.endswith("-by") or (key in self._own_keys and line[0].isupper()):
            return True
        return number in self._hidden or bool(read_tag(line) or re.match(AGENT_FOOTER, line))

    def _interrupts_a_sentence(self, number: int) -> bool:
        return self._is_unfinished(number - 1) or self._is_wrapped_in_mid_sentence(number)

    def _is_unfinished(self, number: int) -> bool:
        return bool(re.search(_CANNOT_END_A_SENTENCE, self._lines[number]))

    def _is_wrapped_in_mid_sentence(self, number: int) -> bool:
        return self._could_be_wrapped(number) and not self._lines[number - 1].endswith(_SENTENCE_ENDS)

    def _could_be_wrapped(self, number: int) -> bool:
        """Tells whether the line above is full: it fits a forge's width, and would not with one more word."""
        above = len(self._raw_lines[number - 1].rstrip())
        word = self._lines[number].partition(" ")[0]
        is_one_long_word = " " not in self._lines[number - 1]
        return (above <= FORGE_WIDTH or is_one_long_word) and above + 1 + len(word) > FORGE_WIDTH

    def _is_folded(self, number: int, within: range) -> bool:
        return _indent(self._raw_lines[number]) > _indent(self._raw_lines[within.start])


def _key_of(line: str) -> str:
    trailer = TRAILER.match(line)
    return trailer[1].lower() if trailer else ""


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
