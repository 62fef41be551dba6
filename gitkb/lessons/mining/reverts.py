"""Reverts that say why: as git, the forges, Gerrit and Conventional Commits word them, or as people do by hand."""

import re
from typing import NamedTuple

from gitkb.lessons.mining.messages import (
    Clue,
    Message,
    as_explanation,
    headed,
    lead_of,
    prose_of,
    unwrapped,
    without_pull_number,
)
from gitkb.lessons.mining.reasons import reason_among

_WEIGHT = 5
_HASH = r"[0-9a-f]{7,64}\b"
# `abc1234`, `abc1234 ("subject")` as Linux cites a commit, or `abc1234 (subject, date)` as `--reference` does.
_CITED = rf"`?{_HASH}`?(?: \((?:\".{{1,300}}?\"|.{{1,300}}?, \d{{4}}-\d\d-\d\d)\)| \".{{1,300}}?\")?"
_FORMULA = re.compile(
    r"(?i)(?:^|(?<=[.:;] )|(?<=。))(?:[-*] )?(?:this (?:commit |patch |change |pr )?)?(?:partially |partly )?"
    r"revert(?:s|ed)?(?: the following)? (?:"
    rf"(?:commits?:? (?:[-*] )?)?{_CITED}(?:(?:,? and|[,;]|) (?:commit |[-*] )?{_CITED}){{0,50}}"
    rf"(?:, reversing changes made to {_CITED}|,? which (?:is|was) (?:upstream )?commit {_HASH}(?: upstream)?)?"
    r"|(?:merge request |pull request |pr )?[\w./-]{0,200}[#!]\d+"
    r"|https?://\S+"
    r")[.,:;]? ?"
)
_WHY = r"(?:because|since|due to|as it|which|it (?:breaks|broke|caused|causes)) "
_PREFIX = r"(?:\[[^\]]{1,40}\] |(?!revert)[\w()/-]{1,40}: )?"
_QUOTED_SUBJECT = re.compile(
    rf"(?i){_PREFIX}(?P<verb>revert(?:\^\d\d?)?|re-?apply|re-?land):? "
    rf"""(?:["“](?P<double>.+?)["”](?=,? {_WHY}|[^"”]*$)|'(?P<single>.+)'(?!\w))(?P<rest>.*)"""
)
_CONVENTIONAL_SUBJECT = re.compile(r"(?i)revert(?:\([^()]{1,100}\))?!?: ")
_PLAIN_SUBJECT = re.compile(
    rf"(?i){_PREFIX}(?:partially )?(?:revert(?:s|ed|ing)?(?: of)?|back ?out|roll ?back|undo)\b:? *"
)
# `Revert to polling when offline` and `Revert button is hidden` are about a feature.
_SURE_SUBJECT = re.compile(r"(?i)revert(?:s|ed|ing)? (?!(?:to|back|on|if|when|button)\b)")
_REAPPLIES = re.compile(r"(?i)re-?(?:apply|land)\b|revert:? (?:of |the )*revert\b")
_REFERENCE = re.compile(rf"{_HASH} \((.{{1,300}}?), \d{{4}}-\d\d-\d\d\)")
_UNFILLED = re.compile(
    r"(?i)<insert reasoning here>|^\W{0,8}say why we are reverting.*|^(?:\* )?revert \".*\"(?: \(#\d+\))?$"
)


class _Subject(NamedTuple):
    what: str  # Empty where the subject does not say what was reverted.
    why: str = ""
    brings_back: bool = False


def is_revert(message: Message) -> bool:
    forms = (_QUOTED_SUBJECT, _CONVENTIONAL_SUBJECT, _SURE_SUBJECT)
    return any(form.match(message.subject) for form in forms) or bool(_formulas(message))


def reverted_commits(message: Message) -> list[str]:
    return [found[0].lower() for formula in _formulas(message) if (found := re.search(_HASH, formula))]


def revert_clue(message: Message) -> Clue | None:
    """None for a revert that gives no reason, and for one that brings a change back."""
    subject, prose = _read_subject(message), prose_of(message)
    if subject.brings_back or (not subject.what and _holds_a_squashed_revert(message)):
        return None
    texts = (
        _UNFILLED.sub("", _FORMULA.sub("", text).strip()).strip() for text in [subject.why, *map(unwrapped, prose)]
    )
    reason = lead_of(reason_among(texts, subject.what))
    if not reason:
        return None
    what = without_pull_number(subject.what)
    text = f'Reverted "{what}": {reason}' if what else headed(message.subject, reason)
    return Clue("incident", text, _WEIGHT, as_explanation(prose, beside=text))


def _formulas(message: Message) -> list[str]:
    likely = (lines for lines in message.paragraphs if "revert" in "".join(lines).lower())
    return [formula for lines in likely for formula in _FORMULA.findall(unwrapped(lines))]


def _holds_a_squashed_revert(message: Message) -> bool:
    """The prose around it is then about the branch's other work."""
    return any(_QUOTED_SUBJECT.match(line.removeprefix("* ")) for lines in message.paragraphs for line in lines)


def _read_subject(message: Message) -> _Subject:
    subject = message.subject
    if quoted := _QUOTED_SUBJECT.match(subject):
        return _read_quoted(quoted)
    if _REAPPLIES.match(subject):
        return _Subject(subject, brings_back=True)
    if conventional := _CONVENTIONAL_SUBJECT.match(subject):  # A colon after it belongs to the reverted subject.
        what, *why = re.split(rf"(?i),? (?={_WHY})", subject[conventional.end() :], maxsplit=1)
    elif plain := _PLAIN_SUBJECT.match(subject):
        what, *why = re.split(rf"(?i),? (?={_WHY})|(?:: | [-–—] )(?=it |this )", subject[plain.end() :], maxsplit=1)
    elif cited := _REFERENCE.search(" ".join(_formulas(message))):  # `git revert --reference` asks why in the title.
        what, why = cited[1], [subject]
    else:
        return _Subject("")
    return _Subject(what or subject, "".join(why))


def _read_quoted(quoted: re.Match[str]) -> _Subject:
    """`Revert "Revert "X""`, `Reapply "X"` and `Revert^2 "X"` all turn X over twice."""
    rest = quoted["rest"].strip()
    rest = rest[1:-1] if rest.startswith("(") and rest.endswith(")") else rest
    # `on the release branch` and `and "another"` say what, not why.
    why = "" if re.match(r"(?i)(?:and|on|in|from|for|partially|temporarily)\b", rest) else rest
    turns = 0
    inner: re.Match[str] | None = quoted
    while inner:
        verb, _, power = inner["verb"].lower().partition("^")
        turns += int(power or 1) if verb == "revert" else 2
        what = inner["double"] or inner["single"]
        inner = _QUOTED_SUBJECT.match(what)
    return _Subject(what, why, brings_back=(turns + bool(_CONVENTIONAL_SUBJECT.match(what))) % 2 == 0)
