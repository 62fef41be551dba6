"""Takes a commit message apart: what its author explained, and what tools and conventions added."""

import re
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import groupby
from typing import NamedTuple

from gitkb.lessons.message import split_squash
from gitkb.text.keys import join_wrapped
from gitkb.text.markdown import fenced_blocks
from gitkb.text.plain import one_line, shorten, unix_lines

_MAX_LEAD_LENGTH = 300
_MAX_SUBJECT_LENGTH = 300
_LINES_OF_A_PARAGRAPH = 100
_MAX_PARAGRAPH_LENGTH = 8000

_FORGE_MERGE = re.compile(r"Merge (?:pull request #\d+ from |branch '.{1,200}' into ')")
_PULL_NUMBERS = re.compile(r"(?: \([#!]\d{1,9}\))+$")
# Gerrit and the like repeat the reverted commit's whole message below such a line.
_QUOTES_THE_ORIGINAL = re.compile(r"(?i)original (?:change's |issue's |commit )?(?:description|message):")
TRAILER_LIKE = re.compile(r"(?i)(?:[a-z][a-z0-9-]{0,63}|[a-z]{1,20}\([^()]{1,100}\))(?:: |:$|：)")
_BOOKKEEPING = re.compile(
    r"(?i)(?:[a-z]{1,20}(?:-[a-z0-9]{1,20}){1,5}|cc|link|bugs?|fixes|closes|resolves|refs?|see|tested|tests?|confidence"
    r"|constraint|rejected|directive|warn|limit|spec|role|task|differential revision|reviewed by|pull request resolved"
    r"|(?:intent|decision|rejected|constraint|learned)\([^()]{1,100}\)):(?: |$)"
    r"|(?!reason|why)[a-z]{1,20}: \S+$|(?-i:[A-Z_]{1,20})=|conflicts:$|-{3}|#(?!\d)|<!--|[-*] \[[ x]\]"
    r"|\(cherry[ -]picked from|\[ ?upstream commit|see merge request "
    r"|\W{0,3}generated with "
)
_BACKPORTED = re.compile(r"(?i)commit [0-9a-f]{7,64} upstream")
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)[.!?](?= |$)|[。！？]")
_POINTERS = re.compile(r"https?://\S+|\S*[#!]\d+|\b[0-9a-f]{7,64}\b|\b[A-Z]{2,10}-\d+\b")
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]{2}|[^\W\d_]{2,}")


class Message(NamedTuple):
    subject: str
    paragraphs: list[list[str]]
    """The lines of the body, without code blocks and quotations."""


class Clue(NamedTuple):
    """A lesson that a message seems to hold."""

    type: str
    text: str
    weight: int
    explanation: str
    scope: str | None = None
    culprits: Sequence[str] = ()
    """The commits at fault, as the author spelled them."""


def read_messages(text: str) -> Iterator[Message]:
    """One message, or each of those that a squash joined."""
    for lines in split_squash(unix_lines(text).lstrip("\ufeff").strip("\n").split("\n")):
        body = _own_lines(lines[1:])
        paragraphs = [list(run) for filled, run in groupby(body, lambda line: bool(line.strip())) if filled]
        subject = lines[0] if lines else ""
        if paragraphs and _FORGE_MERGE.match(subject):  # The pull request's title comes next.
            subject = paragraphs.pop(0)[0]
        subject = one_line(subject[:_MAX_SUBJECT_LENGTH]).removeprefix("* ")
        yield Message(without_pull_number(subject), paragraphs)


def _own_lines(lines: list[str]) -> Iterator[str]:
    fenced = {number for block in fenced_blocks(lines) for number in block}
    for number, line in enumerate(lines):
        if _QUOTES_THE_ORIGINAL.match(line):
            return
        yield "" if number in fenced or line.lstrip().startswith(">") else line.rstrip()


def without_pull_number(subject: str) -> str:
    return _PULL_NUMBERS.sub("", subject)


def prose_of(message: Message) -> list[list[str]]:
    """The paragraphs without their trailers, and without what forges and backports add."""
    own = (paragraph for paragraph in message.paragraphs if not _BACKPORTED.match(paragraph[0]))
    return [lines for paragraph in own if (lines := list(_prose_lines(paragraph)))]


def _prose_lines(paragraph: list[str]) -> Iterator[str]:
    dropped = ""
    for line in paragraph:
        runs_on = dropped and (line[0].isspace() or line[0].islower() or dropped.count("(") > dropped.count(")"))
        dropped = line if runs_on or _BOOKKEEPING.match(line.lstrip()) else ""
        if not dropped:
            yield line


def as_explanation(paragraphs: Sequence[Sequence[str]], beside: str = "") -> str:
    """Without a paragraph that the lesson's own text, `beside`, holds in full."""
    return "\n\n".join("\n".join(lines) for lines in paragraphs if not (beside and unwrapped(lines) in beside))


def unwrapped(lines: Sequence[str]) -> str:
    """The start of a paragraph, on one line."""
    start = "\n".join(lines[:_LINES_OF_A_PARAGRAPH])[:_MAX_PARAGRAPH_LENGTH]
    return reduce(join_wrapped, filter(None, map(one_line, start.split("\n"))), "").strip()


def lead_of(text: str) -> str:
    """As many of the first sentences as are quick to read."""
    if len(text) <= _MAX_LEAD_LENGTH:
        return text.rstrip(": ")
    ends = [end.end() for end in _SENTENCE_END.finditer(text[: _MAX_LEAD_LENGTH + 1]) if end.end() <= _MAX_LEAD_LENGTH]
    return text[: ends[-1]] if ends else shorten(text, _MAX_LEAD_LENGTH)


def count_words(text: str) -> int:
    """In its start. A link, a ticket or a hash only points at something, and two CJK characters count as a word."""
    return len(_WORD.findall(_POINTERS.sub(" ", text[:_MAX_LEAD_LENGTH])))
