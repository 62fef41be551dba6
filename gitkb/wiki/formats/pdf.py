"""Reads the text of a PDF, under a heading for each page."""

import ctypes
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from itertools import chain, groupby, pairwise
from statistics import median_low
from typing import NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

from gitkb.text.plain import one_line, printable
from gitkb.wiki.formats.code import fenced
from gitkb.wiki.formats.extract import Article
from gitkb.wiki.formats.inline import as_prose, escaped
from gitkb.wiki.markup.labels import PAGE_HEADING
from gitkb.wiki.web.errors import SourceError

MAX_PAGES = 5000
MAX_CHARACTERS = 6_000_000
_LARGE = 1.15  # Times the height of the body's type.
_LONGEST_HEADING = 120
_HYPHEN = "\x02"  # PDFium's mark for one that ends a line.
_MONOSPACED = re.compile(rb"(?i)mono(?!type)|courier|consol|menlo|nimbusmon|(?:cm|sf|tx|t1x)(?:sl)?tt")
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
_BULLET = re.compile(r"[•◦▪●] ?")
_NO_TITLE = re.compile(r"(?i)untitled|^microsoft word|\.(?:docx?|dvi|pdf|tex|odt)$")


class _Line(NamedTuple):
    text: str
    left: float
    baseline: float
    height: float
    last_height: float
    pitch: float  # the width of each character if it is code, else 0


def from_pdf(data: bytes, name: str) -> Article:
    try:
        with closing(pypdfium2.PdfDocument(data)) as document:
            title = one_line(document.get_metadata_value("Title"))
            pages = list(_pages(document, name))
    except pypdfium2.PdfiumError as error:
        raise SourceError(f"{name} is a damaged PDF, or needs a password: {error}") from error
    first_line = next((lines[0].text for lines in pages if lines), None)
    if first_line is None:
        raise SourceError(f"{name} has no readable text: it may be a scan", "run OCR on it and ingest the result")
    body_height = _body_height(pages)
    texts = []
    for number, lines in enumerate(pages, 1):
        if lines:
            texts.append(f"## {PAGE_HEADING.format(number)}\n\n{_markdown(lines, body_height)}")
    has_title = title and not _NO_TITLE.search(title)
    return Article(title if has_title else first_line, "\n\n".join(texts), pdf_pages=len(pages))


def _pages(document: pypdfium2.PdfDocument, name: str) -> Iterator[list[_Line]]:
    too_large = SourceError(f"{name} is too large: the limit is {MAX_PAGES:,} pages and {MAX_CHARACTERS:,} characters")
    if len(document) > MAX_PAGES:
        raise too_large
    characters = 0
    for page in document:
        with closing(page), closing(page.get_textpage()) as text:
            characters += text.count_chars()
            if characters > MAX_CHARACTERS:
                raise too_large
            yield list(_lines(text))


def _lines(page: pypdfium2.PdfTextPage) -> Iterator[_Line]:
    # One by one, since the places in PDFium's whole text are not those of its characters.
    handle = page.raw
    text = "".join(chr(min(pdfium.FPDFText_GetUnicode(handle, at), 0x10FFFF)) for at in range(page.count_chars()))
    for found in re.finditer(rf"[^\s{_HYPHEN}][^\r\n{_HYPHEN}]*{_HYPHEN}?", text):
        start, end = found.start(), found.start() + len(found[0].rstrip())
        left, bottom, right, top = page.get_charbox(start, loose=True)
        is_code = all(_is_monospaced(page, at) for at in (start, (start + end) // 2, end - 1) if text[at] != " ")
        words = _with_scripts(page, text, range(start, end))
        _, last_bottom, _, last_top = page.get_charbox(end - 1, loose=True)
        yield _Line(
            words, left, _baseline(page, start), top - bottom, last_top - last_bottom, right - left if is_code else 0
        )


def _with_scripts(page: pypdfium2.PdfTextPage, text: str, places: range) -> str:
    """Marks a number that is raised or lowered beside another, so that 10 to the 6th never reads as 106."""
    pieces = []
    for at in places:
        if at > places.start and text[at - 1].isdigit() and (text[at].isdigit() or text[at] in "-−"):
            rise = _baseline(page, at) - _baseline(page, at - 1)
            left, bottom, _, top = page.get_charbox(at - 1, loose=True)
            is_upright = page.get_charbox(at, loose=True)[0] > left
            if is_upright and abs(rise) > (top - bottom) / 8:
                pieces.append("^" if rise > 0 else "_")
        pieces.append(text[at])
    joined = "".join(pieces).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return joined.translate(_LIGATURES)


def _baseline(page: pypdfium2.PdfTextPage, at: int) -> float:
    x, y = ctypes.c_double(), ctypes.c_double()
    pdfium.FPDFText_GetCharOrigin(page.raw, at, x, y)
    return y.value


def _is_monospaced(page: pypdfium2.PdfTextPage, at: int) -> bool:
    font = ctypes.create_string_buffer(256)
    pdfium.FPDFText_GetFontInfo(page.raw, at, font, len(font), None)
    return bool(_MONOSPACED.search(font.value))


def _body_height(pages: list[list[_Line]]) -> float:
    """Finds the size of type that most of the prose is set in."""
    characters: Counter[float] = Counter()
    for line in chain.from_iterable(pages):
        characters[round(line.height, 1)] += 0 if line.pitch else len(line.text)
    return max(characters, key=characters.__getitem__)


def _markdown(lines: list[_Line], body_height: float) -> str:
    if all(line.pitch for line in lines):  # A typescript, such as an RFC.
        lines = [line._replace(pitch=0) for line in lines]
    blocks = []
    for role, run in groupby(lines, key=lambda line: _role(line, body_height)):
        alike = list(run)
        words = one_line(" ".join(line.text for line in alike))
        if role == "code":
            blocks.append(_code(alike))
        elif role == "large" and len(words) <= _LONGEST_HEADING and not words.endswith((".", "。")):
            blocks.append(f"### {escaped(words)}")
        else:
            blocks += _paragraphs(alike)
    return "\n\n".join(blocks)


def _role(line: _Line, body_height: float) -> str:
    if line.pitch:
        return "code"
    # Both ends count, since a paragraph may open with a large initial.
    is_large = min(line.height, line.last_height) > _LARGE * body_height
    return "large" if is_large and not line.text.endswith(_HYPHEN) else "prose"


def _code(lines: list[_Line]) -> str:
    margin = min(line.left for line in lines)
    indented = (" " * min(round((line.left - margin) / line.pitch), 80) + line.text for line in lines)
    code = printable("\n".join(indented).replace(_HYPHEN, "-"))
    # The indent keeps a line of code from reading as the start of a page.
    return fenced(re.sub(rf"(?m)^(?=## {PAGE_HEADING.format('')})", " ", code))


def _paragraphs(lines: list[_Line]) -> list[str]:
    """A paragraph ends at a gap wider than the usual one, at a bullet, and after a short line such as a heading."""
    drops = [above.baseline - below.baseline for above, below in pairwise(lines)]
    usual_drop = median_low([drop for drop in drops if drop > 0] or [0])
    full_length = max(len(line.text) for line in lines)
    paragraphs = [lines[0].text]
    for above, line, drop in zip(lines, lines[1:], drops, strict=False):
        is_apart = drop > min(1.2 * usual_drop, 2.2 * line.height)
        is_new_size = abs(line.height - above.height) > line.height / 4
        is_after_short = len(above.text) < 0.6 * full_length and (is_new_size or not line.text[0].islower())
        if above.text.endswith(_HYPHEN):
            paragraphs[-1] = paragraphs[-1][:-1] + ("" if line.text[0].islower() else "-") + line.text
        elif is_apart or is_after_short or _BULLET.match(line.text):
            paragraphs.append(line.text)
        else:
            paragraphs[-1] += f" {line.text}"
    return [_paragraph(one_line(text.replace(_HYPHEN, "-"))) for text in paragraphs]


def _paragraph(text: str) -> str:
    bullet = _BULLET.match(text)
    return f"- {as_prose(escaped(text[bullet.end() :]))}" if bullet else as_prose(escaped(text))
