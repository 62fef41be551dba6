"""Tells what a commit's author explained from what tools and conventions added."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from gitkb.lessons.syntax.paragraphs import Message, unwrapped
from gitkb.lessons.syntax.tags import CONVENTIONAL_TYPES, SUBJECT_PREFIX
from gitkb.text.plain import one_line, shorten

_MAX_LEAD_LENGTH = 300

_PREFIX = re.compile(SUBJECT_PREFIX)
TRAILER_LIKE = re.compile(r"(?i)(?:[a-z][a-z0-9-]{0,63}|[a-z]{1,20}\([^()]{1,100}\))(?:: |:$|：)")
_BOOKKEEPING = re.compile(
    r"(?i)(?=[^:]{1,130}:)(?:"
    r"(?:[a-z]{1,20}(?:-[a-z0-9]{1,20}){1,5}|cc|link|fixes|closes|resolves|refs?|see|tested|tests?|test plan|confidence"
    r"|constraint|rejected|directive|warn|limit|spec|role|task|differential revision|reviewed by|reviewers|subscribers"
    r"|pull request resolved|release notes?|related work items"
    r"|(?:intent|decision|rejected|constraint|learned)\([^()]{1,100}\)):(?:\s|$)"
    r"|[a-z]{1,20}: \S+(?:, \S+){0,20}$)"
    r"|(?-i:[A-Z_]{1,20}+)=|conflicts:$|-{3}|#(?!\d)|[-*] \[[ x]\]|(?:closes|fixes|resolves) \S*\d\.?$"
    r"|\(cherry[ -]picked from|\[ ?upstream commit|see merge request |\W{0,3}generated with "
)
_GIVES_A_REASON = re.compile(r"(?i)[\w-]{0,20}(?:reason|cause|why)")
_BACKPORTED = re.compile(r"(?i)commit [0-9a-f]{7,64} upstream")
_SENTENCE_END = re.compile(r"[.!?。！？](?:(?<![.!?])|(?= |$)(?<!\be\.g.)(?<!\bi\.e.)(?<!\bvs.)(?!(?<=\betc.) [a-z]))")
_POINTERS = re.compile(
    r"https?://\S+|\S*[#!]\d+|\b[0-9a-f]{7,64}\b|\b[A-Z]{2,10}-\d+\b|(?<!\w)@[\w-]+|(?<=requested )by \S+"
    r"|\[(?:skip ci|ci skip|no ci)\]"
)
_PLAIN_WORD = re.compile("[a-z]+(?: |$)")
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]{2}|[^\W\d_]{2,}")


class Clue(NamedTuple):
    """A lesson that a message seems to hold."""

    type: str
    text: str
    weight: int
    explanation: str
    scope: str | None = None
    culprits: Sequence[str] = ()
    """The commits at fault, as the author spelled them."""
    needs_code: bool = False
    """Whether it counts only if its commit changed code."""
    former_text: str = ""
    """As the first release may have proposed it. A decision on that stands."""


def prose_of(message: Message) -> list[list[str]]:
    """Gives the paragraphs without their trailers, and without what forges and backports add."""
    own = (paragraph for paragraph in message.paragraphs if not _BACKPORTED.match(paragraph[0]))
    prose = (list(_prose_lines(paragraph)) for paragraph in own)
    return [lines for lines in prose if lines]


def _prose_lines(paragraph: list[str]) -> Iterator[str]:
    dropped = ""
    for line in paragraph:
        start = line.lstrip()
        is_bookkeeping = _BOOKKEEPING.match(start) and not _GIVES_A_REASON.match(start)
        if is_bookkeeping or (dropped and _runs_on(dropped, line)):
            dropped = line
        else:
            dropped = ""
            yield line


def _runs_on(trailer: str, line: str) -> bool:
    in_mid_sentence = line[0].islower() and not trailer[-1].isdigit()
    return line[0].isspace() or in_mid_sentence or trailer.count("(") > trailer.count(")")


def as_explanation(paragraphs: Sequence[Sequence[str]], beside: str = "") -> str:
    """Joins the paragraphs, without one that the lesson's own text, `beside`, holds in full."""
    return "\n\n".join("\n".join(lines) for lines in paragraphs if not _is_within(lines, beside))


def _is_within(paragraph: Sequence[str], text: str) -> bool:
    # A look at how it opens spares most paragraphs the unwrapping.
    return bool(text) and one_line(paragraph[0])[:20] in text and unwrapped(paragraph) in text


def lead_of(text: str) -> str:
    """Gives as many of the first sentences as are quick to read."""
    if len(text) <= _MAX_LEAD_LENGTH:
        return text.rstrip(": ")
    ends = [end.end() for end in _SENTENCE_END.finditer(text[: _MAX_LEAD_LENGTH + 1]) if end.end() <= _MAX_LEAD_LENGTH]
    return text[: ends[-1]] if ends else shorten(text, _MAX_LEAD_LENGTH)


def sentences_of(text: str) -> list[str]:
    ends = [end.end() for end in _SENTENCE_END.finditer(text)]
    sentences = (text[start:end].strip() for start, end in pairwise([0, *ends, len(text)]))
    return list(filter(None, sentences))


def headed(subject: str, lead: str) -> str:
    """Puts the subject before the lead. `fix(orders):` goes, as the source says it too; `net: tcp:` stays."""
    prefix = _PREFIX.match(subject)
    headline = subject[prefix.end() :] if prefix and prefix["feature"].lower() in CONVENTIONAL_TYPES else subject
    headline = capitalised(headline)
    return f"{headline.rstrip('.。')}. {lead}" if headline and lead else headline or lead


def capitalised(text: str) -> str:
    """Leaves a first word alone if it may be a name in the code."""
    return text[0].upper() + text[1:] if _PLAIN_WORD.match(text) else text


def words_of(text: str) -> list[str]:
    """Reads only the start. A link, a ticket or a hash is no word, and two CJK characters count as one."""
    return _WORD.findall(_POINTERS.sub(" ", text[:_MAX_LEAD_LENGTH]).lower())
