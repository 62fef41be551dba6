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
# `This reverts abc1234 and adds a test` goes on to say what else, and not why.
_REST_OF_A_FORMULA = re.compile(r"(?:and|to|on|in|for|from) ")


def revert_clue(message: Message) -> Clue | None:
    """Gives None for a revert that has no reason, and for one that brings a change back."""
    subject = read_revert_subject(message)
    if subject.brings_back:
        return None
    if not subject.what and holds_a_squashed_revert(message):
        return None  # The prose around it is about the branch's other work.

    prose = prose_of(message)
    texts = [_own_words(text) for text in (subject.why, *map(unwrapped, prose))]
    if subject.title:
        texts = [text for text in texts if not _REST_OF_A_FORMULA.match(text)]
    reason_in_title = lead_of(reason_among([_own_words(subject.title)], subject.what))
    reason = lead_of(reason_among(texts, subject.what)) or reason_in_title
    if not reason:
        return None
    what = without_pull_number(subject.what)
    under_its_subject = headed(message.subject, reason)
    text = f'Reverted "{what}": {reason}' if what else under_its_subject
    # The first release took the title for the reason, and knew fewer prefixes before `Revert`.
    former = f'Reverted "{what}": {reason_in_title}' if reason_in_title else under_its_subject
    weight = _WEIGHT + signs_in(reason).points
    return Clue("incident", text, weight, as_explanation(prose, beside=text), former_text=former)


def _own_words(text: str) -> str:
    return _UNFILLED.sub("", without_formulas(text)).strip()
