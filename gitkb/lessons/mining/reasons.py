"""Tells an author's reason from words that only announce a revert, or point somewhere else."""

import re
from collections.abc import Iterable

from gitkb.lessons.mining.messages import words_of
from gitkb.text.tokens import STOP_WORDS

# One such word is a reason by itself.
_SAYS_HARM = re.compile(
    r"\b(?:data loss|corrupt|leak|outage|crash|deadlock|race\b|regress|vulnerab|secur|overflow|panic|hangs?\b|flak[ey]"
    r"|production)|障害|破損|漏洩|脆弱|クラッシュ"
)

_LABEL = re.compile(
    r"(?i)\W{0,3}(?:reason(?:[ -]for[ -](?:the )?revert(?:ing)?)?|revert[ -]reason|(?:root[ -])?cause|why|理由|原因)"
    r"\W{0,3}(?::\W{0,2}(?= |$)|：)"
)
_CONNECTIVE = re.compile(r"(?i)^[\s,:;.—–-]*(?:(?:because|since|as)(?! of| a | an | per| req| disc) )?")
_FILLER = STOP_WORDS | frozenset(
    """
    revert reverts reverted reverting undo rollback roll rolling back backport commit commits change changes patch pr mr
    pull merge request previous last following original temporarily temporary partially see ticket issue bug details
    context discussion info related relates ref refs fix fixes closes resolves cc requested discussed reason given na
    todo tbd wip sorry oops
    """.split()
)


def reason_among(paragraphs: Iterable[str], what: str) -> str:
    """Gives the paragraph that is labelled as the reason, or else the first that says anything. `what` was reverted."""
    labels = [(text, _LABEL.match(text)) for text in paragraphs]
    for text, label in labels:
        reason = text[label.end() :].strip() if label else ""
        if reason and _says_something_new(reason, what):
            return reason.removeprefix("- ")
    for text, label in labels:
        reason = re.sub("^which ", "it ", _CONNECTIVE.sub("", text))
        if (
            not label
            and _says_something_new(reason, what)
            and (len(words_of(reason)) > 1 or _SAYS_HARM.search(reason.lower()))
        ):
            return reason
    return ""


def _says_something_new(text: str, what: str) -> bool:
    return bool(set(words_of(text)) - _FILLER - set(words_of(what)))
