"""Lists what waits for a judge, and records a judge's refusal of a discovered URL."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal, NamedTuple

from gitkb.errors import GitkbError
from gitkb.wiki.inbox import read_inbox, remove_from_inbox
from gitkb.wiki.markup.claims import plain
from gitkb.wiki.storage.baseline import FEED_QUEUE, TIER_A_QUEUE, Baseline
from gitkb.wiki.storage.catalog import Catalog
from gitkb.wiki.storage.pages import Page
from gitkb.wiki.storage.vault import Vault
from gitkb.wiki.writing.change import Change, writing
from gitkb.wiki.writing.source_pages import judged_raw

_QUEUES = {TIER_A_QUEUE: "discover-tier-a", FEED_QUEUE: "discover-watchlist"}


@dataclass(frozen=True)
class Unjudged:
    state: Literal["new", "changed"]
    page: str
    raw: str  # The newest, which is the one to read.
    judged_raw: str | None
    gone: list[str]  # The quotes of the claims that the source has dropped, by which to replace or retract them.
    behind: list[str]  # The other pages whose summary is marked as written before the source changed.


class _Marked(NamedTuple):
    gone: list[str]
    behind: list[str]


@dataclass(frozen=True)
class Waiting:
    url: str
    found_by: str  # The command that offers it.


@dataclass(frozen=True)
class Pending:
    sources: list[Unjudged]
    urls: list[Waiting]


@dataclass(frozen=True)
class DeclinedUrls:
    declined: list[str]
    commit: str | None  # None when they were only in the inbox, or declined already.


def pending(vault: Vault) -> Pending:
    return Pending(_unjudged(vault), _waiting(vault))


def decline_urls(vault: Vault, urls: Sequence[str]) -> DeclinedUrls:
    """A queue remembers the refusal. The inbox only forgets the URL."""
    normalise = vault.settings.normalise
    wanted = list(dict.fromkeys(map(normalise, urls)))
    with writing(vault, "decline"):
        change = Change(vault)
        known = {normalise(mention.url) for mention in read_inbox(vault.project)}
        for field in _QUEUES:
            entries = change.baseline.entries(field)
            for entry in entries:
                if normalise(entry["url"]) in wanted:
                    known.add(normalise(entry["url"]))
                    entry["declined"] = True
            change.baseline.set_entries(field, entries)
        for url in wanted:
            if url not in known:
                raise GitkbError(f"{url} does not wait for approval", hint="'gitkb wiki pending' lists those that do")
        change.log(f"declined: {', '.join(wanted)} ({date.today()})")
        commit = change.commit("decline", "chore: decline candidates ({date})")
        remove_from_inbox(vault.project, lambda url: normalise(url) in wanted)
    return DeclinedUrls(wanted, commit)


def _unjudged(vault: Vault) -> list[Unjudged]:
    found = []
    for listed in Catalog(vault).pages("source"):
        page = vault.page(listed.name)
        judged = judged_raw(page) if page else ""
        if not page or not listed.current or judged == listed.current:
            continue
        name, newest = vault.shown(listed.name), vault.shown(listed.current)
        if not judged:
            found.append(Unjudged("new", name, newest, None, *_marked(vault, page)))
        elif not _read_the_same(vault, judged, listed.current):
            found.append(Unjudged("changed", name, newest, vault.shown(judged), *_marked(vault, page)))
    return found


def _marked(vault: Vault, source: Page) -> _Marked:
    """Leaves out the sides of a contradiction, which no correction touches."""
    marked = _Marked([], [])
    if len(source.sources) == 1:
        return marked
    names = dict.fromkeys(listed.name for raw in source.sources for listed in Catalog(vault).citing(raw))
    for page in filter(None, map(vault.page, names)):
        for claim in page.citations:
            if not claim.is_marked or claim.raw not in source.sources or claim.section == "contradictions":
                continue
            if claim.quote and plain(claim.quote) not in marked.gone:
                marked.gone.append(plain(claim.quote))
            elif not claim.quote and page.name != source.name:
                marked.behind.append(vault.shown(page.name))
    return marked


def _read_the_same(vault: Vault, one: str, other: str) -> bool:
    first, second = vault.raw(one), vault.raw(other)
    return first is not None and second is not None and first.has_text(second.body)


def _waiting(vault: Vault) -> list[Waiting]:
    baseline, normalise = Baseline.read(vault), vault.settings.normalise
    passed = Catalog(vault).urls()
    found = []
    offers = [(entry, command) for field, command in _QUEUES.items() for entry in baseline.entries(field)]
    offers += [({"url": mention.url}, "review") for mention in read_inbox(vault.project)]
    for entry, command in offers:
        url = normalise(entry["url"])
        if url not in passed and not entry.get("declined"):
            found.append(Waiting(entry["url"], command))
        passed.add(url)
    return found
