"""Proposes an incident for each revert that says why."""

import re

from gitkb.lessons.mining.messages import Clue, as_explanation, headed, lead_of, prose_of
from gitkb.lessons.mining.reasons import reason_among
from gitkb.lessons.mining.signs import signs_in
from gitkb.lessons.syntax.paragraphs import Message, unwrapped, without_pull_number
from gitkb.lessons.syntax.reverts import holds_a_squashed_revert, read_revert_subject, without_formulas

_WEIGHT = 1
_UNFILLED = re.compile(
    r"(?i)<insert reasoning here>|^\W{0,8}say why we are reverting.*|^(?:\* )?revert \".*\"(?: \(#\d+\))?$"
)


def revert_clue(message: Message) -> Clue | None:
    """Gives None for a revert that has no reason, and for one that brings a change back."""
    subject = read_revert_subject(message)
    if subject.brings_back:
        return None
    if not subject.what and holds_a_squashed_revert(message):
        return None  # The prose around it is about the branch's other work.

    prose = prose_of(message)
    texts = [subject.why, *map(unwrapped, prose), subject.title]
    reason = lead_of(reason_among(map(_own_words, texts), subject.what))
    if not reason:
        return None
    what = without_pull_number(subject.what)
    text = f'Reverted "{what}": {reason}' if what else headed(message.subject, reason)
    return Clue("incident", text, _WEIGHT + signs_in(reason).points, as_explanation(prose, beside=text))


def _own_words(text: str) -> str:
    return _UNFILLED.sub("", without_formulas(text)).strip()
