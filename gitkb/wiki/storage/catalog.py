"""What the vault holds, cached, so that no operation but lint has to read every page."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar
from urllib.parse import urlsplit

from gitkb.errors import GitkbError
from gitkb.git.memo import once_per_state
from gitkb.store.fulltext.index import FULLTEXT_SCHEMA, FullText, Match
from gitkb.store.mirror import MIRROR_SCHEMA, mirror
from gitkb.store.pages import is_page
from gitkb.store.project import Project
from gitkb.text.plain import decode
from gitkb.wiki.markup.claims import as_text
from gitkb.wiki.reading.passages import key_words
from gitkb.wiki.storage.pages import Page
from gitkb.wiki.storage.raws import Raw
from gitkb.wiki.storage.vault import Vault

T = TypeVar("T")

_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS pages (
    name TEXT PRIMARY KEY, slug TEXT, type TEXT, title TEXT, tier TEXT, updated TEXT, summary TEXT,
    watch INTEGER, feed_url TEXT, current TEXT, key_words TEXT
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS pages_by_slug ON pages (slug);
CREATE TABLE IF NOT EXISTS cites (page TEXT, raw TEXT, PRIMARY KEY (page, raw)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS cites_by_raw ON cites (raw);
CREATE TABLE IF NOT EXISTS raws (
    name TEXT PRIMARY KEY, url TEXT, file TEXT, freshness TEXT, fetched TEXT
) WITHOUT ROWID;
{MIRROR_SCHEMA} {FULLTEXT_SCHEMA}
"""
_LISTINGS = """
SELECT pages.name, slug, type, title, tier, updated, summary,
    (SELECT coalesce(max(freshness), 'unknown') FROM cites JOIN raws ON raws.name = raw WHERE page = pages.name),
    watch, feed_url, current
FROM pages WHERE {} ORDER BY slug, pages.name
"""
_MIN_SHARED_WORDS = 4


class Listing(NamedTuple):
    name: str
    slug: str
    type: str
    title: str
    tier: str
    updated: str
    summary: str  # as Markdown, ready for the index
    freshness: str
    watch: bool = False
    feed_url: str = ""
    current: str = ""  # its newest raw

    @classmethod
    def of(cls, page: Page, raws: Iterable[Raw | None]) -> "Listing":
        days = (raw.dates.freshness for raw in raws if raw)
        facts = (page.name, page.slug, page.type, page.title, page.tier, str(page.updated or ""))
        return cls(*facts, as_text(page.summary or page.title), str(max(filter(None, days), default="unknown")))


class Catalog:
    """It looks at the vault again after each commit."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault

    def pages(self, kind: str | None = None) -> list[Listing]:
        return self._listings("type = ?", kind) if kind else self._listings("1")

    def by_slug(self, slug: str) -> Listing | None:
        return next(iter(self._listings("slug = ?", slug)), None)

    def by_title(self, title: str) -> Listing | None:
        """Prefers the page on a topic to a source of the same title."""
        alike = self._listings("title = ? COLLATE NOCASE", title)
        return min(alike, key=lambda page: page.type in ("source", "synthesis"), default=None)

    def citing(self, raw: str) -> list[Listing]:
        return self._listings("pages.name IN (SELECT page FROM cites WHERE raw = ?)", raw)

    def source_of(self, raw: str) -> Listing | None:
        """Finds the page of the source that this raw is a snapshot of."""
        return next((page for page in self.citing(raw) if page.type == "source"), None)

    def source_at(self, url: str) -> Listing | None:
        """Finds the source page that has ever been at this URL."""
        normalise = self._vault.settings.normalise
        wanted = normalise(url)
        leaf = urlsplit(url).path.rstrip("/").rpartition("/")[2]
        alike = self._rows("SELECT name, url FROM raws WHERE url != '' AND instr(url, ?) ORDER BY name DESC", leaf)
        pages = (self.source_of(raw) for raw, its_url in alike if normalise(its_url) == wanted)
        return next(filter(None, pages), None)

    def source_in(self, file: str) -> Listing | None:
        """Finds the source page that was last read from this local file."""
        pages = self._listings("type = 'source' AND current IN (SELECT name FROM raws WHERE file = ?)", file)
        return next(iter(pages), None)

    def sources_titled(self, title: str) -> list[Listing]:
        return self._listings("type = 'source' AND title = ?", title)

    def urls(self) -> set[str]:
        """Gives every URL that has been ingested, normalised."""
        rows = self._rows("SELECT DISTINCT url FROM raws JOIN cites ON raw = raws.name WHERE url != ''")
        return {self._vault.settings.normalise(url) for (url,) in rows}

    def raws(self) -> list[str]:
        return [name for (name,) in self._rows("SELECT name FROM raws ORDER BY name")]

    def last_fetch(self) -> str | None:
        day: str | None = self._rows("SELECT max(fetched) FROM raws")[0][0]
        return day

    def search(self, query: str, limit: int, *, typos: bool = True) -> list[Match]:
        """Looks over each page together with its newest raw. A match's key is the page's name."""
        return self._ask(lambda db: FullText(db).search(query, limit, typos=typos))

    def related(self, title: str, text: str, limit: int) -> Iterator[tuple[str, list[str]]]:
        """Yields the pages that dwell on the same words as the text, closest first, each with those words."""
        words = key_words(title, text)
        for match in self.search(" ".join(words.values()), limit * 4, typos=False):
            for kind, stems in self._rows("SELECT type, key_words FROM pages WHERE name = ?", match.key):
                shared = [word for stem, word in words.items() if stem in stems.split()]
                if kind != "synthesis" and len(shared) >= min(_MIN_SHARED_WORDS, max(2, len(words) // 3)):
                    yield match.key, shared

    def _listings(self, condition: str, *values: object) -> list[Listing]:
        return [Listing(*row) for row in self._rows(_LISTINGS.format(condition), *values)]

    def _rows(self, sql: str, *values: object) -> list[Any]:
        return self._ask(lambda db: db.execute(sql, values).fetchall())

    def _ask(self, question: Callable[[sqlite3.Connection], T]) -> T:
        project = self._vault.project

        def answer() -> T:
            db = project.cache.database("wiki", _SCHEMA)
            _catch_up(project, self._vault, db)
            return question(db)

        return project.cache.with_recovery(answer)


@once_per_state
def _catch_up(project: Project, vault: Vault, db: sqlite3.Connection) -> None:
    _Update(vault, db).run()


class _Update:
    def __init__(self, vault: Vault, db: sqlite3.Connection) -> None:
        self._vault, self._db, self._text = vault, db, FullText(db)

    def run(self) -> None:
        project, path = self._vault.project, self._vault.path
        mirror(project, self._db, "raw", path / "raw", forget=self._forget_raw, learn=self._learn_raw)
        mirror(project, self._db, "wiki", path / "wiki", forget=self._forget_page, learn=self._learn_page)

    def _forget_raw(self, file: str) -> None:
        self._db.execute("DELETE FROM raws WHERE name = ?", (f"raw/{file}",))
        self._relearn_pages_on(f"raw/{file}")

    def _learn_raw(self, file: str, data: bytes | None) -> None:
        name = f"raw/{file}"
        raw = self._vault.raw(name) if data is None else Raw.parse(name, decode(data))
        if raw:
            days = [day and str(day) for day in (raw.dates.freshness, raw.fetched)]
            self._db.execute("REPLACE INTO raws VALUES (?, ?, ?, ?, ?)", (name, raw.url, raw.file, *days))
            self._relearn_pages_on(name)

    def _relearn_pages_on(self, raw: str) -> None:
        for (name,) in self._db.execute("SELECT page FROM cites WHERE raw = ?", (raw,)).fetchall():
            with suppress(GitkbError):
                page = self._vault.page(name)
                if page:
                    self._add(page)

    def _forget_page(self, file: str) -> None:
        self._db.execute("DELETE FROM pages WHERE name = ?", (f"wiki/{file}",))
        self._db.execute("DELETE FROM cites WHERE page = ?", (f"wiki/{file}",))
        self._text.remove(f"wiki/{file}")

    def _learn_page(self, file: str, data: bytes | None) -> None:
        if "/" in file and is_page(file) and data is not None:
            with suppress(GitkbError):  # lint reports it
                self._add(Page.parse(f"wiki/{file}", decode(data)))

    def _add(self, page: Page) -> None:
        current = page.sources[-1] if page.sources else ""
        raw = self._vault.raw(current) if page.type == "source" else None
        said = "\n".join(f"{claim.text} {claim.quote}" for claim in page.citations) or page.body
        text = raw.body if raw else ""
        facts = Listing.of(page, ())[:7]  # its freshness is looked up when it is listed
        more = (page.flag("watch"), page.text("feed_url"), current, " ".join(key_words(page.title, text or said)))
        self._db.execute("REPLACE INTO pages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", (*facts, *more))
        self._db.executemany("REPLACE INTO cites VALUES (?, ?)", [(page.name, name) for name in page.sources])
        self._text.add(page.name, page.title, f"{page.summary}\n{said}\n{text}")
