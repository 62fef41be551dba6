"""Turns what people save and type into plain text that is safe to store and show."""

import codecs
import re

# Control characters, and the marks that make a terminal or an editor reorder or hide text.
_CONTROLS = dict.fromkeys(
    [*range(0x09), *range(0x0B, 0x20), *range(0x7F, 0xA0), *range(0x202A, 0x202F), *range(0x2066, 0x206A), 0xFEFF]
) | dict.fromkeys(range(0xE0000, 0xE0080))
_ESCAPE_SEQUENCE = r"\x1b\[[0-9;?]{0,32}[A-Za-z]"


def decode(data: bytes, errors: str = "replace") -> str:
    """Gives text with LF line ends and no byte order mark."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return unix_lines(data.decode("utf-16", "replace"))
    return unix_lines(data.removeprefix(codecs.BOM_UTF8).decode("utf-8", errors))


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def printable(text: str) -> str:
    """Drops control characters, apart from tabs and newlines, and replaces undecodable bytes."""
    if text.replace("\n", "").isprintable():
        return text
    text = re.sub(_ESCAPE_SEQUENCE, "", text).translate(_CONTROLS)
    return re.sub("[\ud800-\udfff\ufffe\uffff]", "\ufffd", text)


def one_line(text: str) -> str:
    line = " ".join(text.split())
    return line if line.isprintable() else " ".join(printable(line).split())


def shorten(text: str, limit: int) -> str:
    """Gives at most `limit` characters, cut at a word where there are words."""
    if len(text) <= limit:
        return text
    cut = text[: limit - 1]
    if " " in cut[limit // 2 :]:
        cut = cut.rpartition(" ")[0]
    return cut.rstrip(" ,;:、") + "…"


def command_line(*words: str) -> str:
    """Quotes a command for a hint, so that it runs as shown even if a path in it has spaces."""
    import shlex

    command = shlex.join(words)
    return f'"{command}"' if "'" in command else f"'{command}'"


def counted(number: int, noun: str, plural: str | None = None) -> str:
    if number != 1:
        noun = plural or f"{noun}s"
    return f"{number:,} {noun}"
