"""A run that writes the vault, and the changes that it commits."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from functools import cache, cached_property

from gitkb.errors import GitkbError
from gitkb.git.command import literal
from gitkb.store import frontmatter
from gitkb.store.files import size_label
from gitkb.store.mirror import MAX_PAGE_BYTES
from gitkb.store.transaction import transaction
from gitkb.text.file_style import saved_like, with_lines
from gitkb.text.plain import decode, one_line, shorten
from gitkb.wiki.location import BASELINE
from gitkb.wiki.markup.labels import Place, with_labels
from gitkb.wiki.storage import index
from gitkb.wiki.storage.baseline import Baseline
from gitkb.wiki.storage.catalog import Catalog, Listing
from gitkb.wiki.storage.lock import vault_lock
from gitkb.wiki.storage.log_trailers import MAX_LINE_WIDTH, log_trailer
from gitkb.wiki.storage.pages import Page
from gitkb.wiki.storage.raws import Raw
from gitkb.wiki.storage.vault import INDEX, LOG, OVERVIEW, Vault
from gitkb.wiki.storage.views import log_text, refresh_views
from gitkb.wiki.writing.drafts import Draft

_PATIENCE_SECONDS = 60
_ATTRIBUTES = ".gitattributes"
_UNCHECKED_RAWS = "raw/** -whitespace conflict-marker-size=255"
# What `git diff --check` refuses: blanks at the end of a line or file, a space before a tab, a conflict marker.
_FAILS_DIFF_CHECK = rb"(?m)[ \t\r]$|\n\n\Z|^\t* +\t|^([<=>|])\1{6}(?!\S)"


class Change:
    """Everything that goes into one commit. Nothing touches the disk before `commit`."""

    def __init__(self, vault: Vault) -> None:
        self.vault = vault
        self.drafts: dict[str, Draft] = {}
        self._files: dict[str, bytes] = {}
        self._found: dict[str, bytes | None] = {}
        self._included: list[str] = []
        self._log: list[str] = []

    @cached_property
    def baseline(self) -> Baseline:
        self._original(BASELINE)
        return Baseline.read(self.vault)

    def log(self, *lines: str) -> None:
        self._log += [shorten(one_line(line), 2000).replace("[[", r"[\[").replace("<", r"\<") for line in lines]

    def write(self, name: str, contents: bytes) -> None:
        self._original(name)
        self._files[name] = contents

    def include(self, name: str) -> None:
        """Commits a file that the user saved, as it is."""
        self._included.append(name)
        self.spare_checks(self.vault.data(name) or b"")

    def spare_checks(self, raw: bytes) -> None:
        """Has git's check of white space pass over raws, once one needs it: hooks run it, and a raw is verbatim."""
        if re.search(_FAILS_DIFF_CHECK, raw):
            self.write(_ATTRIBUTES, with_lines(self._original(_ATTRIBUTES) or b"", [_UNCHECKED_RAWS]))

    def raw(self, name: str) -> Raw | None:
        return Raw.parse(name, decode(self._files[name])) if name in self._files else self.vault.raw(name)

    def open(self, name: str) -> Draft | None:
        data = None if name in self.drafts else self._original(name)
        if data is not None:
            self.drafts[name] = Draft(self.vault, self.vault.parse_page(name, data))
        return self.drafts.get(name)

    def add(self, draft: Draft) -> Draft:
        self.drafts[draft.name] = draft
        return draft

    def commit(self, operation: str, subject: str, *, for_log: bool = False, **fields: object) -> str | None:
        """Gives None when no file changed, unless the commit is wanted `for_log` alone."""
        vault = self.vault
        files = self.files(for_log=for_log)
        if not files and not self._included and not for_log:
            return None
        subject = vault.project.config.subject(f"wiki-{operation}", subject, date=date.today(), **fields)
        message = "\n".join([shorten(subject, MAX_LINE_WIDTH), "", *map(log_trailer, self._log)])
        with transaction(vault.repo, "write the wiki") as writer:
            for name, contents in files.items():
                if vault.data(name) != self._original(name):
                    raise GitkbError(f"{vault.shown(name)} changed while gitkb was working", hint="try again")
                writer.write(vault.in_repo(name), contents)
            for name in self._included:
                writer.include(vault.in_repo(name))
            commit = writer.commit(message, check_reformatted=self._refuse_changed_raws)
        vault.project.repo.forget()
        return commit

    def files(self, *, for_log: bool = False) -> dict[str, bytes]:
        """Gives the new contents of every file that changes."""
        files = self._changed_files()
        return files | self._ledgers(files) if (files or for_log) and not self.vault.has_views else files

    def changed_pages(self) -> list[str]:
        self._label_new_lines()
        originals = {name: self._original(name) for name in self.drafts}
        return [name for name, old in originals.items() if self.drafts[name].contents(old) != old]

    def _refuse_changed_raws(self) -> None:
        """A hook may restyle pages and front matter, but a raw's text must stay what its source said."""
        vault = self.vault
        for name in self._files:
            written = self.raw(name) if name.startswith("raw/") else None
            found = Raw.parse(name, decode(vault.data(name) or b""))
            if written and not written.has_text(found.body):
                problem = f"a git hook changed the text of {vault.shown(name)}, so nothing is committed"
                hint = f"have your formatter skip {vault.in_repo('raw')}/, as by that line in .prettierignore"
                raise GitkbError(problem, hint)

    def _original(self, name: str) -> bytes | None:
        if name not in self._found:
            self._found[name] = self.vault.data(name)
        return self._found[name]

    def _label_new_lines(self) -> None:
        catalog = Catalog(self.vault)
        drafted = {draft.slug: draft for draft in self.drafts.values()}
        raw_named = cache(self.raw)

        def title_of(slug: str) -> str:
            page = drafted.get(slug) or catalog.by_slug(slug)
            return page.title if page else ""

        def place_of(name: str, quote: str) -> Place | None:
            raw = raw_named(name)
            return Place(raw.title, raw.page_of(quote)) if raw else None

        for draft in self.drafts.values():
            if draft.body != draft.page.body:
                draft.body = with_labels(draft.body, draft.page.body, title_of, place_of)

    def _changed_files(self) -> dict[str, bytes]:
        self._label_new_lines()
        pages = {name: draft.contents(self._original(name)) for name, draft in self.drafts.items()}
        for name, contents in pages.items():
            if len(contents) > MAX_PAGE_BYTES:
                limit = size_label(MAX_PAGE_BYTES)
                raise GitkbError(f"{self.vault.shown(name)} would be over the limit of {limit}", hint="split the page")
        files = self._files | pages
        if "baseline" in vars(self) and self.baseline.changes:
            files[BASELINE] = frontmatter.edit(self._original(BASELINE) or b"", self.baseline.changes)
        return {name: contents for name, contents in files.items() if contents != self._original(name)}

    def _ledgers(self, files: dict[str, bytes]) -> dict[str, bytes]:
        """Updates the index, the overview and the log of a vault that tracks them."""
        language, catalog = self.vault.language, Catalog(self.vault)
        listed = {page.name: page for page in catalog.pages()} if self.drafts or BASELINE in files else {}
        texts = {name: decode(files.get(name) or self._original(name) or b"") for name in (INDEX, OVERVIEW, LOG)}
        edited = dict(texts)
        for name in self.drafts:
            old, new = listed.get(name), self._listing(name, files)
            listed[name] = new
            if name in files or not old or old.freshness != new.freshness:
                keep_text = old is not None and old.summary == new.summary
                edited[INDEX] = index.with_listing(edited[INDEX], new, language, keep_text=keep_text)
        if listed and any(name == BASELINE or name.startswith("raw/") or self._found[name] is None for name in files):
            has_new_raw = any(name.startswith("raw/") and self._found[name] is None for name in files)
            values = index.status(listed.values(), str(date.today()) if has_new_raw else catalog.last_fetch())
            edited[OVERVIEW] = self._overview(texts[OVERVIEW], values)
        log = texts[LOG].rstrip("\n") or "# Log"
        edited[LOG] = log + ("\n" if "\n" in log else "\n\n") + log_text(self._log)
        return {name: saved_like(self._original(name), text) for name, text in edited.items() if text != texts[name]}

    def _overview(self, old: str, values: dict[str, str]) -> str:
        new = index.with_status(old, values, self.vault.language)
        if new is None:
            self.log(f"overview update skipped: section boundary not found ({date.today()})")
        elif new == old:
            self.log(f"overview unchanged ({date.today()})")
        return new or old

    def _listing(self, name: str, files: dict[str, bytes]) -> Listing:
        page = Page.parse(name, decode(files[name])) if name in files else self.drafts[name].page
        return Listing.of(page, map(self.raw, page.sources))


@contextmanager
def writing(vault: Vault, mode: str, *, wait: bool = True) -> Iterator[None]:
    """Holds the vault for one run, which may make several commits."""
    with vault_lock(vault, mode, _PATIENCE_SECONDS if wait else 0) as recovered:
        # Before anything is fetched or read: this refuses in mid-merge, and undoes an interrupted write.
        with transaction(vault.repo, "write the wiki") as writer:
            log = vault.in_repo(LOG)
            if not vault.has_views and vault.repo.git.run("status", "--porcelain", "--", literal(log)):
                writer.include(log)
                writer.commit("chore: log earlier wiki runs")
        vault.project.repo.forget()
        if recovered:
            vault.reporter.warn(recovered)
            commit_log(vault, mode, "chore: log {mode} lock", recovered)
        try:
            yield
        finally:
            refresh_views(vault)


def commit_log(vault: Vault, mode: str, subject: str, *lines: str, eventful: bool = False) -> None:
    """Commits lines for the log alone. Where that is a view, an idle run is not worth an empty commit."""
    if eventful or not vault.has_views:
        change = Change(vault)
        change.log(*lines)
        change.commit("log", subject, for_log=True, mode=mode)
