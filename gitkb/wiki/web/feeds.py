"""RSS, Atom and JSON feeds, and sitemaps."""

import html
import io
import itertools
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urljoin
from xml.etree import ElementTree
from xml.parsers import expat

from w3lib.html import remove_tags

from gitkb.text.plain import one_line, printable
from gitkb.wiki.web.charsets import decode
from gitkb.wiki.web.dates import Dates, dated
from gitkb.wiki.web.errors import SourceError
from gitkb.wiki.web.fetch import GZIP_MAGIC, MIB, Fetcher, gunzip
from gitkb.wiki.web.urls import is_web_url

FEED, SITEMAP = "feed", "sitemap"
MAX_SITEMAP_SIZE = 50 * MIB  # the protocol's own limit
MAX_SITEMAPS = 50
_MAX_FEED_ELEMENTS, _MAX_SITEMAP_ELEMENTS = 200_000, 1_000_000
_ROOT = re.compile(r"(?s)(?>\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>]*>)*+<(?:\w+:)?(\w+)")
_JSON_FEED_VERSION = re.compile(r'"version"\s*:\s*"https?:[\\/]+jsonfeed\.org')
_CONTROL_REFERENCE = re.compile(r"(?i)&#(?:0*(?:[0-8]|1[124-9]|2\d|3[01])|x0*(?:[0-8bcef]|1[\da-f]));")


@dataclass(frozen=True)
class Entry:
    url: str
    title: str = ""
    summary: str = ""
    dates: Dates = field(default_factory=Dates)


class NotAPage(SourceError):
    """A feed or a sitemap stands where a page was expected."""

    def __init__(self, url: str, kind: str) -> None:
        super().__init__(f"{url} is a {kind}, not a page", f"'gitkb wiki ingest --feed {kind}:{url}' subscribes to it")
        self.kind = kind


class NotAFeed(SourceError):
    """A sitemap stands where a feed was expected."""


def kind_of(text: str) -> str:
    """Tells a feed or a sitemap by its root, or by holding nothing but URLs. Anything else is ""."""
    if _is_json_feed(text):
        return FEED
    first_lines = text[:8192].strip().split("\n")[:20]
    if all(is_web_url(line.strip()) for line in first_lines if line.strip()) and len(first_lines) > 1:
        return SITEMAP
    root = _ROOT.match(text[:8192])
    name = root[1] if root else ""
    if name in ("rss", "feed") or (name == "RDF" and "purl.org/rss" in text[:8192]):
        return FEED
    return SITEMAP if name in ("urlset", "sitemapindex") else ""


def _is_json_feed(text: str) -> bool:
    return text.lstrip().startswith("{") and bool(_JSON_FEED_VERSION.search(text))


def read_feed(fetcher: Fetcher, url: str) -> list[Entry]:
    answer = fetcher.get(url)
    text = decode(_unpacked(answer.body, url), answer.headers.get("content-type", ""), url)
    if kind_of(text) == SITEMAP:
        raise NotAFeed(f"{url} is a sitemap, not an RSS, Atom or JSON feed")
    return parse_feed(text, answer.url)


def _unpacked(body: bytes, url: str) -> bytes:
    return gunzip(body, MAX_SITEMAP_SIZE, url) if body.startswith(GZIP_MAGIC) else body


def parse_feed(text: str, url: str) -> list[Entry]:
    import feedparser

    if _is_json_feed(text):
        return _json_feed(text, url)
    if re.match(r"(?i)\s*<(?:!doctype )?html", text):
        raise SourceError(f"{url} is a web page, not an RSS, Atom or JSON feed")
    # feedparser alone would make something of half a feed.
    text = _checked_xml(text, url, _MAX_FEED_ELEMENTS)
    headers = {"content-type": "application/xml; charset=utf-8", "content-location": url}
    feed = feedparser.parse(io.BytesIO(text.encode()), response_headers=headers, sanitize_html=False)
    if not feed.get("version"):
        raise SourceError(f"{url} is not an RSS, Atom or JSON feed")
    entries = []
    # As plain dicts, because feedparser's own answer `updated` with `published`. Its parsed dates are guesses.
    for item in map(dict, feed.entries):
        dates = Dates(dated(item.get("published"), "feed-pubdate"), dated(item.get("updated"), "feed-pubdate"))
        link = _absolute(url, item.get("link", ""))
        if link:
            entries.append(Entry(link, _title(item), dates=dates))
    return entries


def _json_feed(text: str, url: str) -> list[Entry]:
    if text.count("{") > _MAX_FEED_ELEMENTS:
        raise SourceError(f"{url} is too large: the limit is {_MAX_FEED_ELEMENTS:,} JSON objects")
    try:
        items = json.loads(text, strict=False).get("items")
    except (ValueError, RecursionError) as error:
        raise SourceError(f"{url} is malformed JSON: {error}") from error
    if not isinstance(items, list):
        raise SourceError(f"{url} is a JSON feed without a list of items")
    entries = []
    for item in (item for item in items if isinstance(item, dict)):
        published, modified = (dated(item.get(key), "feed-pubdate") for key in ("date_published", "date_modified"))
        # An item without a URL often has one for its id.
        address = item.get("url") or (item["id"] if is_web_url(item.get("id")) else "")
        link = _absolute(url, str(address))
        if link:
            entries.append(Entry(link, one_line(str(item.get("title") or "")), dates=Dates(published, modified)))
    return entries


def _title(item: dict[str, Any]) -> str:
    title = item.get("title", "")
    if "html" in item.get("title_detail", {}).get("type", ""):
        title = html.unescape(remove_tags(title))
    return one_line(title)


def read_sitemap(fetcher: Fetcher, url: str) -> Iterator[Entry | SourceError]:
    """Yields the pages of a sitemap or of an index of sitemaps. One that fails is yielded as its error."""
    sitemaps = [url]
    for count, sitemap in enumerate(sitemaps):
        if count == MAX_SITEMAPS:
            yield SourceError(f"{url} lists over {MAX_SITEMAPS} sitemaps; the rest were not read")
            return
        try:
            body = fetcher.get(sitemap, size=MAX_SITEMAP_SIZE, discovered=sitemap != url).body
            pages, children = parse_sitemap(decode(_unpacked(body, sitemap), "", sitemap), sitemap)
        except SourceError as error:
            yield error
            continue
        yield from pages
        sitemaps += [child for child in dict.fromkeys(children[: MAX_SITEMAPS + 1]) if child not in sitemaps]


def parse_sitemap(text: str, url: str) -> tuple[list[Entry], list[str]]:
    """Gives the pages and the further sitemaps that it lists. A text sitemap has one URL on each line."""
    if "<" not in text[:8192]:
        return _text_sitemap(text, url), []
    try:
        root = ElementTree.fromstring(_checked_xml(text, url, _MAX_SITEMAP_ELEMENTS))
    except ElementTree.ParseError as error:
        raise SourceError(f"{url} is malformed XML: {error}") from error
    pages = []
    for page in root.iterfind("{*}url"):
        link = _absolute(url, page.findtext("{*}loc", ""))
        if link:
            pages.append(Entry(link, dates=Dates(modified=dated(page.findtext("{*}lastmod"), "sitemap-lastmod"))))
    links = (_absolute(url, loc.text or "") for loc in root.iterfind("{*}sitemap/{*}loc"))
    children = list(filter(None, links))
    if not pages and not children:
        raise SourceError(f"no <loc> found in {url}")
    return pages, children


def _text_sitemap(text: str, url: str) -> list[Entry]:
    if text.count("\n") > _MAX_SITEMAP_ELEMENTS:
        raise SourceError(f"{url} is too large: the limit is {_MAX_SITEMAP_ELEMENTS:,} lines")
    pages = [Entry(line) for line in map(str.strip, text.split("\n")) if is_web_url(line)]
    if not pages:
        raise SourceError(f"{url} is no sitemap: it is not XML, and no line is a URL")
    return pages


def _checked_xml(text: str, url: str, most_elements: int) -> str:
    """Gives well-formed XML that declares no entity, without its declaration, whose charset no longer applies."""

    def refuse_entity(*_: object) -> None:
        raise SourceError(f"refused {url}: it declares XML entities, which can expand without limit")

    def count_element(*_: object) -> None:
        if next(elements) > most_elements:
            raise SourceError(f"{url} is too large: the limit is {most_elements:,} XML elements")

    elements = itertools.count(1)
    text = re.sub(r"\A<\?xml\s[^>]{0,200}>", "", _CONTROL_REFERENCE.sub("", printable(text)).lstrip())
    parser = expat.ParserCreate()
    parser.EntityDeclHandler = refuse_entity
    parser.StartElementHandler = count_element
    try:
        parser.Parse(text.replace("&", " "), True)
    except (expat.ExpatError, ValueError) as error:
        raise SourceError(f"{url} is malformed XML: {error}") from error
    # A bare ampersand, like a control character, is common enough to forgive.
    pieces = re.split(r"(<!\[CDATA\[.*?(?:\]\]>|\Z))", text, flags=re.DOTALL)
    pieces[::2] = [re.sub(r"&(?!#?\w{1,10};)", "&amp;", piece) for piece in pieces[::2]]
    return "".join(pieces)


def _absolute(base: str, link: str) -> str | None:
    try:
        url = urljoin(base, link.strip().replace(" ", "%20"))
    except ValueError:
        return None
    return url if link.strip() and is_web_url(url) else None
