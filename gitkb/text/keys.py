"""A lesson's id. This is a stored format: pages hold these ids, so the rules here never change."""

import re
import unicodedata

ID_PATTERN = "k[0-9a-f]{12}"

_CJK = "\u3000-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\uff00-\uffef"
_LAST_SOURCE_OPENING = r"(?is)(.*)[(（] ?source ?[:：]"


def lesson_id(kind: str, text: str) -> str:
    return id_of_key(kind, lesson_key(text))


def id_of_key(kind: str, key: str) -> str:
    import hashlib

    return "k" + hashlib.sha256(f"{kind}\n{key}".encode()).hexdigest()[:12]


def lesson_key(text: str) -> str:
    """The text without what rewrapping, a forge or a tidy colleague might change."""
    key, before = " ".join(unicodedata.normalize("NFKC", text).split()), None
    while key != before:
        before = key
        key = _without_pull_number(split_source(key)[0]).rstrip(" .。")
    key = without_spaces_in_cjk(key)
    return key[:1].lower() + key[1:]


def split_source(text: str) -> tuple[str, str | None]:
    """Splits `text (source: ...)` into the text and what the suffix says."""
    body = _without_pull_number(text.rstrip(" .。")).rstrip() if "source" in text.lower() else ""
    if not body.endswith((")", "）")) or not (opening := re.match(_LAST_SOURCE_OPENING, body)):
        return text, None
    source = body[opening.end() : -1].strip()
    closes_early = re.search(r"[)）]", re.sub(r"[(（][^()（）]*[)）]", "", source))
    is_citation = re.match(r"https?://", source)
    return (text, None) if closes_early or is_citation else (opening[1].rstrip(), source)


def _without_pull_number(text: str) -> str:
    if not text.endswith(")"):
        return text
    before, opening, number = text[:-1].rpartition("(#")
    return before if opening and len(number) <= 9 and number.isdecimal() else text


def without_spaces_in_cjk(text: str) -> str:
    return text if text.isascii() else re.sub(f"(?<=[{_CJK}]) (?=[{_CJK}])", "", text)


def join_wrapped(first: str, second: str) -> str:
    """Two lines of one sentence. Japanese wraps with no space."""
    return first[:-1] + without_spaces_in_cjk(f"{first[-1:]} {second[:1]}") + second[1:]
