"""Proposes an incident for a fix whose message tells the cause or the harm."""

import re

from gitkb.lessons.mining.chores import is_chore
from gitkb.lessons.mining.messages import Clue, as_explanation, capitalised, headed, lead_of, prose_of
from gitkb.lessons.mining.passages import Passage, best_passage, opening_cause, plain_sentences
from gitkb.lessons.mining.signs import says_fix, signs_in, tells_of_a_fix
from gitkb.lessons.syntax.paragraphs import Message, is_forge_merge

_FOR_A_SUBJECT_THAT_SAYS_FIX = 1
_FOR_A_SUBJECT_ALONE = 2
_FOR_A_CAUSE_ALONE = 1
# A first line with no final stop that is full, or whose sentence plainly goes on right below it.
_WRAPPED_SUBJECT = re.compile(r".{55,90}[^.!?。\s] *\r?\n *[^-*\s]|.{25,90}[^.!?。\s] *\r?\n *[a-z(:`]")
_ENDS_IN_JAPANESE = re.compile(r"[。\u3040-\u30ff\u3400-\u9fff]$")


def may_explain_a_fix(text: str) -> bool:
    """Tells from a commit's whole message, which is far quicker than reading its paragraphs."""
    subject, _, body = text.lstrip().partition("\n")
    if is_forge_merge(subject):
        subject = body.lstrip().partition("\n")[0]
    elif subject.startswith("Merge "):
        return False
    return tells_of_a_fix(subject, text) and not is_chore(subject)


def explained_clue(message: Message, text: str) -> Clue | None:
    """`message` is what was read from `text`, a commit's whole message, or one part of it if that is a squash."""
    subject, prose = message.subject, prose_of(message)
    if prose and _WRAPPED_SUBJECT.match(text):
        first, *rest = plain_sentences([subject.removeprefix("- "), *prose[0]]) or [""]
        subject = lead_of(first)
        prose = [rest, *prose[1:]] if rest else prose[1:]
    if is_chore(subject):
        return None
    passage = best_passage(prose) or _plain_cause(subject, prose)
    if passage:
        lesson = _with_subject(subject, passage.text)
        weight = passage.points + _FOR_A_SUBJECT_THAT_SAYS_FIX * says_fix(subject)
    elif _explains_itself(subject):
        lesson = headed(subject, "")
        weight = _FOR_A_SUBJECT_ALONE
    else:
        return None
    return Clue("incident", lesson, weight, as_explanation(prose, beside=lesson), needs_code=True)


def _plain_cause(subject: str, prose: list[list[str]]) -> Passage | None:
    """No list holds every harm, so under a subject that says it fixes, a cause will do. It ranks low."""
    if not says_fix(subject):
        return None
    cause = opening_cause(prose, harm_is_known=signs_in(subject).grave_harm)
    return Passage(cause, _FOR_A_CAUSE_ALONE) if cause else None


def _with_subject(subject: str, passage: str) -> str:
    headline = headed(subject, "")
    if passage.lower().startswith(headline.lower().removeprefix("- ")):
        return capitalised(passage)
    if _ENDS_IN_JAPANESE.search(headline):
        return f"{headline.rstrip('。')}。{passage}"
    return headed(subject.rstrip("!:,"), capitalised(passage))


def _explains_itself(subject: str) -> bool:
    signs = signs_in(subject)
    return says_fix(subject) and signs.harm and (signs.cause or signs.condition) and not signs.chatter
