"""Reads reverts: as git, the forges, Gerrit and Conventional Commits word them, or as people do by hand."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gitkb.lessons.syntax.japanese_reverts import reverted_hashes, reverted_subject
from gitkb.lessons.syntax.paragraphs import Message, is_forge_merge, read_messages, unwrapped, without_pull_number
from gitkb.lessons.syntax.revert_words import has_revert_word

_MAX_TITLE_LENGTH = 1000

_HASH = r"[0-9a-f]{7,64}\b"
# `abc1234`, `abc1234 ("subject")` as Linux cites a commit, or `abc1234 (subject, date)` as `--reference` does.
_CITED = rf"`?{_HASH}`?(?: \((?:\".{{1,300}}?\"|.{{1,300}}?, \d{{4}}-\d\d-\d\d)\)| \".{{1,300}}?\")?"
_UP_TO = r"(?:(?:\^|~1?)?\.\.\.?| through )"
_OPENING = r"(?i)(?:^|(?<=[.:;] )|(?<=。))(?:[-*] )?(?:this (?:commit |patch |change |pr )?)?"
_REVERTED = (
    rf"(?:(?:(?:commit|changeset)s?:? (?:[-*] )?)?{_CITED}"
    rf"(?:(?:(?:,? and|[,;]|) (?:commit |[-*] )?|{_UP_TO}){_CITED}){{0,50}}"
    rf"(?:, reversing changes made to {_CITED}|,? which (?:is|was) (?:upstream )?commit {_HASH}(?: upstream)?)?"
    r"|(?:merge request |pull request |pr )?[\w./-]{0,200}[#!]\d+"
    r"|https?://\S+"
    r")[.,:;]? ?"
)
# A formula is the sentence that says what is reverted, such as `This reverts commit abc1234.`
_FORMULA = re.compile(rf"{_OPENING}(?:partially |partly )?revert(?:s|ed)?(?: the following)? {_REVERTED}")
# `This is effectively a revert of abc1234` casts doubt on that commit, though its own commit is about something else.
_ANY_FORMULA = re.compile(
    rf"{_OPENING}(?:is |I |we )?(?:(?:partially|partly|effectively|essentially|fully|also|manually) )?"
    r"(?:an? )?(?:partial )?(?:revert(?:s|ed|ing)?|undo(?:es)?|back(?:s|ed)? out|rolls? ?back)"
    rf"(?: of)?(?: the(?: following)?)? {_REVERTED}"
)
_WHY = r"(?:because|since|due to|as it|which|it (?:breaks|broke|caused|causes)) "
# A branch, a ticket, a component or an emoji: `[1.2] `, `SHOP-4 `, `fix(cart): `, `:rewind: `.
_PREFIX = (
    r"(?:\[[^\]]{1,40}\]:? ?|[a-z]{2,10}-\d{1,9} (?:- )?|(?!revert):?[\w()/.!-]{1,40}(?::| -) "
    r"|pull request #\d{1,9}: |[^\w\x00-\x7f]{1,3} ?){0,3}"
)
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
# A formula may follow a line that has no full stop, or an exclamation.
_BEFORE_A_FORMULA = re.compile(
    rf"(?m)(?:^|(?<=! ))(?=[ \t*]*(?:(?i:this\s+reverts\s+commit)|(?:This r|R)evert(?:s|ed)? (?:commit )?`?{_HASH}))"
)
# What follows a hash in a formula, and names no further commit that is reverted.
_ASIDE = re.compile(r'(?i) \((?:".*?"|.*?, \d{4}-\d\d-\d\d)\)| ".*?"|, reversing .*| which .*|https?://\S+|\S*[#!]\d+')
_IN_PART = re.compile(r"(?i)\b(?:partial(?:ly)?|partly|in part|parts? of)\b")
_NARROWED = re.compile(r"\W{0,2}(?:commit )?(?:partial|partly|in part|s |changes? |only |except |if |once |when )")
_OPENS_A_LIST = re.compile(r"(?i)(?:this (?:commit |pr )?)?revert(?:s|ed|ing)?(?: the following| these)?(?: commits)?:")
_LISTED_HASH = re.compile(rf"(?:[-*] +|\d{{1,3}}[.)] +)?(?:commit )?`?({_HASH})")
_MAINLINE = re.compile(rf"(?i), reversing changes made to ({_HASH})")
_SAYS_WHAT_NOT_WHY = re.compile(r"(?i)(?:and|on|in|from|for|partially|temporarily)\b")


class Target(NamedTuple):
    """A commit that a message reverts, known by its hash, its subject or both."""

    commit: str = ""
    subject: str = ""  # Without a pull request's number.
    since: str = ""  # All that it has beyond this commit goes too: a merge's mainline, or the start of a range.
    is_certain: bool = True  # False where some of it may stand, as after `Partially reverts abc1234`.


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
    title: str = ""  # A subject in the author's own words, which may give the reason where the body does not.


def read_revert(text: str) -> Revert:
    """Reads a whole commit message. Its subject counts only where it gives no hash for certain."""
    if not has_revert_word(text):
        return Revert([])
    messages = list(read_messages(text))
    by_hash: dict[str, Target] = {}
    for message in messages:
        for target in [*_targets_by_hash(message), *map(Target, _listed_hashes(message))]:
            known = by_hash.get(target.commit)
            if not known or not known.is_certain:
                by_hash[target.commit] = target
    revert = Revert(list(by_hash.values()))
    # A forge's merge only repeats the title of the revert that it brings in.
    if revert.certain_targets or is_forge_merge(text):
        return revert
    by_subject = [target for message in messages for target in _targets_by_subject(message)]
    return Revert(revert.targets + by_subject)


def is_revert(message: Message, *, is_a_component: bool = False) -> bool:
    """Where the project has a component named revert, as git has, the prefix `revert:` proves nothing."""
    if _QUOTED_SUBJECT.match(message.subject) or _SURE_SUBJECT.match(message.subject):
        return True
    if _formulas(message.paragraphs):
        return True
    if not _CONVENTIONAL_SUBJECT.match(message.subject):
        return False
    return not is_a_component or bool(_referenced_hashes(message))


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
        return RevertSubject(cited[1], title=subject)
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
        if not has_revert_word(" ".join(passage)):
            continue
        for formula in _ANY_FORMULA.finditer(unwrapped(passage)):
            merge = _MAINLINE.search(formula[0])
            mainline = merge[1] if merge else ""
            is_certain = _is_outright(formula)
            cited = _ASIDE.sub("", formula[0]).lower().replace("`", "")
            range_starts = {end: start for start, end in re.findall(rf"({_HASH}){_UP_TO}({_HASH})", cited)}
            for commit in re.findall(rf"\b{_HASH}", cited):
                yield Target(commit, subject, range_starts.get(commit) or mainline, is_certain)
                subject = ""
        yield from map(Target, reverted_hashes(unwrapped(passage)))


def _is_outright(formula: re.Match[str]) -> bool:
    """Tells whether the whole commit is reverted, and now: not `partially`, and not `once the API is back`."""
    if _IN_PART.search(_ASIDE.sub("", formula[0])):
        return False
    ends_sentence = formula[0].rstrip().endswith(".")
    return ends_sentence or not _NARROWED.match(formula.string, formula.end())


def _listed_hashes(message: Message) -> Iterator[str]:
    """Yields the hash that starts each line under one such as `This reverts the following commits:`."""
    in_list = False
    for lines in message.paragraphs:
        for line in lines:
            listed = _LISTED_HASH.match(line.strip()) if in_list else None
            if listed:
                yield listed[1]
            elif not in_list or not line[0].isspace():  # An indented line goes on with the item above.
                in_list = bool(_OPENS_A_LIST.fullmatch(line.strip()))


def _passages(message: Message) -> Iterator[list[str]]:
    """Yields the subject and the paragraphs, cut so that a formula which starts a line starts a passage."""
    for lines in [[message.subject], *message.paragraphs]:
        for passage in _BEFORE_A_FORMULA.split("\n".join(lines)):
            yield passage.split("\n")


def _targets_by_subject(message: Message) -> list[Target]:
    """A squashed revert keeps only its title, and a Conventional Commit lists its hashes under `Refs:`."""
    subject = message.subject
    conventional = _CONVENTIONAL_SUBJECT.match(subject)
    if conventional:
        hashes = _referenced_hashes(message)
        if hashes:
            return [Target(commit) for commit in hashes]
        what = subject[conventional.end() :].removeprefix('"').removesuffix('"')
        return [Target(subject=without_pull_number(what))]

    quoted = _quoted_subject(subject)
    if quoted:
        is_certain = not _IN_PART.search(quoted["rest"])
        undone = _undone_subject(subject)
        # `Revert "A" and "B"`, unless that is one subject with quotes of its own.
        subjects = dict.fromkeys([undone, *re.split(r'"(?:,? and|,) "', undone)])
        return [Target(subject=each, is_certain=is_certain) for each in subjects]
    in_japanese = reverted_subject(subject)
    if in_japanese:
        return [Target(subject=without_pull_number(in_japanese))]
    unquoted = _SURE_SUBJECT.match(subject)
    return [Target(subject=subject[unquoted.end() :])] if unquoted else []


def _referenced_hashes(message: Message) -> list[str]:
    refs = [line for lines in message.paragraphs for line in lines if line.lower().startswith("refs:")]
    return re.findall(rf"(?<!#)\b{_HASH}", " ".join(refs))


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
