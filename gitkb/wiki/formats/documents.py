"""Tells what kind of document some bytes are, and reads it."""

from codecs import BOM_UTF8
from dataclasses import replace
from pathlib import PurePosixPath

from gitkb.wiki.formats.code import fenced
from gitkb.wiki.formats.extract import Article
from gitkb.wiki.reading.passages import first_heading
from gitkb.wiki.storage.raws import Raw
from gitkb.wiki.web.charsets import decode
from gitkb.wiki.web.dates import Dated, Dates

_PROSE = (".md", ".markdown", ".mdx", ".txt", "")
_RST = (".rst", ".rest", ".rst.txt")


def is_pdf(data: bytes) -> bool:
    """A script that serves one may print blank lines or a byte order mark first, which viewers forgive."""
    return data[:1024].removeprefix(BOM_UTF8).lstrip().startswith(b"%PDF-")


def from_file(data: bytes, path: str, name: str, content_type: str = "") -> Article:
    """Reads anything but a web page. `path` tells its kind, and `name` is for errors."""
    if is_pdf(data):
        from gitkb.wiki.formats.pdf import from_pdf

        return from_pdf(data, name)
    text = decode(data, content_type, name)
    if path.lower().endswith(_RST) or "rst" in content_type:
        from gitkb.wiki.formats.rst import from_rst

        article = from_rst(text, name)
        return replace(article, title=article.title or PurePosixPath(path).stem)
    return from_text(text, path, is_markdown="markdown" in content_type)


def from_text(text: str, path: str, origin: str = "manual", *, is_markdown: bool = False) -> Article:
    """Reads Markdown or plain text, whose own front matter may give a title and dates. Anything else is code."""
    file = PurePosixPath(path)
    ends_in_a_version = file.suffix[1:].isdigit()
    if not (is_markdown or ends_in_a_version or file.suffix.lower() in _PROSE):
        return Article(file.name, fenced(text.strip("\n"), file.suffix[1:] if file.suffix[1:].isalnum() else ""))
    given = Raw.parse("", text, toml=True)
    title = given.meta.get("title")
    days = (given.dates.published, given.dates.modified)
    dates = Dates(*(day and Dated(day.day, origin) for day in days))
    return Article(title if isinstance(title, str) else first_heading(given.body) or file.stem, given.body, dates)
