"""Picks the sentence of a message that best tells a fault's cause or harm."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from gitkb.lessons.mining.messages import sentences_of
from gitkb.lessons.mining.signs import REMEDY_LABEL, Signs, is_remedy, may_tell_of_a_fault, signs_in
from gitkb.lessons.mining.vocabulary import Words
from gitkb.lessons.syntax.paragraphs import unwrapped
from gitkb.lessons.syntax.tags import BULLET

_PARAGRAPHS_READ = 6
_MAX_LENGTH = 450
_MIN_WORDS = 4
_MIN_JAPANESE_LENGTH = 10
_LEAST_POINTS = 2
_FOR_A_REMEDY = -3
_FOR_AN_ASIDE = -2
_FOR_A_LOOSE_END = -2

_BULLET = re.compile(rf" {{0,3}}{BULLET}")
_LABEL = re.compile(
    r"(?i)\W{0,2}(?:problem|issue|(?:root )?cause|reason|symptom|bug|why|原因|問題|現象|理由)\W{0,2}[:：][* ]*"
)
_ANY_LABEL = re.compile(f"{_LABEL.pattern}|{REMEDY_LABEL}")
# Japanese authors often end a sentence with the line, and with no full stop.
_JAPANESE_ENDINGS = ("た", "ます", "です", "ません", "ない", "いる", "しまう")
_HIRAGANA = re.compile("[\u3041-\u309f、。]")
# It says what the new code is for, or what the author chose.
_PURPOSE = re.compile(
    r"(?i)^(?:ensure|clear|made|try|correctly|I)\b|ために"
    r"|\b(?:so (?:that|as|long|it|we|I|they|let|just|use|make|add|do|don't)|now|should|we can|(?:to|will) avoid)\b"
)
_REFERS_BACK = re.compile(
    r"(?i)(?:this|that|these|those|it|they|such|so|but|however|thus|hence|therefore|otherwise|then|which|and|all of"
    r"|as a result|doing so|in turn|in (?:this|that|such|these)|because of|(?:when|if) (?:this|that|so)|unfortunately"
    r"|the latter|sometimes this|before that|\w+ \w+ (?:therefore|then))\b(?! (?:commit|patch|change|pr|fix\w*)\b)"
    r"|その|これ|この|それ|結果|しかし"
)
# A side remark, or the history of the fault as a list of commits.
_ASIDE = re.compile(r"^(?:Also|Furthermore|Besides|Note|While at it|That also)\b| [0-9a-f]{7,40} \(")
_PASTED = re.compile(r":\d+:|0x[0-9a-f]{6}|==\d|\^~|====|----")
# Python projects paste their change log's entry, in Sphinx's markup.
_SPHINX_TICKET = re.compile(r":ticket:`(\d+)`")
_SPHINX_ROLE = re.compile(r":(?:[a-z]+:){1,2}`(?:~|_\w+\.|\.)*")


class Passage(NamedTuple):
    text: str
    points: int


class _Sentence(NamedTuple):
    text: str
    signs: Signs
    is_usable: bool


def best_passage(prose: Sequence[list[str]]) -> Passage | None:
    """Prefers an early one, since authors tell the fault first, and then the remedy and their asides."""
    passages: list[Passage] = []
    for number, item in enumerate(islice(_list_items(prose), _PARAGRAPHS_READ)):
        if any(map(_LABEL.match, item)) or may_tell_of_a_fault(Words("\n".join(item))):
            passages += _passages([_read(sentence) for sentence in plain_sentences(item)], number)
    best = max(passages, key=lambda passage: passage.points, default=None)
    return best if best and best.points >= _LEAST_POINTS else None


def opening_cause(prose: Sequence[list[str]], *, harm_is_known: bool) -> str:
    """Gives the body's first sentence if it tells how the fault came about, in whatever tense and words."""
    sentences = plain_sentences(next(_list_items(prose), []))
    if not sentences:
        return ""
    first = _read(sentences[0])
    tells_how = first.signs.cause or (harm_is_known and first.signs.condition)
    tells_the_remedy = is_remedy(first.text) or _PURPOSE.search(first.text)
    return first.text if first.is_usable and tells_how and not tells_the_remedy else ""


def plain_sentences(lines: Sequence[str]) -> list[str]:
    text = unwrapped(lines)
    if ":`" in text:
        text = _SPHINX_ROLE.sub("`", _SPHINX_TICKET.sub(r"#\1", text))
    return sentences_of(text)


def _list_items(prose: Sequence[list[str]]) -> Iterator[list[str]]:
    """Yields the paragraphs, split into their items. An indented one is a pasted log or code, and is skipped."""
    for paragraph in prose:
        if paragraph[0].startswith(("    ", "\t")):
            continue
        item: list[str] = []
        for line in paragraph:
            bullet = _BULLET.match(line)
            if item and (bullet or _starts_anew(item[-1], line)):
                yield item
                item = []
            item.append(line[bullet.end() :] if bullet else line)
        yield item


def _starts_anew(above: str, line: str) -> bool:
    if above.endswith(_JAPANESE_ENDINGS):
        return not _HIRAGANA.match(line)
    return not line[0].islower() and bool(_ANY_LABEL.match(line))


def _read(sentence: str) -> _Sentence:
    signs = signs_in(sentence)
    label = _LABEL.match(sentence)
    if label:
        sentence = sentence[label.end() :]
        signs = signs._replace(cause=True, fault_tense=True)
    return _Sentence(sentence, signs, not signs.chatter and _is_a_statement(sentence))


def _is_a_statement(sentence: str) -> bool:
    if len(sentence) > _MAX_LENGTH or sentence.endswith((":", "?", "？", ";", "{", "}")) or _PASTED.search(sentence):
        return False
    return len(sentence.split()) >= _MIN_WORDS or (not sentence.isascii() and len(sentence) >= _MIN_JAPANESE_LENGTH)


def _passages(sentences: Sequence[_Sentence], paragraph: int) -> Iterator[Passage]:
    """Yields each sentence that tells of a fault, with the one before it where that is needed or adds to it."""
    for number, sentence in enumerate(sentences):
        if not sentence.is_usable or not sentence.signs.tell_of_a_fault:
            continue
        text = sentence.text
        points = sentence.signs.points - paragraph // 2
        if is_remedy(text):
            points += _FOR_A_REMEDY
        if _ASIDE.search(text):
            points += _FOR_AN_ASIDE
        start = number
        if number and _leads_up_to(sentences[number - 1], sentence):
            start -= 1
            text = _joined(sentences[start].text, text)
        # At the very start of the body, `This` or `It` points at the subject.
        if (paragraph or start) and _REFERS_BACK.match(text):
            points += _FOR_A_LOOSE_END
        yield Passage(text, points)


def _joined(first: str, second: str) -> str:
    return first + second if first.endswith("。") else f"{first} {second}"


def _leads_up_to(before: _Sentence, sentence: _Sentence) -> bool:
    if not before.is_usable or len(before.text) + len(sentence.text) >= _MAX_LENGTH:
        return False
    tells_the_fault = before.signs.fault_tense and not is_remedy(before.text)
    return tells_the_fault or bool(_REFERS_BACK.match(sentence.text))
