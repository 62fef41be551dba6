"""Reverts that say why: as git, GitHub, GitLab, Gerrit and Conventional Commits word them."""

import re

from gitkb.lessons.mining.messages import (
    Clue,
    Message,
    as_explanation,
    count_words,
    lead_of,
    prose_of,
    unwrapped,
    without_pull_number,
)

_WEIGHT = 5
_HASH = r"[0-9a-f]{7,64}\b"
# `abc1234`, `abc1234 ("subject")` as Linux cites a commit, or `abc1234 (subject, date)` as `--reference` does.
_CITED = rf"{_HASH}(?: \((?:\".{{1,300}}?\"|.{{1,300}}?, \d{{4}}-\d\d-\d\d)\)| \".{{1,300}}?\")?"
_FORMULA = re.compile(
    r"(?i)(?:^|(?<=[.:] )|(?<=。))(?:[-*] )?(?:"
    r"(?:this (?:commit |patch |change )?(?:partially |partly )?reverts?|reverts?)(?: the following)? "
    rf"(?:commits?:? (?:[-*] )?)?{_CITED}(?:(?:,? and|,|) (?:commit |[-*] )?{_CITED}){{0,50}}"
    rf"(?:, reversing changes made to {_CITED}|,? which (?:is|was) (?:upstream )?commit {_HASH}(?: upstream)?)?"
    r"|(?:this )?reverts (?:merge request |pull request |pr )?[\w./-]{0,200}[#!]\d+"
    r"|reverts https?://\S+"
    r")[.,:;]? ?"
)
_QUOTED_SUBJECT = re.compile(r'(?i)(?:\[[^\]]{1,40}\] |[\w()/-]{1,40}: )?revert:? ["“](?P<what>.+)["”](?P<rest>.*)')
_CONVENTIONAL_SUBJECT = re.compile(r"(?i)revert(?:\([^()]{1,100}\))?!?: (?P<what>.+)")
_PLAIN_SUBJECT = re.compile(r"(?i)(?:partially )?(?:revert(?:s|ed|ing)?(?: of)?|back ?out|roll ?back|undo)\b:? *")
_REAPPLIES = re.compile(r'(?i)(?:reapply|reland)\b|revert\^\d|revert:? ["“]?revert\b')
_REFERENCE = re.compile(rf"{_HASH} \((.{{1,300}}?), \d{{4}}-\d\d-\d\d\)")
_BECAUSE = re.compile(r"(?i),? (?=(?:because|since|due to|as it|which|it (?:breaks|broke|caused|causes)) )")
_LABEL = re.compile(
    r"(?i)\W{0,3}(?:reason(?: for (?:the )?revert(?:ing)?)?|revert reason|why|理由)\W{0,3}[:：]\W{0,2}(?= |$)"
)
_CONNECTIVE = re.compile(r"(?i)^[\s,:;.—–-]*(?:(?:because|since|as)(?! of| a | an | per| req| disc) )?")
_UNFILLED = re.compile(
    r"(?i)<insert reasoning here>|^\W{0,8}say why we are reverting.*|^(?:\* )?revert \".*\"(?: \(#\d+\))?$"
)


def is_revert(message: Message) -> bool:
    """`Revert to polling when offline` is a feature: without quotation marks, the body must name what it reverts."""
    subject = message.subject
    return bool(_QUOTED_SUBJECT.match(subject) or _CONVENTIONAL_SUBJECT.match(subject) or _formulas(message))


def reverted_commits(message: Message) -> list[str]:
    return [found[0].lower() for formula in _formulas(message) if (found := re.search(_HASH, formula))]


def revert_clue(message: Message) -> Clue | None:
    """None for a revert that gives no reason, and for one that brings a change back."""
    if _REAPPLIES.match(message.subject):
        return None
    prose = prose_of(message)
    what, aside = _read_subject(message)
    reason = lead_of(_reason([aside, *map(unwrapped, prose)]))
    if not reason:
        return None
    text = f'Reverted "{without_pull_number(what)}": {reason}' if what else f"Reverted a change: {reason}"
    return Clue("incident", text, _WEIGHT, as_explanation(prose, beside=text))


def _formulas(message: Message) -> list[str]:
    likely = (lines for lines in message.paragraphs if "revert" in "".join(lines).lower())
    return [formula for lines in likely for formula in _FORMULA.findall(unwrapped(lines))]


def _read_subject(message: Message) -> tuple[str, str]:
    """What was reverted, and any words of the subject that say why."""
    subject = message.subject
    if quoted := _QUOTED_SUBJECT.match(subject):
        rest = quoted["rest"].strip()
        rest = rest[1:-1] if rest.startswith("(") and rest.endswith(")") else rest
        # `on the release branch` and `and "another"` say what, not why.
        return quoted["what"], "" if re.match(r"(?i)(?:and|on|in|from|for|partially|temporarily)\b", rest) else rest
    if conventional := _CONVENTIONAL_SUBJECT.match(subject):
        subject = conventional["what"]
    elif plain := _PLAIN_SUBJECT.match(subject):
        subject = subject[plain.end() :]
    elif cited := _REFERENCE.search(" ".join(_formulas(message))):  # `git revert --reference` asks why in the title.
        return cited[1], subject
    what, *why = _BECAUSE.split(subject, maxsplit=1)
    return what, "".join(why)


def _reason(paragraphs: list[str]) -> str:
    """The paragraph that is labelled as the reason, or else the first that says anything."""
    texts = [_UNFILLED.sub("", _FORMULA.sub("", text).strip()).strip() for text in paragraphs]
    for text in texts:
        if (label := _LABEL.match(text)) and count_words(text[label.end() :]):
            return text[label.end() :].strip()
    for text in texts:
        reason = re.sub("^which ", "it ", _CONNECTIVE.sub("", text))
        if not _LABEL.match(text) and count_words(reason) > 1:
            return reason
    return ""
