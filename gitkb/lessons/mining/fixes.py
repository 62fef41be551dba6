"""Fixes whose `Fixes:` trailer names the commit at fault, as in Linux."""

import re

from gitkb.lessons.mining.messages import Clue, Message, as_explanation, count_words, lead_of, prose_of, unwrapped
from gitkb.lessons.tags import CONVENTIONAL_TYPES, SUBJECT_PREFIX

_EXPLAINED, _UNEXPLAINED = 3, 1
_FIXES = re.compile(
    r"(?i)\s{0,8}fixes: {0,8}(?:commit |`|https?://\S{1,200}/commit/)?([0-9a-f]{7,64})(?![\w/-]|\.\w|#\d)"
)
_PREFIX = re.compile(SUBJECT_PREFIX)


def fix_clue(message: Message) -> Clue | None:
    trailers = [found for lines in message.paragraphs for line in lines if (found := _FIXES.match(line))]
    if not trailers:
        return None
    prose = prose_of(message)
    cause = lead_of(next((text for text in map(unwrapped, prose) if count_words(text) > 1), ""))
    headline = _headline(message.subject)
    text = f"{headline.rstrip('.。')}. {cause}" if headline and cause else headline or cause
    explanation = as_explanation([*prose, *([trailer.string.strip()] for trailer in trailers)], beside=text)
    culprits = [trailer[1].lower() for trailer in trailers]
    return Clue("incident", text, _EXPLAINED if cause else _UNEXPLAINED, explanation, culprits=culprits)


def _headline(subject: str) -> str:
    """`fix(orders):` says nothing that the lesson's source does not; `net: tcp:` says where."""
    prefix = _PREFIX.match(subject)
    headline = subject[prefix.end() :] if prefix and prefix["feature"].lower() in CONVENTIONAL_TYPES else subject
    return re.sub("^[a-z]+ ", lambda word: word[0].capitalize(), headline)
