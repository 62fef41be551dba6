"""Reads one commit's message for every kind of clue."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from gitkb.lessons.mining.explained import explained_clue, may_explain_a_fix
from gitkb.lessons.mining.fixes import fix_clue
from gitkb.lessons.mining.messages import Clue
from gitkb.lessons.mining.records import KINDS, record_clues
from gitkb.lessons.mining.reverts import revert_clue
from gitkb.lessons.mining.signs import FIX_WORDS
from gitkb.lessons.syntax.paragraphs import Message, read_messages
from gitkb.lessons.syntax.reverts import is_revert

# A message with none of these words holds no clue. Git tries them in turn, so the commonest comes first.
CLUE_WORDS = (*FIX_WORDS, "revert", *KINDS)

_MAY_NAME_A_CULPRIT = re.compile(r"fixes:.{0,300}?[0-9a-f]{7}")
# It finds the mark and then looks back, which is several times quicker than trying each key at each letter.
_MAY_HOLD_A_RECORD = re.compile(f"[:：(](?:{'|'.join(f'(?<={key}.)' for key in KINDS)})")


class Sighting(NamedTuple):
    message: Message
    clue: Clue


def clues_in(text: str, captured_keys: Collection[str] = (), *, revert_is_a_component: bool = False) -> list[Sighting]:
    """Most messages hold none, so each reader runs only after a quick look says that it may find one."""
    lower = text.lower()
    may_be_formal = "revert" in lower or _MAY_NAME_A_CULPRIT.search(lower)
    may_hold_records = _MAY_HOLD_A_RECORD.search(lower)
    may_explain = may_explain_a_fix(text)
    if not (may_be_formal or may_hold_records or may_explain):
        return []

    messages = list(read_messages(text))
    sightings = _reverts_and_named_fixes(messages, revert_is_a_component) if may_be_formal else []
    is_a_revert = may_be_formal and is_revert(messages[0], is_a_component=revert_is_a_component)
    if may_explain and not sightings and not is_a_revert:
        sightings = _best_explained(messages, text)
    if may_hold_records:
        for message in messages:
            sightings += [Sighting(message, clue) for clue in record_clues(message, captured_keys)]
    return sightings


def _reverts_and_named_fixes(messages: Sequence[Message], revert_is_a_component: bool) -> list[Sighting]:
    sightings = []
    for message in messages:
        reverts = is_revert(message, is_a_component=revert_is_a_component)
        clue = revert_clue(message) if reverts else fix_clue(message)
        if clue:
            sightings.append(Sighting(message, clue))
    return sightings


def _best_explained(messages: Sequence[Message], text: str) -> list[Sighting]:
    """Gives at most one, since the messages of a squash share one diff."""
    sightings = []
    for message in messages:
        clue = explained_clue(message, text)
        if clue:
            sightings.append(Sighting(message, clue))
    return sorted(sightings, key=lambda sighting: -sighting.clue.weight)[:1]
