"""A queue of discovered URLs in the baseline, and how its entries are approved."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from urllib.parse import urlsplit

from gitkb.errors import GitkbError
from gitkb.text.plain import shorten
from gitkb.wiki.modes.ingest import Ingester, Options
from gitkb.wiki.sources.snapshots import Snapshot
from gitkb.wiki.storage.baseline import MIGRATIONS, Baseline, Entry
from gitkb.wiki.storage.catalog import Catalog
from gitkb.wiki.storage.raws import Raw, date_fields
from gitkb.wiki.storage.vault import Vault
from gitkb.wiki.web.dates import Dates
from gitkb.wiki.web.errors import SourceError
from gitkb.wiki.web.urls import origin_of
from gitkb.wiki.writing.change import Change

MAX_QUEUE = 10_000
Screen = Callable[[Entry, Snapshot | None], str | None]


@dataclass
class Discovered:
    """Each list holds URLs. `queued` are those that this run added."""

    queued: list[str] = field(default_factory=list)
    ingested: list[str] = field(default_factory=list)
    declined: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)
    details: dict[str, str] = field(default_factory=dict)
    renormalized: dict[str, str] = field(default_factory=dict)
    evicted: dict[str, int] = field(default_factory=dict)  # by feed
    found: int = 0
    waiting: int = 0
    skipped: str | None = None


def settled_urls(vault: Vault) -> set[str]:
    """Gives those that the wiki holds, or to which one of its sources has moved."""
    moves = Baseline.read(vault).entries(MIGRATIONS)
    return Catalog(vault).urls() | {vault.settings.normalise(move["new_url"]) for move in moves}


def new_entry(url: str, dates: Dates, **facts: object) -> Entry:
    carried = {key: value for key, value in date_fields(dates).items() if value != "unknown"}
    # Normalising drops the slash, and some servers answer 404 without it.
    slash = {"trailing_slash": True} if re.search("[^/]/$", urlsplit(url).path) else {}
    return {"url": url, **slash, **facts, "detected_on": date.today(), **carried}


def _address(entry: Entry) -> str:
    place, mark, query = str(entry["url"]).partition("?")
    return f"{place}{'/' if entry.get('trailing_slash') else ''}{mark}{query}"


def decline(entry: Entry, reason: str = "") -> None:
    entry["declined"] = True
    if reason:
        entry["declined_reason"] = reason


class Queue:
    def __init__(self, run: Ingester, mode: str, field: str, result: Discovered, *, dry_run: bool) -> None:
        self.log: list[str] = []
        self.entries = Baseline.read(run.vault).entries(field)
        self._run, self._vault, self._mode, self._field = run, run.vault, mode, field
        self._result, self._dry_run = result, dry_run

    def waiting(self) -> list[Entry]:
        """Puts the oldest first. What failed before goes last, so that it cannot block the rest."""
        live = (entry for entry in self.entries if not entry.get("declined"))
        return sorted(
            live, key=lambda entry: (str(entry.get("failed_on", "")), str(entry.get("detected_on")), entry["url"])
        )

    def extend(self, found: Iterable[Entry], also_settled: Collection[str] = ()) -> None:
        normalise, settled = self._vault.settings.normalise, settled_urls(self._vault)
        by_url: dict[str, Entry] = {}
        for entry in self.entries:
            url = normalise(entry["url"])
            if url != entry["url"]:
                self._result.renormalized[entry["url"]] = url
            if url not in settled and (url not in by_url or entry.get("declined")):
                by_url[url] = entry | {"url": url}
        for entry in found:
            self._result.found += 1
            url = normalise(entry["url"])
            if url in by_url or url in settled or url in also_settled:
                continue
            if len(by_url) >= MAX_QUEUE:
                self._vault.reporter.warn(f"the queue is full: its limit is {MAX_QUEUE:,} URLs")
                break
            by_url[url] = entry | {"url": url}
            self._result.queued.append(url)
        self.entries = list(by_url.values())

    def save(self, subject: str = "") -> None:
        self._result.waiting = len(self.waiting())
        if self._dry_run:
            return
        change, new = Change(self._vault), len(self._result.queued)
        change.baseline.set_entries(self._field, self.entries)
        what = "{count} new candidates" if new else "renormalize {field}"
        subject = subject or "chore: {mode}: " + what + " ({date})"
        change.commit("queue", subject, mode=self._mode, count=new, field=self._field)

    def offer(self, screen: Screen, tier: str = "") -> None:
        """`screen` gives an entry's summary, or None to decline it as irrelevant. The user then opts out."""
        if self._dry_run or not self._run.approvals.can_answer:
            return
        batch = self.waiting()[: self._vault.settings.offers_per_run]
        fetched = self._run.sources.fetch_plain([_address(entry) for entry in batch], discovered=True)
        offered: dict[str, str] = {}
        for entry in batch:
            answer = fetched.get(_address(entry))
            summary = screen(entry, answer if isinstance(answer, Snapshot) else None)
            if summary is not None:
                offered[entry["url"]] = f"{entry['url']}  {shorten(summary, 100)}".strip()
        question = "Which of these should the wiki leave out?"
        left_out = self._run.approvals.exclude(question, list(offered.values())) if offered else []
        if left_out is None:
            return
        refused = {url for index, url in enumerate(offered) if index in left_out}
        for entry in batch:
            if entry["url"] in refused or entry["url"] not in offered:
                decline(entry, "" if entry["url"] in refused else "relevance")
                self._result.declined.append(entry["url"])
                self._result.details[entry["url"]] = entry.get("declined_reason", "by you")
        self.save("chore: {mode}: decline candidates ({date})")
        self._ingest([entry for entry in batch if not entry.get("declined")], fetched, tier)

    def _ingest(self, batch: list[Entry], fetched: Mapping[str, Snapshot | SourceError], tier: str) -> None:
        cap = self._vault.settings.external_ingests_per_run
        postponed = [entry["url"] for entry in batch if _address(entry) not in fetched][cap:]
        if postponed:
            self.log.append(f"{self._mode}: medium ingest capped at K={cap} (Playwright sequential)")
        for entry in self._vault.reporter.track(batch, "Ingesting", len(batch)):
            url = entry["url"]
            if url in postponed:
                continue
            try:
                answer = fetched.get(_address(entry)) or self._run.sources.fetch(_address(entry))
                if isinstance(answer, SourceError):
                    raise answer
                dates = Raw("", entry, "").dates.checked_against(answer.dates)
                stayed = origin_of(answer.final_url) == origin_of(url)
                self._run.take(replace(answer, dates=dates), Options(tier=tier if stayed else ""), discovered=True)
                self._result.ingested.append(url)
            except GitkbError as error:
                self.log.append(f"fail {url}: {error.message}")
                self._result.failed.append(url)
                self._result.details[url] = error.message
        self.entries = Baseline.read(self._vault).entries(self._field)
        for entry in self.entries:
            if entry["url"] in self._result.failed:
                entry["failed_on"] = str(date.today())
        self.save("chore: {mode}: note failed candidates ({date})")
