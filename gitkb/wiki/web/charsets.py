"""Turns the bytes of a source into text."""

from gitkb.text.plain import printable, unix_lines
from gitkb.wiki.web.errors import SourceError

_BINARY_SIGNATURES = (b"%PDF-", b"PK\x03\x04", b"\x89PNG", b"GIF8", b"\xff\xd8\xff", b"\x1f\x8b")


def decode(data: bytes, content_type: str, name: str) -> str:
    """Returns the text as a browser would read it, with LF line ends. A binary file is refused."""
    from w3lib.encoding import html_to_unicode

    _, text = html_to_unicode(content_type, data)
    if data.startswith(_BINARY_SIGNATURES) or _has_binary_nuls(text):
        raise SourceError(f"{name} is a binary file, not text", hint="convert it to Markdown and ingest that file")
    return printable(unix_lines(text))


def _has_binary_nuls(text: str) -> bool:
    """Markup survives a NUL that slipped into it, as in a feed. In anything else, one means binary data."""
    return text[:8192].count("\0") > (8 if text.lstrip().startswith("<") else 0)
