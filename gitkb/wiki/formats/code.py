"""Reads code out of the markup that highlighters wrap around it."""

import re
from collections.abc import Iterator

from lxml.html import HtmlElement

_LANGUAGE = re.compile(r"\b(?:language|lang|highlight-source|highlight)-([\w+#]+)")
_GUTTER = re.compile(r"(?i)line-?n(?:o|um)|gutter|blob-num|(?:^|[\s_-])ln[t\s-]|user-select: ?none|select-none")
_PREFORMATTED = re.compile(r"white-space: ?pre\b(?!-)")
_LINE_TAGS = ("div", "li", "p", "tr")
_LINE_CLASSES = {"line", "code-line", "token-line"}
_LINE_HOLDERS = ("ol", "ul", "table", "tbody", "tr")


def fenced(code: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}{language}\n{code}\n{fence}"


def is_code_block(element: HtmlElement) -> bool:
    if element.tag == "table":
        return _is_listing(element)
    if element.tag == "code":
        return _stands_alone(element) and "\n" in code_text(element).strip()
    return element.tag == "pre" or (element.tag == "div" and bool(_PREFORMATTED.search(element.get("style", ""))))


def code_block(element: HtmlElement) -> str:
    holders = [*element.xpath(".//code | .//pre"), element, *list(element.iterancestors())[:2]]
    named = _LANGUAGE.search(" ".join(holder.get("class", "") for holder in holders))
    language = named[1] if named and named[1] not in ("default", "none") else ""
    code = code_text(element).strip("\n").rstrip()
    return fenced(code, language) if code else ""


def code_text(element: HtmlElement) -> str:
    return "".join(_pieces(element))


def is_line_numbers(element: HtmlElement) -> bool:
    """Tells whether the element holds nothing but numbers, and is named, styled or placed as a gutter."""
    is_gutter = _GUTTER.search(f"{element.get('class', '')} {element.get('style', '')}")
    if not is_gutter and not (element.tag == "td" and _is_beside_code(element)):
        return False
    return not re.search(r"[^\d\s.:|]", element.text_content())


def _is_beside_code(cell: HtmlElement) -> bool:
    return bool(cell.xpath("not(preceding-sibling::*) and .//pre and following-sibling::td//pre"))


def _is_listing(table: HtmlElement) -> bool:
    rows = table.xpath("./tr | ./*/tr")
    return bool(rows) and all(len(row) == 2 and is_line_numbers(row[0]) for row in rows)


def _stands_alone(code: HtmlElement) -> bool:
    parent = code.getparent()
    if parent.tag not in ("div", "figure", "section", "article", "main", "body"):
        return False
    previous = code.getprevious()
    before = parent.text if previous is None else previous.tail
    return not f"{before or ''}{code.tail or ''}".strip()


def _pieces(element: HtmlElement) -> Iterator[str]:
    has_text = element.tag not in _LINE_HOLDERS
    if has_text:
        yield element.text or ""
    for child in element:
        tail = (child.tail or "") if has_text else ""
        if child.tag == "br":
            yield "\n"
        elif child.tag != "button" and not is_line_numbers(child):
            inner = code_text(child)
            yield inner
            # Some highlighters make each line an element, and leave out the line feed.
            if _is_line(child) and not inner.endswith("\n") and not tail.startswith("\n"):
                yield "\n"
        yield tail


def _is_line(element: HtmlElement) -> bool:
    if element.tag in _LINE_TAGS:
        return True
    following = element.getnext()
    is_before_a_break = following is not None and following.tag == "br"
    return not is_before_a_break and not _LINE_CLASSES.isdisjoint(element.get("class", "").split())
