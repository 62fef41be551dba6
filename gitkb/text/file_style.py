"""Keeps the byte order mark, encoding and line ends of a file that gitkb edits for somebody.

Most editors change the text from `plain.decode` and write `saved_like(original, text)`. One that must leave mixed line
ends alone uses a `FileStyle`, and ends its own lines with `newline`.
"""

import codecs
from collections.abc import Iterable
from typing import NamedTuple

_ENCODING_OF_BOM = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


class FileStyle(NamedTuple):
    bom: bytes = b""
    newline: str = "\n"

    @classmethod
    def of(cls, data: bytes) -> "FileStyle":
        bom = next((bom for bom in _ENCODING_OF_BOM if data.startswith(bom)), b"")
        text = cls(bom).decode(data)
        return cls(bom, usual_newline(text))

    @property
    def encoding(self) -> str:
        return _ENCODING_OF_BOM.get(self.bom, "utf-8")

    def decode(self, data: bytes) -> str:
        """Drops the mark and leaves line ends as they are. Bytes that are not UTF-8 come back out of `encode`."""
        return data.removeprefix(self.bom).decode(self.encoding, self._errors)

    def encode(self, text: str) -> bytes:
        """Puts the mark back and leaves line ends as they are."""
        return self.bom + text.encode(self.encoding, self._errors)

    @property
    def _errors(self) -> str:
        return "surrogateescape" if self.encoding == "utf-8" else "replace"


def saved_like(original: bytes | None, text: str) -> bytes:
    """Encodes text that has LF line ends the way that `original` was saved. A new file gets plain UTF-8."""
    style = FileStyle.of(original or b"")
    return style.encode(text.replace("\n", style.newline))


def with_lines(original: bytes, lines: Iterable[str]) -> bytes:
    """Appends the lines that a file such as `.gitignore` lacks. A slash at either end makes no difference."""
    style = FileStyle.of(original)
    text = style.decode(original)
    present = {line.strip().strip("/") for line in text.splitlines()}
    missing = "".join(line + style.newline for line in lines if line.strip("/") not in present)
    if missing and text and not text.endswith(("\n", "\r")):
        text += style.newline
    return style.encode(text + missing)


def usual_newline(text: str) -> str:
    """Returns the line end that most lines have, and LF on a tie."""
    crlf = text.count("\r\n")
    counts = {"\n": text.count("\n") - crlf, "\r\n": crlf, "\r": text.count("\r") - crlf}
    return max(counts, key=lambda newline: counts[newline])
