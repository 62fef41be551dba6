"""Writes running text as Markdown, with every mark that bears on its meaning."""

import re

from lxml.html import HtmlElement

from gitkb.text.markdown import code
from gitkb.wiki.formats.code import code_text
from gitkb.wiki.formats.maths import tex

LINE_END = "\0"  # No parsed page holds one.
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
BLOCK_TAGS = frozenset(
    (
        *HEADINGS,
        *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "div", "dl"),
        *("dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "li", "main", "ol", "p"),
        *("pre", "section", "summary", "table", "td", "th", "tr", "ul"),
    )
)
_CODE_TAGS = ("code", "kbd", "pre", "samp", "tt")
_EMPHASIS = {"b": "**", "strong": "**", "em": "*", "i": "*"}
# An underscore inside a word is no emphasis, and people search for the word.
_MARKUP = re.compile(r"[\\`*<\[\]]|(?<![^\W_])_|_(?![^\W_])|~(?=~)|&(?=#?\w+;)")
_BLOCK_START = re.compile(r"^(?:\d{1,9}(?=[.)](?: |$))|(?=#{1,6}(?: |$)|>|[-=+ ]+$|[-+] ))")
_CJK = "[\\u3001-\\u30ff\\u3400-\\u9fff\\uff01-\\uff9f]"
# Japanese and Chinese have no spaces between words, so a line that wraps in the page's source makes none.
_WRAP_IN_CJK = re.compile(rf"(?<={_CJK})[ \t\r]*+\n[ \t\r\n]*+(?={_CJK})")
_HIDDEN = re.compile(r"display: ?none")
_NEEDS_NO_CARET = re.compile(r"st|nd|rd|th|[®™†‡]|\\\[.*\\\]|\\\*")


def escaped(text: str | None) -> str:
    return _MARKUP.sub(r"\\\g<0>", text or "")


def lines_of(markdown: str) -> list[str]:
    """Splits at each `LINE_END`, and collapses white space as a browser does."""
    lines = (" ".join(line.split()) for line in _WRAP_IN_CJK.sub("", markdown).split(LINE_END))
    return [line for line in lines if line]


def as_prose(line: str) -> str:
    """Keeps the line from reading as a heading, a list item, a quotation or a rule."""
    return _BLOCK_START.sub(r"\g<0>\\", line, count=1)


def is_struck(element: HtmlElement) -> bool:
    return element.tag in ("del", "s", "strike") or "line-through" in element.get("style", "")


def contents(element: HtmlElement) -> str:
    pieces = [escaped(element.text)]
    for child in element:
        pieces += [inline(child), escaped(child.tail)]
    return joined(pieces)


def joined(pieces: list[str]) -> str:
    """Joins pieces of one line. Two code spans that touch would read as one with backticks inside."""
    pieces = [piece for piece in pieces if piece]
    for index in range(1, len(pieces)):
        before, after = pieces[index - 1], pieces[index]
        if re.fullmatch(r"[^`\\]`", before[-2:]) and re.match("`[^`]", after):
            pieces[index - 1], pieces[index] = before[:-1], after[1:]
    return "".join(pieces)


def inline(element: HtmlElement) -> str:
    tag = element.tag
    if tag == "math":
        return f"${tex(element)}$"
    if tag == "img":
        return escaped(element.get("alt")) if _stands_for_text(element) else ""
    if _is_hidden(element):
        return ""
    text = _code_spans(element) if tag in _CODE_TAGS else contents(element)
    if is_struck(element):
        text = marked(text, "~~")
    elif tag in _EMPHASIS:
        text = marked(text, _EMPHASIS[tag])
    elif tag in ("sup", "sub"):
        text = _script(element, text.strip())
    elif tag == "q":
        text = f'"{text}"'
    elif tag == "rt":
        text = f"({text})"
    return f"{LINE_END}{text}{LINE_END}" if tag == "br" or tag in BLOCK_TAGS else text


def marked(text: str, mark: str) -> str:
    """Puts the mark around each line, inside its outer white space, where Markdown wants it."""
    lines = []
    for line in text.split(LINE_END):
        words = line.strip()
        lines.append(line.replace(words, f"{mark}{words}{mark}", 1) if words else line)
    return LINE_END.join(lines)


def _code_spans(element: HtmlElement) -> str:
    if element.tag == "pre":
        return LINE_END.join(code(line) for line in code_text(element).splitlines() if line.strip())
    if element.xpath(".//br | .//sup | .//sub | .//del | .//s | .//strike"):
        pieces = [_code_span(element.text)]
        for child in element:
            pieces += [inline(child), _code_span(child.tail)]
        return joined(pieces)
    return _code_span(code_text(element))


def _code_span(text: str | None) -> str:
    words = (text or "").strip()
    return (text or "").replace(words, code(words), 1) if words else text or ""


def _script(element: HtmlElement, text: str) -> str:
    """Sets a raised or lowered text apart, so that 10 to the 6th never reads as 106."""
    if not text or _NEEDS_NO_CARET.fullmatch(text):
        return text
    if element.xpath(".//a[contains(@href, '#')] | parent::a[contains(@href, '#')][not(text())]"):
        return rf"\[{text}\]"  # A footnote.
    sign = "^" if element.tag == "sup" else "_"
    is_clear = re.fullmatch(r"[-−+]?\w+", text) and not (element.tail or "")[:1].isalnum()
    return f"{sign}{text}" if is_clear else f"{sign}({text})"


def _stands_for_text(image: HtmlElement) -> bool:
    """A tick in a table and a formula are read. Wikipedia's picture of a formula only repeats its MathML."""
    name = image.get("class", "")
    is_in_a_cell = next(image.iterancestors("td", "th"), None) is not None
    return "math" in name.split() or (is_in_a_cell and "mwe-math" not in name)


def _is_hidden(element: HtmlElement) -> bool:
    is_hidden = element.get("hidden") is not None or _HIDDEN.search(element.get("style", ""))
    return element.tag == "rp" or (bool(is_hidden) and element.find(".//math") is None)
