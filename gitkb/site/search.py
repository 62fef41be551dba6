"""The data that search reads in the browser. It is written as scripts, because a page on file:// may not fetch."""

import json
from collections.abc import Mapping, Sequence

from gitkb.site.folder import File
from gitkb.site.model import Article
from gitkb.text.plain import shorten
from gitkb.text.tokens import STOP_WORDS

MAX_SEARCHED = 20_000  # Characters of one page.
_SUMMARY_LENGTH = 180


def row(article: Article) -> dict[str, object]:
    """What a list shows and filters by. A field with nothing to say is left out."""
    fields = {
        "address": article.address,
        "type": article.type,
        "category": article.category,
        "title": article.title,
        "summary": shorten(article.summary, _SUMMARY_LENGTH),
        "day": article.day,
        "pending": article.path is None,
        "doubt": next(iter(article.doubts), ""),
        "files": article.files,
    }
    return {name: value for name, value in fields.items() if value}


def search_files(articles: Sequence[Article], texts: Mapping[str, str]) -> tuple[File, File]:
    """The rows, and the full texts, which are larger and are loaded only for a search."""
    searched = {}
    for article in articles:
        text = texts[article.address][:MAX_SEARCHED]
        names = " ".join(_names(article))
        searched[article.address] = f"{text}\n{names}"
    rows = {"rows": list(map(row, articles)), "stopWords": sorted(STOP_WORDS)}
    return _script("rows", rows), _script("texts", searched)


def _names(article: Article) -> list[str]:
    return [article.id, *(source.commit[:12] for source in article.sources)]


def _script(name: str, data: object) -> File:
    # JSON.parse reads a string much faster than the same data as a literal.
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    quoted = text.replace("\\", "\\\\").replace("'", "\\'").replace("<", "\\x3c")
    return File.of(f"assets/{name}.js", f"var gitkb{name.title()} = JSON.parse('{quoted}');")
