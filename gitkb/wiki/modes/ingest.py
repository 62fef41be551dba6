"""Ingest: one source becomes a raw and pages, in one commit."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from gitkb.errors import GitkbError
from gitkb.text.plain import counted
from gitkb.wiki.approvals import Approvals
from gitkb.wiki.markup.claims import plain
from gitkb.wiki.reader import Reader
from gitkb.wiki.reading.digest import Digest
from gitkb.wiki.reading.versions import check_version
from gitkb.wiki.sources.local_files import same_file
from gitkb.wiki.sources.snapshots import Snapshot, Sources, read_local
from gitkb.wiki.sources.validators import keep_validators
from gitkb.wiki.storage.baseline import MIGRATIONS, Baseline
from gitkb.wiki.storage.catalog import Catalog, Listing
from gitkb.wiki.storage.pages import is_slug
from gitkb.wiki.storage.raws import Raw
from gitkb.wiki.storage.vault import Vault, is_raw_name
from gitkb.wiki.web.errors import SourceError
from gitkb.wiki.web.urls import is_web_url, without_password
from gitkb.wiki.writing.change import Change, writing
from gitkb.wiki.writing.compiler import Compiled, Compiler, open_source, source_slug, store
from gitkb.wiki.writing.drafts import Draft


@dataclass(frozen=True)
class Options:
    practice: bool = False
    feature: str = ""
    watch: bool = False
    feed: str = ""
    tier: str = ""
    claims: Digest | None = None
    version: str = ""

    def check(self) -> None:
        if self.feature and not is_slug(self.feature):
            raise GitkbError(f"'{self.feature}' is not a slug", hint="use lower-case letters, digits and hyphens")
        if self.feed and not is_web_url(self.feed):
            raise GitkbError(f"the feed '{self.feed}' is not an http or https URL")
        check_version(self.version)


@dataclass(frozen=True)
class Ingested:
    raw: str
    pages: list[str]  # the source page first
    commit: str | None  # None when the wiki had all of it already
    contradictions: int = 0
    dropped: list[str] = field(default_factory=list)


class Declined(GitkbError):
    def __init__(self) -> None:
        super().__init__("cancelled; nothing was written")


def ingest(
    vault: Vault, target: str, options: Options, approvals: Approvals, *, model: str | None = None, typed: bool = True
) -> Ingested:
    """A target that the user has not `typed` must be a public URL, or a raw of this vault."""
    options.check()
    with writing(vault, "ingest"), ingester(vault, approvals, model) as run:
        dirty = _others_changes(vault, target) if approvals.can_answer else []
        if dirty and not approvals.proceed("Go on all the same?", dirty):
            raise Declined
        if not typed:
            return run.from_agent(target, options)
        run.offer_migrations(apart_from=target)
        return run.from_user(target, options)


@contextmanager
def ingester(vault: Vault, approvals: Approvals, model: str | None) -> Iterator["Ingester"]:
    reader = Reader(vault, model)
    with Sources(vault) as sources:
        yield Ingester(vault, sources, reader, approvals)


@dataclass(frozen=True)
class Ingester:
    """Use it inside `writing`."""

    vault: Vault
    sources: Sources
    reader: Reader
    approvals: Approvals

    def from_user(self, target: str, options: Options) -> Ingested:
        done = self._from_typed(target, options)
        for url in filter(is_web_url, (target, options.feed)):
            self.sources.remember(url)
        return done

    def _from_typed(self, target: str, options: Options) -> Ingested:
        name = _raw_name(self.vault, target)
        if name:
            return self._from_raw(name, options)
        if is_web_url(target):
            self.sources.fetcher.trust(target)
            try:
                snapshot = self.sources.fetch(target)
            except SourceError as error:
                error.hint = error.hint or "nothing was created; you can save the page by hand and ingest that file"
                raise
        elif Path(target).is_file():
            snapshot = read_local(self.vault, Path(target))
        else:
            hint = "a URL starts with http:// or https://, and has %20 for each space"
            raise GitkbError(f"{target} is neither a file nor an http or https URL", hint)
        return self.take(snapshot, options, ask=True)

    def from_agent(self, target: str, options: Options) -> Ingested:
        if is_web_url(target):
            return self.take(self.sources.fetch(target), options)
        name = target.removeprefix(self.vault.shown(""))
        if not is_raw_name(name):
            raise GitkbError(f"'{target}' is neither an http or https URL nor a raw of this wiki")
        return self._from_raw(name, options)

    def offer_migrations(self, apart_from: str = "") -> None:
        """A source that has moved for good keeps its page once the user agrees."""
        normalise = self.vault.settings.normalise
        moves = sorted(Baseline.read(self.vault).entries(MIGRATIONS), key=lambda move: str(move.get("detected_on")))
        moves = [move for move in moves if normalise(move["new_url"]) != normalise(apart_from)]
        labels = [f"{move['source_slug']}: {move['old_url']} → {move['new_url']}" for move in moves]
        if moves and not self.approvals.can_answer:
            self.vault.reporter.warn(f"{counted(len(moves), 'source')} moved; follow with --yes, or on a terminal")
        for index in self.approvals.choose("These sources have moved. Follow which?", labels):
            try:
                self.take(self.sources.fetch(moves[index]["new_url"]), Options())
            except SourceError as error:
                self.vault.reporter.warn(f"fail {moves[index]['source_slug']}: {error.message}")

    def take(self, snapshot: Snapshot, options: Options, *, ask: bool = False, discovered: bool = False) -> Ingested:
        """`ask` is for a target that the user named: the others were approved as a batch."""
        change = Change(self.vault)
        known, move = self._same_source(change, snapshot)
        if known and ask and not self.approvals.proceed(f"[[{known.slug}]] holds this source. Ingest it again?"):
            raise Declined
        tier = options.tier or (known.tier if known else snapshot.tier)
        stem = known.slug if known else source_slug(change, snapshot.title, snapshot.url, snapshot.text)
        page = (known and change.open(known.name)) or open_source(change, stem, snapshot.title, tier)
        raw = change.raw(page.sources[-1]) if page.sources else None
        if raw is None or move or raw.tier != tier or not raw.has_text(snapshot.text):
            raw = store(change, replace(snapshot, tier=tier), stem, raw.folder if raw else "")
        if snapshot.url:
            change.baseline.settle(snapshot.url)
            keep_validators(self.vault.project, snapshot)
        return self._finish(change, page, raw, options, ask=ask, discovered=discovered, move=move)

    def _from_raw(self, name: str, options: Options) -> Ingested:
        change = Change(self.vault)
        raw = self.vault.raw(name)
        if raw is None or not raw.body.strip() or "\0" in raw.body:
            self.vault.data(name)  # Raises the cause, if it is too large or cannot be read.
            raise GitkbError(f"{self.vault.shown(name)} is missing, empty or not text")
        if name in self.vault.uncommitted():
            if self.vault.repo.blob_sizes([f"HEAD:{self.vault.in_repo(name)}"]) != [None]:
                raise GitkbError(f"{self.vault.shown(name)} has uncommitted changes", hint="a raw never changes")
            change.include(name)
        known = Catalog(self.vault).source_of(name)
        stem = source_slug(change, raw.title, raw.url, raw.body)
        page = (known and change.open(known.name)) or open_source(change, stem, raw.title, raw.tier)
        return self._finish(change, page, raw, options, ask=True)

    def _same_source(self, change: Change, snapshot: Snapshot) -> tuple[Listing | None, str]:
        """Finds the page that holds this source, and the URL it has moved from, if it has."""
        if not snapshot.url:
            return same_file(self.vault, snapshot), ""
        catalog, normalise = Catalog(self.vault), self.vault.settings.normalise
        for move in change.baseline.entries(MIGRATIONS):
            page = catalog.by_slug(move["source_slug"])
            if page and normalise(move["new_url"]) == normalise(snapshot.url):
                return catalog.source_at(snapshot.url) or page, move["old_url"]
        return catalog.source_at(snapshot.url), ""

    def _finish(
        self,
        change: Change,
        page: Draft,
        raw: Raw,
        options: Options,
        *,
        ask: bool,
        discovered: bool = False,
        move: str = "",
    ) -> Ingested:
        if options.tier and options.tier != page.tier:
            page.fields["tier"] = options.tier
        self._subscribe(page, raw, options)
        compiled = Compiled(page, Digest(), 0)
        if raw.name not in page.sources or options.claims or options.practice or options.feature:
            compiler = Compiler(change, self.reader, self.approvals if ask else None)
            compiled = compiler.compile(
                page, raw, options.claims, practice=options.practice, feature=options.feature, version=options.version
            )
            points = [f"- {claim.text or plain(claim.quote)}" for claim in compiled.digest.claims]
            if ask and not self.approvals.proceed(f"Write these key points to [[{page.slug}]]?", points):
                raise Declined
            self._move_baseline(change, page, raw, ask=ask, discovered=discovered)
        elif options.version:
            page.set_version(options.version)
            self._move_baseline(change, page, raw, ask=ask, discovered=discovered)
        names = list(dict.fromkeys([page.name, *change.changed_pages()]))
        touched = ", ".join(change.drafts[name].slug for name in names)
        change.log(f"ingest: {raw.url or raw.name} → {touched} ({datetime.now():%Y-%m-%d %H:%M})")
        subject = "chore: migrate source_url {slug} {old}→{new}" if move else "docs(wiki): ingest {slug}"
        commit = change.commit("migrate" if move else "ingest", subject, slug=page.slug, old=move, new=raw.url)
        pages = list(map(self.vault.shown, names))
        return Ingested(self.vault.shown(raw.name), pages, commit, compiled.contradictions, [*compiled.digest.dropped])

    def _subscribe(self, page: Draft, raw: Raw, options: Options) -> None:
        warn = self.vault.reporter.warn
        if options.watch and (not raw.url or self.sources.is_external(raw.url)):
            warn("--watch is ignored: a local file, or a page that needs an external fetcher, cannot be refreshed")
        elif options.watch and page.tier == "A":
            warn("--watch is ignored: 'gitkb wiki refresh-tier-a' follows every Tier A source already")
        elif options.watch and not page.page.flag("watch"):
            page.fields["watch"] = True
        if options.feed and without_password(options.feed) != page.page.text("feed_url"):
            page.fields["feed_url"] = without_password(options.feed)

    def _move_baseline(self, change: Change, page: Draft, raw: Raw, *, ask: bool, discovered: bool) -> None:
        baseline = change.baseline
        if not baseline.is_behind(page.version):
            return
        question = f"This Tier B source is of version {page.version}. Move the baseline from {baseline.version} to it?"
        # Where branches ingest in parallel, two that each moved it would not merge.
        by_itself = page.tier == "A" and (discovered or not self.vault.has_views)
        if by_itself or (page.tier == "B" and ask and self.approvals.approve(question)):
            baseline.advance(page.version, raw.name)
        elif ask and not self.approvals.can_answer and page.tier == "B":
            self.vault.reporter.warn(f"this source is of version {page.version}; --yes would move the baseline to it")


def _raw_name(vault: Vault, target: str) -> str | None:
    if is_web_url(target):
        return None
    real, root = Path(target).resolve(), vault.path.resolve()
    return real.relative_to(root).as_posix() if real.is_relative_to(root / "raw") else None


def _others_changes(vault: Vault, target: str) -> list[str]:
    own = _raw_name(vault, target)
    names = [vault.shown(name) for name in vault.uncommitted() if name != own]
    return ["The vault has uncommitted changes:", *(f"  {name}" for name in names[:10])] if names else []
