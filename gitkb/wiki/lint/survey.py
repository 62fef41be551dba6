"""What one lint run looks at: the whole vault as it is on disk, or what is staged as it is staged."""

from collections.abc import Iterable, Iterator
from datetime import date
from functools import cached_property
from typing import NamedTuple

from gitkb.errors import GitkbError
from gitkb.git.command import line_joined, literal
from gitkb.store.files import size_label
from gitkb.store.frontmatter import FrontMatterError
from gitkb.store.lint import Problem, Severity
from gitkb.store.mirror import MAX_PAGE_BYTES, Folder
from gitkb.store.pages import is_page
from gitkb.text.plain import decode
from gitkb.wiki.markup.claims import wikilinks
from gitkb.wiki.markup.contradictions import Conflict, conflicts
from gitkb.wiki.reader import Reader
from gitkb.wiki.storage.baseline import Baseline
from gitkb.wiki.storage.catalog import Listing
from gitkb.wiki.storage.index import IndexLine, parse_index
from gitkb.wiki.storage.pages import Page
from gitkb.wiki.storage.raws import MAX_RAW_BYTES, Raw
from gitkb.wiki.storage.vault import INDEX, Vault, is_raw_name
from gitkb.wiki.storage.views import write_index, write_log


class Edited(NamedTuple):
    name: str
    before: str  # its text in HEAD


class Survey:
    _compared_with = "HEAD"

    def __init__(self, vault: Vault, reader: Reader | None = None) -> None:
        self.vault = vault
        self.settings = vault.settings
        self.reader = reader
        self.today = date.today()
        self.unreadable: list[Problem] = []

    def problem(
        self, name: str, message: str, line: int = 1, hint: str | None = None, severity: Severity | None = None
    ) -> Problem:
        return Problem(self.vault.shown(name), message, line, hint, severity)

    def age(self, day: date | None) -> int:
        return (self.today - day).days if day else 0

    @cached_property
    def pages(self) -> list[Page]:
        pages = []
        for name, data in self._page_files():
            try:
                if data is None:
                    raise FrontMatterError(f"the page cannot be read, or is over {size_label(MAX_PAGE_BYTES)}", 1)
                pages.append(Page.parse(name, decode(data)))
            except FrontMatterError as error:
                self.unreadable.append(self.problem(name, error.message, error.line, error.hint))
        return pages

    @cached_property
    def by_slug(self) -> dict[str, Page]:
        return {page.slug: page for page in reversed(self.pages)}

    @cached_property
    def body_links(self) -> dict[str, list[tuple[int, str, str]]]:
        return {page.name: list(wikilinks(page.body)) for page in self.pages}

    @cached_property
    def conflicts(self) -> dict[str, tuple[list[Conflict], list[int]]]:
        return {page.name: conflicts(page.body) for page in self.pages}

    @cached_property
    def raws(self) -> dict[str, Raw]:
        folder = Folder(self.vault.project, self.vault.path / "raw")
        files = ((f"raw/{file}", data) for file, data in folder.read(list(folder.stamps)))
        tracked = self.vault.reporter.track(files, "Reading raws", len(folder.stamps))
        found = {
            name: self.vault.raw(name) if data is None else Raw.parse(name, decode(data)) for name, data in tracked
        }
        found |= {name: self.vault.raw(name) for name in self._cited() if name not in found}
        return {name: raw for name, raw in found.items() if raw}

    @cached_property
    def baseline(self) -> Baseline | None:
        try:
            return Baseline.read(self.vault)
        except GitkbError:
            return None

    @cached_property
    def index(self) -> list[IndexLine]:
        """A view is brought up to date first, since a merge or a checkout leaves it behind."""
        if self.vault.has_views:
            last_fetch = max(filter(None, (raw.fetched for raw in self.raws.values())), default=None)
            pages = sorted(self.pages, key=lambda page: (page.slug, page.name))
            listings = [Listing.of(page, map(self.raws.get, page.sources)) for page in pages]
            try:
                write_log(self.vault)
                write_index(self.vault, listings, str(last_fetch) if last_fetch else None)
            except OSError as error:
                self.vault.reporter.warn(f"cannot bring {self.vault.shown(INDEX)} up to date: {error.strerror}")
        return list(parse_index(self.vault.read(INDEX) or ""))

    @cached_property
    def changes(self) -> dict[str, str]:
        """Gives git's letter for how each file differs from HEAD: A, M or D."""
        repo, prefix = self.vault.repo, self.vault.prefix
        options = ("--name-status", "-z", "--no-renames", "--no-ext-diff", "--no-relative", "--no-color")
        against = self._compared_with if repo.head else "--cached"
        fields = repo.git.fields("diff", *options, against, "--", literal(f"{prefix}raw"), literal(f"{prefix}wiki"))
        return {path.removeprefix(prefix): change for change, path in zip(fields[::2], fields[1::2], strict=True)}

    def edited(self, folder: str) -> Iterator[Edited]:
        names = [name for name, change in self.changes.items() if change == "M" and name.startswith(folder)]
        return (Edited(name, decode(data)) for name, data in self._blobs("HEAD:", names, MAX_RAW_BYTES) if data)

    def _page_files(self) -> Iterable[tuple[str, bytes | None]]:
        folder = Folder(self.vault.project, self.vault.path / "wiki")
        files = sorted(file for file in folder.stamps if "/" in file and is_page(file))
        contents = ((f"wiki/{file}", data) for file, data in folder.read(files))
        return self.vault.reporter.track(contents, "Reading pages", len(files))

    def _cited(self) -> set[str]:
        cited = {name for page in self.pages for name in (*page.sources, *(claim.raw for claim in page.citations))}
        return set(filter(is_raw_name, cited))

    def _blobs(self, revision: str, names: list[str], limit: int) -> Iterator[tuple[str, bytes | None]]:
        prefix = revision + self.vault.prefix
        return zip(names, self.vault.repo.read_blobs([prefix + name for name in names], limit), strict=True)


class StagedSurvey(Survey):
    """The staged pages, and those that cite a raw whose change is staged."""

    _compared_with = "--cached"

    @cached_property
    def raws(self) -> dict[str, Raw]:
        names = sorted(self._cited() | {name for name in self.changes if is_raw_name(name)})
        blobs = self._blobs(":0:", names, MAX_RAW_BYTES)
        return {name: Raw.parse(name, decode(data)) for name, data in blobs if data is not None}

    def _page_files(self) -> Iterable[tuple[str, bytes | None]]:
        names = {name for name, change in self.changes.items() if change != "D"}
        touched = [name for name, change in self.changes.items() if change != "A" and is_raw_name(name)]
        if touched:
            folder = self.vault.in_repo("wiki")
            search = ("grep", "--cached", "-lzF", "--no-color", "-f", "-", "--", literal(folder))
            citing = self.vault.repo.git.attempt(*search, stdin=line_joined(touched)).stdout.decode(errors="replace")
            names |= {f"wiki{path.removeprefix(folder)}" for path in citing.split("\0")[:-1]}
        pages = sorted(name for name in names if name.startswith("wiki/") and name.count("/") > 1 and is_page(name))
        return self._blobs(":0:", pages, MAX_PAGE_BYTES)
