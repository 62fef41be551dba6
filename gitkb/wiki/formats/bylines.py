"""When a web page says that it was published and last changed."""

import json
import re
from collections.abc import Iterator
from itertools import islice

from lxml.html import HtmlElement

from gitkb.wiki.web.dates import Dated, Dates, agreed_day, parse_date

PUBLISHED, MODIFIED, UNLABELLED = "published", "modified", "unlabelled"
Stamp = tuple[str, str]  # which date, and its text

_META_NAMES = {
    **dict.fromkeys(("article:published_time", "og:article:published_time", "og:published_time"), PUBLISHED),
    **dict.fromkeys(("dc.date.issued", "dcterms.issued", "dc.date.created", "dcterms.created"), PUBLISHED),
    **dict.fromkeys(("pubdate", "publishdate", "publish_date", "publish-date", "publication_date"), PUBLISHED),
    **dict.fromkeys(("article:published", "article.published", "originalpublicationdate"), PUBLISHED),
    **dict.fromkeys(("citation_publication_date", "parsely-pub-date", "sailthru.date"), PUBLISHED),
    **dict.fromkeys(("article:modified_time", "og:article:modified_time", "og:updated_time"), MODIFIED),
    **dict.fromkeys(("dc.date.modified", "dcterms.modified", "article.updated", "article:modified"), MODIFIED),
    **dict.fromkeys(("dc.date", "dcterms.date", "date"), UNLABELLED),
}
_SCHEMA_KEYS = {"datePublished": PUBLISHED, "dateModified": MODIFIED}
_SCHEMA_TYPES = re.compile(r"Article|Posting|WebPage|Report|HowTo|Recipe")
_ELSEWHERE = re.compile(
    r"(?:^|[\s_/-])(?:comments?|commentlist|related|recommended|recent|popular|trending|teaser)(?:$|[\s_-])",
    re.IGNORECASE,
)
_LABELS = re.compile(
    r"(?:(?P<modified>\b(?:last )?(?:updated|modified)|(?:最終)?更新日?時?)"
    r"|\b(?:first |originally )?(?:published|posted)|\bdate(?= ?:)|(?:公開|投稿)日?時?)(?: on| at)? ?[:：]? ?",
    re.IGNORECASE,
)
_BYLINE_LENGTH = 120
_MAX_LINES = 5000


def page_dates(tree: HtmlElement) -> Dates:
    """Reads metadata first, then labelled bylines. A date on which the page disagrees with itself is unknown."""
    stated = [stamp for stamp in (*_meta(tree), *_linked_data(tree), *_marked_up(tree)) if parse_date(stamp[1])]
    written = list(_bylines(tree))
    modified = _settle(MODIFIED, stated, written)
    # An unlabelled date is the publication's, unless the page has named that day as the last change.
    changes = [text for kind, text in (*stated, *written) if kind == MODIFIED]
    loose = [text for kind, text in stated if kind == UNLABELLED]
    stated += [(PUBLISHED, text) for text in loose if not any(agreed_day([text, change]) for change in changes)]
    published = _settle(PUBLISHED, stated, written)
    if published and modified and modified.day < published.day:
        modified = None
    return Dates(published, modified)


def _settle(kind: str, stated: list[Stamp], written: list[Stamp]) -> Dated | None:
    in_metadata = [text for which, text in stated if which == kind]
    day = agreed_day(in_metadata + [text for which, text in written if which == kind])
    if not day:
        return None
    return Dated(day, "html-meta" if in_metadata else "html-body")


def _meta(tree: HtmlElement) -> Iterator[Stamp]:
    for meta in tree.iter("meta"):
        kind = _META_NAMES.get((meta.get("property") or meta.get("name") or "").lower())
        if kind:
            yield kind, meta.get("content", "")


def _linked_data(tree: HtmlElement) -> Iterator[Stamp]:
    for script in tree.xpath("//script[@type='application/ld+json']"):
        try:
            data = json.loads(script.text or "", strict=False)
        except (ValueError, RecursionError):
            continue
        # Deeper objects are comments, images and other articles.
        things = [thing for top in _objects(data) for thing in (top, *_objects(top.get("@graph")))]
        for thing in things:
            if _SCHEMA_TYPES.search(str(thing.get("@type"))):
                yield from ((kind, str(thing[key])) for key, kind in _SCHEMA_KEYS.items() if key in thing)


def _objects(data: object) -> list[dict[str, object]]:
    return [item for item in (data if isinstance(data, list) else [data]) if isinstance(item, dict)]


def _marked_up(tree: HtmlElement) -> Iterator[Stamp]:
    unlabelled = []
    marked = "//time | //*[contains(@itemprop, 'date')] | //abbr[contains(@class, 'published')]"
    for element in tree.xpath(marked)[:_MAX_LINES]:
        if _is_elsewhere(element):
            continue
        text = element.get("datetime") or element.get("content") or element.get("title") or element.text_content()
        kinds = [kind for key, kind in _SCHEMA_KEYS.items() if key in element.get("itemprop", "")]
        if kinds:
            yield from ((kind, text) for kind in kinds)
        elif element.tag in ("time", "abbr") and element.xpath("ancestor::article | ancestor::main"):
            kind = _labelled(element)
            if kind:
                yield kind, text
            elif len(_line(element.getparent())) <= _BYLINE_LENGTH or not (element.getparent().text or "").strip():
                unlabelled.append(text)
    # Several different ones are a list of posts or events.
    if agreed_day(unlabelled):
        yield UNLABELLED, unlabelled[0]


def _labelled(time: HtmlElement) -> str | None:
    previous = time.getprevious()
    before = time.getparent().text if previous is None else (previous.tail or "").strip() or previous.text_content()
    lead = " ".join((before or "").split())[-40:]
    labels = [label for label in _LABELS.finditer(lead) if label.end() == len(lead)]
    label = labels[0] if labels else _LABELS.match(_line(time))
    if label:
        return MODIFIED if label["modified"] else PUBLISHED
    classes = time.get("class", "").lower()
    if "publish" in classes or "entry-date" in classes or time.get("pubdate") is not None:
        return PUBLISHED
    return MODIFIED if "update" in classes or "modif" in classes else None


def _bylines(tree: HtmlElement) -> Iterator[Stamp]:
    for element in islice(tree.iter("p", "div", "span", "li", "small", "header", "footer", "address"), _MAX_LINES):
        if len(element) > 8:
            continue
        line = _line(element)
        if len(line) > _BYLINE_LENGTH:
            continue
        for label in _LABELS.finditer(line):
            # In "the paper was published on ..." the label follows a word: that is prose about something else.
            starts_a_phrase = label[0][0].isupper() or not re.search(r"[^\W\d] ?$", line[: label.start()])
            rest = line[label.end() :]
            if starts_a_phrase and parse_date(rest) and not _is_elsewhere(element):
                yield (MODIFIED if label["modified"] else PUBLISHED), rest


def _line(element: HtmlElement) -> str:
    """Gives the start of the element's text, a little more than any byline holds."""
    words: list[str] = []
    for piece in islice(element.itertext(), 60):
        words += piece[:2000].split()
        if len(words) > _BYLINE_LENGTH:
            break
    return " ".join(words)


def _is_elsewhere(element: HtmlElement) -> bool:
    """Tells whether the element belongs to a comment, a teaser or an example, and not to the article."""
    for holder in (element, *element.iterancestors()):
        if holder.tag in ("aside", "nav", "blockquote", "pre", "code", "figure"):
            return True
        if holder.tag in ("body", "main") or holder.find("h1") is not None:
            return False
        if _ELSEWHERE.search(f"{holder.get('class', '')} {holder.get('id', '')} {holder.get('itemtype', '')}"):
            return True
    return False
