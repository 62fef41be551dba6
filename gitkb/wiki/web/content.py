"""Rewrites the parts of a document that trafilatura would take for page furniture, or run together."""

import re

from lxml import etree
from lxml.html import HtmlElement

IN_ARTICLE = "ancestor::*[self::article or self::main or @role='main']"
_HEADING = "*[self::h1 or self::h2 or self::h3 or self::h4 or self::h5 or self::h6]"
_NOTE = re.compile(r"(?i)note|admonition|callout|warning|caution|danger|\btip\b|\btopic\b")


def protect_content(tree: HtmlElement) -> None:
    _forget_section_names(tree)
    for aside in tree.xpath(f"//aside[{IN_ARTICLE}]"):
        if _NOTE.search(" ".join(aside.get(name, "") for name in ("class", "role", "aria-label"))):
            aside.tag = "div"
            aside.attrib.clear()
    # A paragraph that is mostly links reads as a menu, but a menu does not end in a full stop.
    for paragraph in tree.xpath(f"//p[a][{IN_ARTICLE}]"):
        if (paragraph[-1].tail or "").rstrip().endswith((".", "。")):
            etree.strip_tags(paragraph, "a")
    # In bold, a term can be told from the first words of its definition.
    for term in tree.xpath("//dt[not(.//pre or .//table)]"):
        words = " ".join(term.text_content().split())
        term.clear(keep_tail=True)
        etree.SubElement(term, "b").text = words


def _forget_section_names(tree: HtmlElement) -> None:
    """Generators name a section after its heading, so "Authorization" would be dropped as an author's box."""
    outlines: dict[HtmlElement, list[HtmlElement]] = {}
    for section in tree.xpath(f"//*[self::section or self::div][@id][{_HEADING}][not(.//form)]"):
        if _letters(section.get("id")) == _letters(section.xpath(_HEADING)[0].text_content()):
            outlines.setdefault(section.getparent(), []).append(section)
    for parent, sections in outlines.items():
        # One or two beside an article are its comments and its related posts.
        is_outline = len(sections) > 2 or parent.xpath(f"self::*[self::section or @class='section'][{_HEADING}]")
        for section in sections:
            if is_outline or section.find("h1") is not None:
                del section.attrib["id"]


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text.lower()))
