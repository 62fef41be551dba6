"""The data that search reads in the browser. It is written as scripts, because a page on file:// may not fetch."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from gitkb.recall.doubts.labels import DISCOUNTS
from gitkb.site.folder import File
from gitkb.site.model import Article, Searched
from gitkb.store.fulltext.terms import search_words, spellings_of, terms_of
from gitkb.text.plain import shorten
from gitkb.text.tokens import STOP_WORDS

MAX_SEARCHED = 20_000  # Characters of one page, or one section of a document.
_SUMMARY_LENGTH = 180


def row(article: Article) -> dict[str, object]:
    """Gives what a list shows and filters by. A field with nothing to say is left out."""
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


def search_files(articles: Sequence[Article], searched: Mapping[str, Sequence[Searched]]) -> tuple[File, File]:
    """Gives the rows, and the full texts, which are larger and are loaded only for a search."""
    texts = []
    for number, article in enumerate(articles):
        labels = _labels(article)
        for part in searched[article.address]:
            texts.append({"row": number, "title": part.title, "text": f"{labels}\n{part.text[:MAX_SEARCHED]}"})
    rows = {"rows": list(map(row, articles)), "stopWords": sorted(STOP_WORDS)}
    stems = _stems(f"{each['title']}\n{each['text']}" for each in texts)
    return _script("rows", rows), _script("texts", {"texts": texts, "stems": stems})


def _labels(article: Article) -> str:
    """Gives what finds an article besides its text, each on a line."""
    commits = [source.commit for source in article.sources]
    names = [article.id, *article.other_names, *commits, *article.files]
    return "\n".join(filter(None, dict.fromkeys([article.type, article.category, *names, *article.guards])))


def _stems(texts: Iterable[str]) -> list[tuple[str, str]]:
    """Pairs each spelling with the stem that `gitkb search` gives it. Those that most texts hold come first."""

    @cache
    def pairs_in(piece: str) -> list[tuple[str, str]]:
        return [pair for word in search_words(piece) for pair in zip(spellings_of(word), terms_of(word), strict=False)]

    holders: Counter[tuple[str, str]] = Counter()
    for text in texts:
        holders.update(set().union(*map(pairs_in, text.split())))
    return sorted(holders, key=lambda pair: (-holders[pair], pair))


def _script(name: str, data: object) -> File:
    # JSON.parse reads a string much faster than the same data as a literal.
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    quoted = text.replace("\\", "\\\\").replace("'", "\\'").replace("<", "\\x3c")
    return File.of(f"assets/{name}.js", f"var gitkb{name.title()} = JSON.parse('{quoted}');")
