"""Fixes whose `Fixes:` trailer names the commit at fault, as in Linux."""

import re
from itertools import chain

from gitkb.lessons.mining.chores import is_chore
from gitkb.lessons.mining.messages import Clue, as_explanation, headed, lead_of, prose_of, words_of
from gitkb.lessons.mining.signs import signs_in
from gitkb.lessons.syntax.paragraphs import Message, unwrapped

_FIXES = re.compile(
    r"(?i)\s{0,8}fixes:\s{0,8}(?:#\d{1,9},? ){0,8}(?:commit |`|https?://\S{1,200}/commit/)?"
    r"([0-9a-f]{7,64})(?![\w/-]|\.\w|#\d)"
)


def fix_clue(message: Message) -> Clue | None:
    trailers = list(filter(None, map(_FIXES.match, chain.from_iterable(message.paragraphs))))
    if not trailers or is_chore(message.subject):
        return None
    prose = prose_of(message)
    telling = (text for text in map(unwrapped, prose) if len(words_of(text)) > 1)
    cause = lead_of(next(telling, ""))
    text = headed(message.subject, cause)
    trailer_paragraphs = [[trailer.string.strip()] for trailer in trailers]
    explanation = as_explanation(prose + trailer_paragraphs, beside=text)
    culprits = [trailer[1] for trailer in trailers]
    return Clue("incident", text, signs_in(cause).points, explanation, culprits=culprits)
