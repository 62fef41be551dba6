"""The data that search reads in the browser. It is written as scripts, because a page on file:// may not fetch."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence

from gitkb.recall.doubts import DISCOUNTS
from gitkb.site.folder import File
from gitkb.site.model import Article
from gitkb.store.fulltext.terms import search_words, spellings_of, terms_of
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
        "trust": _trust(article),
        "replacedBy": [link.address for link in article.replaced_by],
        "files": article.files,
    }
    return {name: value for name, value in fields.items() if value}


def _trust(article: Article) -> float | None:
    """Gives what is left of its score for the worst doubt."""
    return min((share for doubt, share in DISCOUNTS.items() if doubt in article.doubts), default=None)


def search_files(articles: Sequence[Article], texts: Mapping[str, str]) -> tuple[File, File]:
    """The rows, and the full texts, which are larger and are loaded only for a search."""
    searched = {}
    for article in articles:
        text = texts[article.address][:MAX_SEARCHED]
        searched[article.address] = "\n".join([*_names(article), *article.guards, text])
    shown = [" ".join([article.title, article.type, article.category, *article.files]) for article in articles]
    rows = {"rows": list(map(row, articles)), "stopWords": sorted(STOP_WORDS)}
    return _script("rows", rows), _script("texts", {"texts": searched, "stems": _stems([*shown, *searched.values()])})


def _names(article: Article) -> list[str]:
    commits = [source.commit for source in article.sources if source.commit]
    return list(dict.fromkeys([article.id, *article.other_names, *commits]))


def _stems(texts: Sequence[str]) -> list[list[str]]:
    """Pairs each spelling with the stem that `gitkb search` gives it, the commonest first."""
    holders: Counter[str] = Counter()
    for text in texts:
        holders.update(set(text.split()))
    counts: Counter[tuple[str, str]] = Counter()
    for piece, count in holders.items():
        for word in search_words(piece):
            for pair in zip(spellings_of(word), terms_of(word), strict=False):
                counts[pair] += count
    return [list(pair) for pair in sorted(counts, key=lambda pair: (-counts[pair], pair))]


def _script(name: str, data: object) -> File:
    # JSON.parse reads a string much faster than the same data as a literal.
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    quoted = text.replace("\\", "\\\\").replace("'", "\\'").replace("<", "\\x3c")
    return File.of(f"assets/{name}.js", f"var gitkb{name.title()} = JSON.parse('{quoted}');")
