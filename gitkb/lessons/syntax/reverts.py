"""Reads reverts: as git, the forges, Gerrit and Conventional Commits word them, or as people do by hand."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gitkb.lessons.syntax.paragraphs import Message, is_forge_merge, read_messages, unwrapped, without_pull_number

_MAX_TITLE_LENGTH = 1000

_HASH = r"[0-9a-f]{7,64}\b"
# `abc1234`, `abc1234 ("subject")` as Linux cites a commit, or `abc1234 (subject, date)` as `--reference` does.
_CITED = rf"`?{_HASH}`?(?: \((?:\".{{1,300}}?\"|.{{1,300}}?, \d{{4}}-\d\d-\d\d)\)| \".{{1,300}}?\")?"
# A formula is the sentence that says what is reverted, such as `This reverts commit abc1234.`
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
_GITS_FORMULA = re.compile(rf"(?i)(?:\* )?this reverts commit {_HASH}")
# Git's formula may follow a line that has no full stop, or an exclamation.
_BEFORE_GITS_FORMULA = re.compile(r"(?im)(?:^|(?<=! ))(?=[ \t*]*this\s+reverts\s+commit)")
_MAINLINE = re.compile(rf"(?i), reversing changes made to ({_HASH})")
_SAYS_WHAT_NOT_WHY = re.compile(r"(?i)(?:and|on|in|from|for|partially|temporarily)\b")


class Target(NamedTuple):
    """A commit that a message reverts, known by its hash, its subject or both."""

    commit: str = ""
    subject: str = ""  # Without a pull request's number.
    mainline: str = ""  # Of a merge, the parent whose side stays.
    is_certain: bool = True  # False for looser words than git's own, such as `Partially reverts abc1234`.


class Revert(NamedTuple):
    """All that one commit reverts. Most commits have no targets."""

    targets: list[Target]

    @property
    def certain_targets(self) -> list[Target]:
        return [target for target in self.targets if target.is_certain]


class RevertSubject(NamedTuple):
    what: str  # Empty where the subject does not say what was reverted.
    why: str = ""
    brings_back: bool = False


def read_revert(text: str) -> Revert:
    """Reads a whole commit message. Its subject counts only where it gives no hash for certain."""
    lowered = text.lower()
    if "revert" not in lowered and "reapply" not in lowered:
        return Revert([])
    messages = list(read_messages(text))
    revert = Revert([target for message in messages for target in _targets_by_hash(message)])
    # A forge's merge only repeats the title of the revert that it brings in.
    if revert.certain_targets or is_forge_merge(text):
        return revert
    return Revert(revert.targets + _targets_by_subject(messages[0]))


def is_revert(message: Message) -> bool:
    forms = (_QUOTED_SUBJECT, _CONVENTIONAL_SUBJECT, _SURE_SUBJECT)
    return any(form.match(message.subject) for form in forms) or bool(_formulas(message.paragraphs))


def holds_a_squashed_revert(message: Message) -> bool:
    """Tells whether a line of the body is a revert's subject."""
    return any(_quoted_subject(line) for lines in message.paragraphs for line in lines)


def without_formulas(text: str) -> str:
    return _FORMULA.sub("", text).strip()


def read_revert_subject(message: Message) -> RevertSubject:
    """Splits a revert's subject into what was reverted, and why."""
    subject = message.subject
    quoted = _QUOTED_SUBJECT.match(subject)
    if quoted:
        return _read_quoted(quoted)
    if _REAPPLIES.match(subject):
        return RevertSubject(subject, brings_back=True)

    conventional = _CONVENTIONAL_SUBJECT.match(subject)
    if conventional:  # A colon after it belongs to the reverted subject.
        return _split_at_reason(conventional, rf"(?i),? (?={_WHY})")
    plain = _PLAIN_SUBJECT.match(subject)
    if plain:
        return _split_at_reason(plain, rf"(?i),? (?={_WHY})|(?:: | [-–—] )(?=it |this )")

    cited = _REFERENCE.search(" ".join(_formulas(message.paragraphs)))
    if cited:  # `git revert --reference` asks for the reason in the title.
        return RevertSubject(cited[1], why=subject)
    return RevertSubject("")


def _formulas(paragraphs: Iterable[list[str]]) -> list[str]:
    formulas: list[str] = []
    for lines in paragraphs:
        if "revert" in "".join(lines).lower():
            formulas += _FORMULA.findall(unwrapped(lines))
    return formulas


def _targets_by_hash(message: Message) -> Iterator[Target]:
    """Pairs each hash with the subject that is quoted above it, since a rebase changes the hash."""
    subject = ""
    for passage in _passages(message):
        for line in passage:
            subject = _undone_subject(line) or subject
        for formula in _formulas([passage]):
            commit = re.search(f"(?i){_HASH}", formula)
            if not commit:
                continue
            merge = _MAINLINE.search(formula)
            mainline = merge[1] if merge else ""
            yield Target(commit[0].lower(), subject, mainline, is_certain=bool(_GITS_FORMULA.match(formula)))
            subject = ""


def _passages(message: Message) -> Iterator[list[str]]:
    """Yields the subject and the paragraphs, cut so that each of git's formulas starts a passage."""
    for lines in [[message.subject], *message.paragraphs]:
        for passage in _BEFORE_GITS_FORMULA.split("\n".join(lines)):
            yield passage.split("\n")


def _targets_by_subject(message: Message) -> list[Target]:
    """A squashed revert keeps only its title, and a Conventional Commit lists its hashes under `Refs:`."""
    conventional = _CONVENTIONAL_SUBJECT.match(message.subject)
    if not conventional:
        subject = _undone_subject(message.subject)
        is_gits_wording = message.subject.lower().startswith(('revert "', 'reapply "'))
        return [Target(subject=subject, is_certain=is_gits_wording)] if subject else []

    refs = [line for lines in message.paragraphs for line in lines if line.lower().startswith("refs:")]
    hashes = re.findall(rf"(?<!#)\b{_HASH}", " ".join(refs))
    if hashes:
        return [Target(commit) for commit in hashes]
    subject = message.subject[conventional.end() :].removeprefix('"').removesuffix('"')
    return [Target(subject=without_pull_number(subject))]


def _quoted_subject(line: str) -> re.Match[str] | None:
    return _QUOTED_SUBJECT.match(line.removeprefix("* "))


def _undone_subject(line: str) -> str:
    """Gives `X` for the line `Revert "X"`, `Revert "X"` for `Reapply "X"`, and nothing for any other."""
    quoted = _quoted_subject(line.lstrip()[:_MAX_TITLE_LENGTH])
    if not quoted:
        return ""
    inner = quoted["double"] or quoted["single"]
    if _turns(quoted) % 2 == 0:
        return f'Revert "{inner}"'
    return without_pull_number(inner.strip())


def _turns(quoted: re.Match[str]) -> int:
    """Counts how often the verb turns a change over: once for `Revert`, twice for `Reapply` and `Revert^2`."""
    verb, _, power = quoted["verb"].lower().partition("^")
    return int(power or 1) if verb == "revert" else 2


def _read_quoted(quoted: re.Match[str]) -> RevertSubject:
    why = quoted["rest"].strip()
    if why.startswith("(") and why.endswith(")"):
        why = why[1:-1]
    if _SAYS_WHAT_NOT_WHY.match(why):  # Such as `on the release branch`, or `and "another"`.
        why = ""

    turns = 0
    inner: re.Match[str] | None = quoted
    while inner:
        turns += _turns(inner)
        what = inner["double"] or inner["single"]
        inner = _QUOTED_SUBJECT.match(what)
    if _CONVENTIONAL_SUBJECT.match(what):
        turns += 1
    return RevertSubject(what, why, brings_back=turns % 2 == 0)


def _split_at_reason(verb: re.Match[str], separator: str) -> RevertSubject:
    subject = verb.string
    what, *why = re.split(separator, subject[verb.end() :], maxsplit=1)
    return RevertSubject(what or subject, "".join(why))
