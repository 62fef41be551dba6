"""The records of other conventions: Lore, CommitLore and contextual commits."""

import re
from collections.abc import Collection, Iterator
from itertools import chain
from typing import NamedTuple

from gitkb.lessons.mining.messages import TRAILER_LIKE, Clue, as_explanation, prose_of, words_of
from gitkb.lessons.syntax.paragraphs import Message, unwrapped
from gitkb.lessons.syntax.tags import BULLET


class _Kind(NamedTuple):
    type: str
    weight: int
    prefix: str = ""  # Without it, a rejected alternative would read as advice.


_ADVICE = _Kind("pattern", 9)
_BOUND = _Kind("reference", 7)
_ALTERNATIVE = _Kind("reference", 7, "Rejected: ")
KINDS = {
    "directive": _ADVICE,
    "warn": _ADVICE,
    "learned": _Kind("reference", 9),
    "constraint": _BOUND,
    "limit": _BOUND,
    "rejected": _ALTERNATIVE,
    "ruled-out": _ALTERNATIVE,
}

# `WARN:`, `warn(...)` and `limit:` are pasted logs, code and parameters.
_RECORD = re.compile(
    rf"(?i){BULLET}?(?!(?-i:WARN|limit))(?P<key>{'|'.join(KINDS)})"
    r"(?:(?<!warn)(?<!limit)\((?P<scope>[^()]{1,100})\))?(?::\s|:$|(?<=\)):|：)(?P<text>.*)"
)
_ENDS_A_RECORD = re.compile(rf"{BULLET}|---|#(?!\d)|\(cherry picked from")
_NOTHING_TO_SAY = re.compile(r"(?i)(?:none|n/a)\b(?! of)[\w .]{0,16}$|nothing \w+\.?$|<.*>$")


def record_clues(message: Message, captured_keys: Collection[str]) -> Iterator[Clue]:
    """Skips a trailer with one of `captured_keys`, which is a lesson already."""
    explanation = None
    paragraphs = [[message.subject], *message.paragraphs]
    for record, text in chain.from_iterable(map(_records, paragraphs)):
        key, scope = record["key"].lower(), record["scope"]
        is_captured = key in captured_keys and not scope
        if is_captured or len(words_of(text)) < 2 or _NOTHING_TO_SAY.match(text):
            continue
        if explanation is None:
            explanation = as_explanation(prose_of(message))
        kind = KINDS[key]
        yield Clue(kind.type, kind.prefix + text, kind.weight, explanation, scope)


def _records(paragraph: list[str]) -> Iterator[tuple[re.Match[str], str]]:
    in_prose = False
    for number, line in enumerate(paragraph):
        record = _RECORD.match(line)
        # Wrapping can put `constraint: ...` at the start of a line in mid-sentence.
        if record and (not in_prose or record["scope"] or record["key"].istitle()):
            end = number + 1
            while end < len(paragraph) and _runs_on(paragraph[end]):
                end += 1
            yield record, unwrapped([record["text"], *paragraph[number + 1 : end]])
        in_prose = not (record or TRAILER_LIKE.match(line) or line.endswith((".", "。")))


def _runs_on(line: str) -> bool:
    return not (TRAILER_LIKE.match(line) or _RECORD.match(line) or _ENDS_A_RECORD.match(line))
