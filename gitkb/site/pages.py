"""Turns the contents into the site's files. The templates are gitkb's own: a repository cannot put a script in."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import jinja2
import markdown_it
import pygments
from markupsafe import Markup, escape

from gitkb.bundled import bundled
from gitkb.recall.model import BACKGROUND, WIKI
from gitkb.site import charts
from gitkb.site.contents import LESSONS_FOLDER, WIKI_FOLDER, Contents
from gitkb.site.folder import File, fingerprint
from gitkb.site.markup import Renderer
from gitkb.site.model import Article
from gitkb.site.search import row, search_files
from gitkb.store.config import TYPES
from gitkb.text.plain import counted
from gitkb.text.secrets import redact
from gitkb.text.tokens import is_hiragana
from gitkb.version import __version__
from gitkb.wiki.web.urls import host_of

FOLDERS = ("assets", LESSONS_FOLDER, WIKI_FOLDER)
_SCRIPTS = ("terms.js", "search.js", "places.js", "browse.js")
_ROWS_AT_ONCE = 30


def site_files(contents: Contents) -> Iterator[File]:
    """What is linked to comes before what links to it, so a site that is being served stays whole."""
    templates = _environment(contents.name)
    scripts = list(map(_asset, _SCRIPTS))
    yield from (_asset("site.css"), *scripts)
    yield from _article_files(contents, templates.get_template("article.html"))
    for address, link in contents.forwarded.items():
        yield File.of(address, templates.get_template("moved.html").render(link=link, top="../", here=""))
    rows, texts = search_files(contents.articles, contents.searched)
    yield from (rows, texts)
    values = _overview(contents) | {"scripts": [rows, *scripts], "texts_file": texts}
    for name in ("all.html", "wiki.html", "skills.html", "charts.html", "index.html"):
        yield File.of(name, templates.get_template(name).render(values, top="", here=name))


def _asset(name: str) -> File:
    return File.of(f"assets/{name}", bundled(f"templates/site/{name}").read_text("utf-8"))


def _article_files(contents: Contents, template: jinja2.Template) -> Iterator[File]:
    renderer = Renderer(contents.articles)
    design = fingerprint(contents.name, _own_version())

    def make(article: Article) -> str:
        return template.render(article=article, body=Markup(renderer.html(article)), top="../", here="")

    for article in contents.articles:
        version = fingerprint(design, article, renderer.links_version(article))
        yield File(article.address, version, partial(make, article))


def _overview(contents: Contents) -> dict[str, object]:
    articles = contents.articles
    lessons = [article for article in articles if article.type not in BACKGROUND]
    types = Counter(article.type for article in articles)
    categories = Counter(lesson.category for lesson in lessons if lesson.category)
    states = {
        "pending": sum(article.path is None for article in articles),
        "doubted": sum(bool(article.doubts) for article in articles),
    }
    return {
        "articles": articles,
        "lessons": lessons,
        "wiki": [article for article in articles if article.type == WIKI],
        "rows": list(map(row, articles[:_ROWS_AT_ONCE])),
        "rows_at_once": _ROWS_AT_ONCE,
        "filters": {
            "type": {kind: types[kind] for kind in (*TYPES, *BACKGROUND) if types[kind]},
            "category": dict(sorted(categories.items())),
            "state": {state: number for state, number in states.items() if number},
        },
        "candidates": contents.candidates,
        "lesson_addresses": contents.lesson_addresses,
        "timeline": charts.lessons_over_time(lessons),
        "incident_files": charts.files_with_most_incidents(lessons),
    }


def _environment(name: str) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(bundled("templates/site")),
        autoescape=True,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"name": name, "types": TYPES}
    environment.filters |= {"counted": counted, "redact": redact, "host": host_of, "code": _with_code, "lang": _lang}
    return environment


def _with_code(text: str) -> Markup:
    """A lesson's one piece of markup is the code span."""
    pieces = text.split("`")
    if len(pieces) % 2 == 0 or "``" in text:
        return escape(text)
    parts = []
    for number, piece in enumerate(pieces):
        is_code = number % 2 == 1
        parts.append(Markup("<code>%s</code>") % piece if is_code else escape(piece))
    return Markup().join(parts)


def _lang(text: str) -> Markup:
    """Marks Japanese, which gives it its own glyphs, and its own voice in a screen reader."""
    return Markup(' lang="ja"' if not text.isascii() and any(map(is_hiragana, text)) else "")


def _own_version() -> object:
    """Changes whenever the same article would look different."""
    sources = [*Path(__file__).parent.glob("*.py"), *bundled("templates/site").glob("*.html")]
    return __version__, markdown_it.__version__, pygments.__version__, [path.read_bytes() for path in sorted(sources)]
