"""Bytes to text. A snapshot is kept for good, so garbled text is refused rather than stored."""

import codecs
import re

from gitkb.text.plain import printable, unix_lines
from gitkb.wiki.web.errors import SourceError

_MARKS = ((codecs.BOM_UTF8, "utf-8-sig"), (codecs.BOM_UTF16_LE, "utf-16"), (codecs.BOM_UTF16_BE, "utf-16"))
_BINARY = (b"%PDF-", b"PK\x03\x04", b"\x89PNG", b"GIF8", b"\xff\xd8\xff", b"\x1f\x8b")
_LABEL = re.compile(rb"""(?:charset|encoding)\s{0,9}=\s{0,9}["']?([\w-]{1,40})""", re.IGNORECASE)
_DECLARATION = re.compile(rb"<(?:meta|\?xml)[^<>]{0,300}", re.IGNORECASE)
# Browsers read these labels as their supersets, and so pages rely on that.
_SUPERSETS = {
    **dict.fromkeys(("ascii", "iso8859-1"), "cp1252"),
    **dict.fromkeys(("shift_jis", "x-sjis", "windows-31j"), "cp932"),
    **dict.fromkeys(("gb2312", "gbk"), "gb18030"),
    "euc_kr": "cp949",
}


def decode(data: bytes, content_type: str, name: str) -> str:
    """The text with LF line ends, by its byte order mark, its declared charsets or, lacking both, detection."""
    marked = [charset for mark, charset in _MARKS if data.startswith(mark)]
    declared = marked or _declared(data, content_type)
    wide = any(charset.startswith("utf-16") for charset in declared)
    if data.startswith(_BINARY) or (b"\0" in data[:8192] and not wide):
        raise SourceError(f"{name} is a binary file, not text", hint="convert it to Markdown and ingest that file")
    text = _as_declared(data, declared)
    if text is None and not declared:
        text = _detected(data)
    if text is None:
        cause = f"is not valid in its declared charset, {declared[0]}" if declared else "has an unknown charset"
        raise SourceError(f"{name} {cause}", hint="save it as UTF-8 and ingest that file")
    return printable(unix_lines(text))


def _declared(data: bytes, content_type: str) -> list[str]:
    places = [content_type.encode(errors="replace"), *_DECLARATION.findall(data[:8192])]
    charsets = []
    for label in (found[1].decode().lower() for place in places if (found := _LABEL.search(place))):
        try:
            charset = codecs.lookup(_SUPERSETS.get(label, label)).name
        except LookupError:
            continue
        charsets.append(_SUPERSETS.get(charset, charset))
    # Servers announce Latin-1 by default, and nearly any bytes are valid in it.
    return sorted(dict.fromkeys(charsets), key=lambda charset: charset == "cp1252")


def _as_declared(data: bytes, declared: list[str]) -> str | None:
    # Text beyond ASCII is almost never valid UTF-8 by accident, whatever its label says.
    for charset in [*declared, "utf-8"] if data.isascii() else ["utf-8-sig", *declared]:
        try:
            text = data.decode(charset)
        except (UnicodeError, LookupError):
            continue
        if charset != "cp1252" or not _is_another_script(text):
            return text
    # A teaser cut in mid-character should not cost the whole page.
    text = data.decode("utf-8-sig", "replace")
    broken = text.count("\ufffd")
    return text if broken * 20 <= len(text) - len(text.encode("ascii", "ignore")) else None


def _is_another_script(text: str) -> bool:
    """Western words have an accent or two. Cyrillic or Japanese bytes read as Latin-1 give whole words of them."""
    runs = re.findall("[\xa1-\xff]+", text)
    return sum(len(run) for run in runs if len(set(run)) > 3) * 2 > sum(map(len, runs))


def _detected(data: bytes) -> str | None:
    from charset_normalizer import from_bytes

    guesses = from_bytes(data)
    best = guesses.best()
    if best is None:
        return None
    # Western text fits many code pages equally well, and browsers then take this one.
    western = (guess for guess in guesses if "cp1252" in guess.could_be_from_charset and guess.chaos <= best.chaos)
    return str(best if best.multi_byte_usage else next(western, best))
