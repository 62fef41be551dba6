"""Finds the words by which a message says that it fixes something, why that went wrong, and what harm it did."""

import re
from functools import lru_cache
from typing import NamedTuple

from gitkb.lessons.mining.vocabulary import Vocabulary, Words

_ENGLISH_FIX_WORDS = "fix bug prevent avoid correct resolve repair regression crash leak deadlock"
_JAPANESE_FIX_WORDS = "修正 不具合 バグ 直し 直す 解消 解決 防ぐ 防止 回避 対策 問題"
# Git looks for these first, so that only some of the messages reach Python.
FIX_WORDS = (*_ENGLISH_FIX_WORDS.split(), *_JAPANESE_FIX_WORDS.split())

_FIX_IN_SUBJECT = Vocabulary(
    ", ".join(f"{word}*" for word in (*_ENGLISH_FIX_WORDS.split(), "bugfix", "hotfix")), _JAPANESE_FIX_WORDS
)
_FIX_IN_BODY = Vocabulary(
    "fixes, fixed, fixing, bugfix, fix this, fix that, fix it, fix by, to fix, the fix, this bug, the bug, resolves",
    "修正し 修正す 修正。 を修正 直した 解消し 解消す 不具合",
)
_CAUSE = Vocabulary(
    """because, cause*, causing, due to, lead to, leads to, led to, leading to, result in, results in, resulted in,
    resulting in, as a result, otherwise, since, so, therefore, thus, hence, meant, which means, which made, which left,
    leaving, making the, making them, problem is that, problem was, issue was, the reason, assume*, assuming, forgot,
    turns out, turned out""",
    "ため ので 原因 せいで により によって ことで 結果 起因 前提 ておらず",
)
_CONDITION = Vocabulary(
    "when, whenever, where, whereby, if, after, while, unless, until, without", "場合 とき 時に 際に すと ると たら"
)
_GRAVE_HARM = Vocabulary(
    """crash*, panic*, panicked, panicking, segfault*, segmentation fault, deadlock*, race*, racy, leak*, corrupt*,
    corruption, data loss, lose*, lost, losing, overflow*, underflow*, overrun*, hang, hangs, hanging, stuck, stall*,
    forever, indefinitely, infinite, endless, busy loop*, unbounded, use after free, double free*, out of bound*, oom,
    out of memory, nil pointer, null pointer, null deref, uninitialized, dangling, outage, vulnerable, vulnerability,
    injection, silently, exhaust*, starve*, ran dry, ran out of, charged twice, billed twice, double charge*""",
    """クラッシュ パニック デッドロック 競合 リーク 破損 消失 消え 失われ 障害 漏洩 漏えい 脆弱 枯渇 無限 ハング 二重
    落ち 固ま""",
)
_HARM = Vocabulary(
    """fail*, failure*, broke, broken, break*, wrong*, incorrect*, erroneous*, mistakenly, accidentally, inadvertently,
    unexpected*, regression*, stale, dropped, ignored, skipped, missed, duplicated, duplicates, twice, truncated, hung,
    overwritten, overwrote, never, invalid, inconsistent, spurious, garbage, garbled, timed out, rejected, blocked,
    an error, errors, an exception, raised, would raise, threw, was not, were not, did not, would not, could not,
    wasn't, weren't, didn't, wouldn't, couldn't, unable to, too early, too late, too many, too few, off by one""",
    """失敗 エラー 例外 誤っ 誤り 不正 不整合 壊れ 重複 欠落 漏れ ずれ 文字化け 古い 止ま 停止 タイムアウト てしま
    できな されな なかった""",
)
# The past and the conditional describe the fault. The present mostly describes the new code.
_FAULT_TENSE = Vocabulary(
    """was, were, had, did, would, could, might, wasn't, weren't, didn't, wouldn't, couldn't, previously, used to,
    before this, prior to this, caused, led, resulted, meant, left, kept, stayed, failed, broke, crashed, leaked""",
    "ていた でいた だった かった ました",
)
_CHATTER = Vocabulary(
    """thank*, thx, lgtm, sorry, oops, nit*, good catch, ptal, i think, i guess, i believe, i hope, i suspect,
    i could not, i forgot, i mistakenly, not sure, hopefully, maybe, luckily, apparently, reviewer*, code review,
    courtesy, reported by, found by, pointed out, test*, ci, travis, appveyor, fuzzer, harmless, no harm, is safe,
    no actual, not too, no functional, not a problem, accidentally pushed, accidentally committed,
    inadvertently committed, be committed, in theory, rare in practice, no known, not leaked, do not need,
    follow up change, theoretical*, false positive*, you're right, you are right, good point, as suggested""",
    "ありがとう おっしゃる すみません レビュー 指摘 たぶん テスト",
)
REMEDY_LABEL = r"\W{0,2}(?:fix|solution|対応|対策|修正|解決策?)(?:内容)?\W{0,2}[:：]"
_REMEDY = re.compile(
    r"(?i)(?:also,? )?(?:(?:this|the) (?:commit|patch|change|pr|fix)|to (?:fix|address|solve|resolve|prevent|avoid)"
    r"|.{0,200}\blet's|we now|now|instead|fix (?:this|it|that)|with this|as part of"
    r"|(?:add|use|make|move|remove|change|update|replace|switch)(?:e?d)?)\b"
    rf"|{REMEDY_LABEL}"
)


class Signs(NamedTuple):
    """What a text tells about a fault."""

    cause: bool
    condition: bool
    harm: bool
    grave_harm: bool
    fault_tense: bool
    chatter: bool  # It is about the review, the tests or the author's doubts.

    @property
    def tell_of_a_fault(self) -> bool:
        """A cause counts only in the tense of the fault: `because it is simpler` gives a reason for the change."""
        return self.harm or (self.cause and self.fault_tense)

    @property
    def points(self) -> int:
        cause = 2 if self.cause else self.condition
        harm = 3 if self.grave_harm else 2 * self.harm
        return cause + harm + 2 * self.fault_tense - 3 * self.chatter


def signs_in(text: str) -> Signs:
    words = Words(text)
    grave_harm = _GRAVE_HARM.occurs_in(words)
    return Signs(
        cause=_CAUSE.occurs_in(words),
        condition=_CONDITION.occurs_in(words),
        harm=grave_harm or _HARM.occurs_in(words),
        grave_harm=grave_harm,
        fault_tense=_FAULT_TENSE.occurs_in(words),
        chatter=_CHATTER.occurs_in(words),
    )


@lru_cache(maxsize=2)  # A subject is asked about before its message is read, and again after.
def says_fix(subject: str) -> bool:
    return _FIX_IN_SUBJECT.occurs_in(Words(subject))


def tells_of_a_fix(subject: str, message: str) -> bool:
    """Tells whether a message says that it fixes something, and may say what was wrong."""
    if says_fix(subject):
        words = Words(message)
        return _CAUSE.occurs_in(words) or may_tell_of_a_fault(words)
    lower = message.lower()
    # Splitting a whole message is the dearest step, and every English entry of `_FIX_IN_BODY` holds one of these.
    if message.isascii() and "fix" not in lower and "bug" not in lower and "resolves" not in lower:
        return False
    words = Words(message)
    return _FIX_IN_BODY.occurs_in(words) and may_tell_of_a_fault(words)


def may_tell_of_a_fault(words: Words) -> bool:
    """Answers as `Signs.tell_of_a_fault` does, and sooner."""
    if _HARM.occurs_in(words) or _GRAVE_HARM.occurs_in(words):
        return True
    return _CAUSE.occurs_in(words) and _FAULT_TENSE.occurs_in(words)


def is_remedy(sentence: str) -> bool:
    """Tells whether a sentence describes the change, and not what was wrong before it."""
    return bool(_REMEDY.match(sentence))
