"""Renders Markdown as HTML that runs nothing, loads nothing, and links only to the web or to the site's own pages."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import cache
from html import escape
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

from gitkb.recall.model import WIKI
from gitkb.site.folder import fingerprint
from gitkb.site.model import Article
from gitkb.text.urls import URL_PATTERN
from gitkb.wiki.markup.claims import CITATION, MARK, WIKILINK, citations, link_slug
from gitkb.wiki.storage.pages import slug_of

MAX_RENDERED = 200_000  # Characters. A longer page is shown as plain text.
_MAX_URL_LENGTH = 2000
# Some lexers slow down badly on long input, so longer code is shown without colour.
_MAX_COLOURED = 5000
_MAX_COLOURED_LINE = 300
_LINKABLE = re.compile(
    rf" ?(?P<citation>{CITATION.pattern}|^raw/\S{{1,300}}$|^\[\[raw/[^\[\]]{{1,500}}\]\]$)"
    rf"|(?P<page>{WIKILINK.pattern})|(?P<url>{URL_PATTERN})|(?P<outdated>{MARK.pattern.removesuffix(' ?$')})"
)
_CHECKBOX = re.compile(r"\[([ xX])\] ")


class Renderer:
    def __init__(self, articles: Sequence[Article]) -> None:
        self._by_path = {article.path: article.link for article in articles if article.path}
        self._by_slug = {slug_of(path): link for path, link in self._by_path.items() if link.type == WIKI}
        self._parser = MarkdownIt("commonmark", {"html": False, "highlight": _coloured})
        self._parser.enable(["table", "strikethrough"])
        # Until then an escaped character is a token of its own, so what was escaped cannot pass for a mark.
        self._parser.core.ruler.before("text_join", "site", self._rewrite)
        self._slugs_version, self._paths_version = fingerprint(self._by_slug), fingerprint(self._by_path)

    def links_version(self, article: Article) -> str:
        """Changes whenever a link in the article's text may lead somewhere else."""
        if "](" in article.markdown or "]:" in article.markdown:
            return self._paths_version
        return self._slugs_version if "[[" in article.markdown else ""

    def html(self, article: Article) -> str:
        if len(article.markdown) > MAX_RENDERED:
            return f'<pre class="plain">{escape(article.markdown)}</pre>'
        html: str = self._parser.render(article.markdown, {"article": article})
        return html

    def _rewrite(self, state: StateCore) -> None:
        article: Article = state.env["article"]
        for number, block in enumerate(state.tokens):
            if block.tag == "h1":  # The title is the page's one first-level heading.
                block.tag = "h2"
            elif block.children:
                children = list(self._with_safe_links(block.children, article))
                is_item = number > 1 and state.tokens[number - 2].type == "list_item_open"
                block.children = _with_checkbox(children) if is_item else children

    def _with_safe_links(self, tokens: Sequence[Token], article: Article) -> Iterator[Token]:
        closing = ""  # The end tag of the link that is open.
        for token in tokens:
            if token.type == "link_open":
                href = self._safe_href(str(token.attrs["href"]), article)
                if href:
                    opening, closing = _opening_tag(href), "</a>"
                else:
                    opening, closing = '<span class="dead" title="This link leads to no page here">', "</span>"
                yield _html(opening)
            elif token.type == "link_close":
                yield _html(closing)
                closing = ""
            elif token.type == "image":
                href = "" if closing else self._safe_href(str(token.attrs["src"]), article)
                yield _html(_link(href, f"Image: {token.content}" if token.content else "Image"))
            elif token.type == "text" and not closing:
                yield from self._linkified(token.content, article)
            else:
                yield token

    def _linkified(self, text: str, article: Article) -> Iterator[Token]:
        """Makes links of wiki links, citations and bare URLs. One that leads nowhere stays as it was written."""
        start = 0
        for mark in _LINKABLE.finditer(text):
            if mark["citation"]:
                html = _citation(mark["citation"], article)
            elif mark["outdated"]:
                html = f' <span class="badge doubt">{escape(mark["outdated"].strip(" ()（）"))}</span>'
            elif mark["page"]:
                html = self._wiki_link(mark["page"])
            else:
                html = _link(self._safe_href(mark["url"], article), mark["url"])
            if html:
                yield _plain(text[start : mark.start()])
                yield _html(html)
                start = mark.end()
        yield _plain(text[start:])

    def _wiki_link(self, mark: str) -> str:
        link = self._by_slug.get(link_slug(mark))
        if not link:
            return ""
        _, _, label = mark[2:-2].partition("|")
        return _link(f"../{link.address}", label or link.title)

    def _safe_href(self, url: str, article: Article) -> str:
        """Gives the address that a link may have on the site, or no text if it may have none."""
        if re.match("(?i)https?://|mailto:", url):
            return url if len(url) <= _MAX_URL_LENGTH else ""
        path = posixpath.join(posixpath.dirname(article.path or ""), unquote(url.partition("#")[0]))
        path = posixpath.normpath(path).lstrip("/")
        link = self._by_path.get(path)
        if link:
            return f"../{link.address}"
        for number, cited in enumerate(article.cited, 1):
            if path.endswith(f"/{cited.raw}"):
                return f"#cited-{number}"
        return ""


def _citation(mark: str, article: Article) -> str:
    """Gives a numbered link to each cited raw. A table's cell may name one with no brackets."""
    numbers = {cited.raw: number for number, cited in enumerate(article.cited, 1)}
    if mark.startswith(("raw/", "[[raw/")):
        mark = f"| {mark} |"
    raws = [citation.raw for citation in citations(mark)]
    if not raws or not all(raw in numbers for raw in raws):
        return ""
    template = '&nbsp;<a class="cite" href="#cited-{0}" aria-label="Source {0}">{0}</a>'
    return "".join(template.format(numbers[raw]) for raw in raws)


def _with_checkbox(tokens: list[Token]) -> list[Token]:
    if not tokens or tokens[0].type != "text":
        return tokens
    box = _CHECKBOX.match(tokens[0].content)
    if not box:
        return tokens
    tokens[0].content = tokens[0].content[box.end() :]
    state = " checked" if box[1] != " " else ""
    return [_html(f'<label class="task"><input type="checkbox" disabled{state}> '), *tokens, _html("</label>")]


def _opening_tag(href: str) -> str:
    return f'<a href="{escape(href)}">'


def _link(href: str, text: str) -> str:
    return f"{_opening_tag(href)}{escape(text)}</a>" if href else f'<span class="dead">{escape(text)}</span>'


def _plain(text: str) -> Token:
    return Token("text", "", 0, content=text)


def _html(html: str) -> Token:
    return Token("html_inline", "", 0, content=html)


def _coloured(code: str, language: str, _attributes: str) -> str:
    """Gives no text where the code is to be escaped and shown as it is."""
    if len(code) > _MAX_COLOURED or max(map(len, code.split("\n"))) > _MAX_COLOURED_LINE:
        return ""
    lexer = _lexer(language.lower()) if language else None
    return highlight(code, lexer, _formatter()) if lexer else ""


@cache
def _lexer(language: str) -> Lexer | None:
    try:
        return get_lexer_by_name(language, stripnl=False)
    except ClassNotFound:
        return None


@cache
def _formatter() -> "HtmlFormatter[str]":
    return HtmlFormatter(nowrap=True)
