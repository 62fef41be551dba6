"""Fetches sources again, and recompiles those whose text has changed."""

from dataclasses import dataclass, field, replace
from datetime import date

from gitkb.errors import GitkbError
from gitkb.wiki.modes.jobs import finish_job, run_job
from gitkb.wiki.reader import Reader
from gitkb.wiki.reading.passages import passages
from gitkb.wiki.reading.quotes import squeeze
from gitkb.wiki.reading.versions import check_version
from gitkb.wiki.sources.snapshots import NotModified, Snapshot, Sources
from gitkb.wiki.sources.validators import keep_validators, validators_of
from gitkb.wiki.storage.baseline import MIGRATIONS
from gitkb.wiki.storage.catalog import Catalog, Listing
from gitkb.wiki.storage.raws import Raw
from gitkb.wiki.storage.vault import Vault
from gitkb.wiki.web.batch import fetch_all
from gitkb.wiki.web.errors import SourceError
from gitkb.wiki.web.urls import normalise
from gitkb.wiki.writing.change import Change
from gitkb.wiki.writing.compiler import Compiler, store
from gitkb.wiki.writing.drafts import Draft
from gitkb.wiki.writing.retiring import Retired, retire

TIER_A = "refresh-tier-a"
_EXAMPLES = 10


@dataclass(frozen=True)
class SourceChange:
    """How a source differs from its last snapshot."""

    added: int = 0  # Passages: sentences, items, rows and lines of code.
    removed: int = 0
    first_added: list[str] = field(default_factory=list)
    first_removed: list[str] = field(default_factory=list)
    gone: list[str] = field(default_factory=list)  # The quotes of the claims that this run marked.
    returned: list[str] = field(default_factory=list)
    title: str | None = None  # The new one, if it changed.
    version: str | None = None


@dataclass
class Refreshed:
    """Each list holds slugs."""

    updated: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)
    moved: list[str] = field(default_factory=list)
    recovered: list[str] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)
    details: dict[str, str] = field(default_factory=dict)
    skipped: str | None = None
    changes: dict[str, SourceChange] = field(default_factory=dict)


def refresh(
    vault: Vault, mode: str, *, dry_run: bool = False, model: str | None = None, version: str = ""
) -> Refreshed:
    """Gives the `version`, if any, to the sources that changed."""
    check_version(version)
    with Sources(vault) as sources:
        run = _Refresh(vault, mode, sources, Reader(vault, "none" if dry_run else model), dry_run, version)
        run.result.skipped = run_job(vault, mode, run.refresh_all, dry_run=dry_run)
    return run.result


class _Refresh:
    def __init__(self, vault: Vault, mode: str, sources: Sources, reader: Reader, dry_run: bool, version: str) -> None:
        self.result = Refreshed()
        self._vault, self._mode, self._sources, self._reader, self._dry_run = vault, mode, sources, reader, dry_run
        self._version = version
        self._is_tier_a = mode == TIER_A
        self._scope = f"refresh({mode.removeprefix('refresh-')})"
        self._prefix = "" if self._is_tier_a else f"{mode}: "
        self._log: list[str] = []

    def refresh_all(self) -> None:
        vault, result = self._vault, self.result
        pages = list(filter(self._follows, Catalog(vault).pages("source")))
        with_raws = zip(pages, map(self._current_raw, pages), strict=True)
        targets = [(page, raw) for page, raw in with_raws if raw]
        known = {raw.url: validators_of(vault.project, raw) for _, raw in targets}
        urls = [raw.url for _, raw in targets]
        answers = fetch_all(urls, lambda url: self._sources.fetch(url, validators=known[url]))
        for (page, raw), answer in vault.reporter.track(zip(targets, answers, strict=True), "Refreshing", len(targets)):
            try:
                self._refresh_source(page, raw, answer)
            except GitkbError as error:
                self._note(result.failed, page, f"recompile fail {page.slug}: {error.message}", error.message)
        if not self._dry_run:
            idle = [f"{self._mode}: no watched sources ({date.today()})"] if not pages and not self._is_tier_a else []
            skips = len(result.unchanged) + len(result.moved) + len(result.passed_over)
            totals = f"{self._mode}: ok={len(result.updated)} skip={skips} fail={len(result.failed)} ({date.today()})"
            finish_job(vault, self._mode, [*idle, *self._log, totals])

    def _follows(self, page: Listing) -> bool:
        return page.tier == "A" if self._is_tier_a else page.tier == "B" and page.watch

    def _current_raw(self, page: Listing) -> Raw | None:
        raw = self._vault.raw(page.current)
        if raw is None or not raw.url:
            line, reason = f"({self._mode}: no source_url {page.slug})", "its raw has no source_url"
        elif self._is_tier_a and raw.tier != "A":
            line, reason = f"({self._mode}: latest raw is not Tier A {page.slug})", "its newest raw is not Tier A"
        elif self._sources.is_external(raw.url):
            line = f"{self._mode}: medium source skipped (Playwright not in cron) {page.slug}"
            reason = "it needs an external fetcher"
        else:
            return raw
        self._note(self.result.passed_over, page, line, reason)
        return None

    def _refresh_source(self, listed: Listing, raw: Raw, answer: Snapshot | SourceError) -> None:
        change = Change(self._vault)
        page = change.open(listed.name)
        if page is None:
            raise GitkbError(f"{self._vault.shown(listed.name)} has gone")
        had_failed = page.page.word("fetch_status") == "failed"
        if isinstance(answer, SourceError) and not isinstance(answer, NotModified):
            self._note(self.result.failed, listed, f"fail {listed.slug}: {answer.message}", answer.explained)
            if not self._is_tier_a:
                page.fields["fetch_status"] = "failed"
                self._commit(change, "{scope}: {slug} fetch failed ({date})", listed)
            return
        new_url = _new_home(raw.url, answer) if isinstance(answer, Snapshot) else None
        if new_url and self._is_tier_a:
            self._queue_migration(change, listed, raw.url, new_url)
            return
        if had_failed and not self._is_tier_a:
            page.fields["fetch_status"] = None
            self.result.recovered.append(listed.slug)
        if isinstance(answer, Snapshot) and not self._dry_run:
            keep_validators(self._vault.project, answer)
        if not isinstance(answer, Snapshot) or raw.has_text(answer.text):
            retired = retire(change, page)  # A claim may have been added to an older raw since.
            if retired.gone or retired.returned:
                self.result.changes[listed.slug] = SourceChange(gone=retired.gone, returned=retired.returned)
            self._commit(change, "{scope}: {slug} at {date}", listed)
            self._note(self.result.unchanged, listed, f"unchanged {listed.slug}")
            return
        new = store(change, replace(answer, tier=page.tier), listed.slug, raw.folder)
        retired = Compiler(change, self._reader).compile(page, new, version=self._version).retired
        if self._is_tier_a and change.baseline.is_behind(page.version):
            change.baseline.advance(page.version, new.name)
        change.log(f"{self._mode}: updated {listed.slug} ({date.today()})")
        self._commit(change, "{scope}: {slug} at {date}", listed)
        self.result.updated.append(listed.slug)
        self.result.changes[listed.slug] = self._difference(page, raw, new, retired)

    def _difference(self, page: Draft, old: Raw, new: Raw, retired: Retired) -> SourceChange:
        added, removed = _only_in(new, old), _only_in(old, new)
        old_version = page.page.version(self._vault.settings.version_field)
        return SourceChange(
            added=len(added),
            removed=len(removed),
            first_added=added[:_EXAMPLES],
            first_removed=removed[:_EXAMPLES],
            gone=retired.gone,
            returned=retired.returned,
            title=page.title if page.title != page.page.title else None,
            version=page.version if page.version != old_version else None,
        )

    def _queue_migration(self, change: Change, page: Listing, old: str, new: str) -> None:
        pending = change.baseline.entries(MIGRATIONS)
        is_known = any(move["source_slug"] == page.slug for move in pending)
        if not is_known:
            move = {"old_url": old, "new_url": new, "detected_on": date.today(), "source_slug": page.slug}
            change.baseline.set_entries(MIGRATIONS, [*pending, move])
            self._commit(change, "{scope}: migration_pending append {slug}", page)
        line = f"(suppressed: pending migration {page.slug})" if is_known else f"moved {page.slug}: {new}"
        self._note(self.result.moved, page, line, new)

    def _commit(self, change: Change, subject: str, page: Listing) -> None:
        if not self._dry_run:
            change.commit("refresh", subject, scope=self._scope, slug=page.slug)

    def _note(self, outcome: list[str], page: Listing, line: str, detail: str = "") -> None:
        outcome.append(page.slug)
        self._log.append(line if self._mode in line else self._prefix + line)
        if detail:
            self.result.details[page.slug] = detail


def _only_in(raw: Raw, other: Raw) -> list[str]:
    known = {squeeze(passage.text) for passage in passages(other.evidence.text)}
    return [passage.text for passage in passages(raw.evidence.text) if squeeze(passage.text) not in known]


def _new_home(url: str, snapshot: Snapshot) -> str | None:
    """A redirect that only adds a slash or a tracking key is no move."""
    return snapshot.moved_to if snapshot.moved_to and normalise(snapshot.moved_to) != normalise(url) else None
