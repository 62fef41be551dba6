"""Finds URLs that the wiki lacks, in official sitemaps and repositories or in feeds, and queues them for approval."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import date
from urllib.parse import urlsplit

from gitkb.wiki.approvals import Approvals
from gitkb.wiki.modes.ingest import Ingester, ingester
from gitkb.wiki.modes.jobs import finish_job, run_job
from gitkb.wiki.modes.queue import Discovered, Queue, decline, new_entry
from gitkb.wiki.modes.registry import is_sitemap, read_registered
from gitkb.wiki.settings import mentions
from gitkb.wiki.sources.snapshots import Snapshot
from gitkb.wiki.storage.baseline import FEED_QUEUE, REGISTRY, TIER_A_QUEUE, Baseline, Entry
from gitkb.wiki.storage.catalog import Catalog
from gitkb.wiki.storage.vault import Vault
from gitkb.wiki.web import feeds
from gitkb.wiki.web.batch import fetch_all
from gitkb.wiki.web.dates import Dates
from gitkb.wiki.web.errors import SourceError
from gitkb.wiki.web.urls import origin_of

TIER_A = "discover-tier-a"


def discover(
    vault: Vault, mode: str, approvals: Approvals, *, dry_run: bool = False, model: str | None = None
) -> Discovered:
    result = Discovered()

    def work() -> None:
        with ingester(vault, approvals, model if approvals.can_answer and not dry_run else "none") as run:
            queue = Queue(run, mode, TIER_A_QUEUE if mode == TIER_A else FEED_QUEUE, result, dry_run=dry_run)
            search = _Search(run, mode, queue, result)
            totals = search.tier_a() if mode == TIER_A else search.watchlist()
        if not dry_run:
            finish_job(vault, mode, [*queue.log, *totals], eventful=bool(result.ingested or result.declined))

    result.skipped = run_job(vault, mode, work, dry_run=dry_run)
    return result


class _Search:
    def __init__(self, run: Ingester, mode: str, queue: Queue, result: Discovered) -> None:
        self._run, self._mode, self._queue, self._result = run, mode, queue, result
        self._vault, self._settings, self._sources = run.vault, run.vault.settings, run.sources

    def tier_a(self) -> list[str]:
        """Gives the closing lines for the log."""
        if not self._settings.sitemaps and not self._settings.github_files:
            self._vault.reporter.warn("there is nowhere to look: set 'sitemaps' or 'github_files' under [wiki]")
        self._queue.extend([*self._official_pages(), *self._official_files()])
        self._queue.save()
        self._queue.offer(lambda _, snapshot: snapshot.title if snapshot else "", tier="A")
        return [f"{self._mode}: {self._totals()} skipped={self._result.waiting} ({date.today()})", *self._declines()]

    def watchlist(self) -> list[str]:
        baseline = Baseline.read(self._vault)
        subscribed = {
            page.feed_url: page.slug for page in reversed(Catalog(self._vault).pages("source")) if page.feed_url
        }
        registered = [
            (entry["source"], str(entry.get("selector") or "default")) for entry in baseline.entries(REGISTRY)
        ]
        if not subscribed and not registered:
            self._vault.reporter.warn("there are no feeds: add one with 'gitkb wiki ingest --feed URL'")
            return [f"{self._mode}: no registered feeds ({date.today()})"]
        official = {self._settings.normalise(entry["url"]) for entry in baseline.entries(TIER_A_QUEUE)}
        self._queue.extend([*self._feed_entries(subscribed), *self._registered_entries(registered)], official)
        self._evict()
        self._queue.save()
        self._queue.offer(self._screen)
        count = len(subscribed) + len(registered)
        return [f"{self._mode}: feeds={count} {self._totals()} ({date.today()})", *self._declines()]

    def _official_pages(self) -> Iterator[Entry]:
        for sitemap in self._settings.sitemaps:
            found = feeds.read_sitemap(self._sources.fetcher, sitemap)
            for page in self._readable(found, sitemap, "sitemap fetch failed"):
                if self._is_official(page.url, sitemap):
                    yield new_entry(page.url, page.dates, source_kind="docs")

    def _is_official(self, url: str, sitemap: str) -> bool:
        """A sitemap does not get to make another site's pages Tier A."""
        prefixes = self._settings.sitemap_prefixes
        return url.startswith(prefixes) if prefixes else origin_of(url) == origin_of(sitemap)

    def _official_files(self) -> Iterator[Entry]:
        for pattern in self._settings.github_files:
            url = ""
            try:
                for url in self._sources.github.find(pattern):
                    yield new_entry(url, Dates(), source_kind="github")
                if not url:
                    self._vault.reporter.warn(f"no file matches {pattern}")
            except SourceError as error:
                self._fail(pattern, "gh api failed", error)

    def _feed_entries(self, slugs: dict[str, str]) -> Iterator[Entry]:
        answers = fetch_all(list(slugs), lambda url: feeds.read_feed(self._sources.fetcher, url))
        tracked = self._vault.reporter.track(answers, "Feeds", len(slugs))
        for (url, slug), answer in zip(slugs.items(), tracked, strict=True):
            if isinstance(answer, SourceError):
                self._fail(url, f"feed fetch failed {slug}", answer)
            else:
                yield from self._matching(answer, slug)

    def _registered_entries(self, registered: list[tuple[str, str]]) -> Iterator[Entry]:
        for source, selector in registered:
            feed = f"{source}:{selector}"
            try:
                found = read_registered(self._vault, self._sources, source, selector)
            except SourceError as error:
                found = [error]
            entries = list(self._readable(found, feed, f"{source} failed"))
            if entries:
                yield from self._matching(entries, feed)

    def _matching(self, entries: list[feeds.Entry], feed: str) -> list[Entry]:
        """Screens by keywords. Feeds list the newest first, and the queue holds the oldest first."""
        settings = self._settings
        if is_sitemap(settings, feed):
            words = settings.slug_keywords or settings.keywords
            kept = [each for each in entries if mentions(urlsplit(each.url).path.rstrip("/").rpartition("/")[2], words)]
        else:
            kept = [each for each in entries if mentions(f"{each.title} {each.url} {each.summary}", settings.keywords)]
        if not kept:
            outcome = "all entries filtered out (stage-1)" if entries else "no entries found in feed"
            self._queue.log.append(f"{self._mode}: {outcome} {feed}")
        return [
            new_entry(
                each.url, each.dates, feed_source_slug=feed, source_kind="feed", summary=each.summary[:500] or None
            )
            for each in reversed(kept)
        ]

    def _evict(self) -> None:
        """A busy feed may not crowd out the others. A sitemap is a backlog, and is not capped."""
        live = [entry for entry in self._queue.entries if not entry.get("declined")]
        live = [entry for entry in live if not is_sitemap(self._settings, str(entry.get("feed_source_slug")))]
        kept: Counter[str] = Counter()
        evicted = self._result.evicted
        live.sort(key=lambda entry: str(entry.get("detected_on")))
        for entry in reversed(live):
            feed = str(entry.get("feed_source_slug"))
            if kept[feed] < self._settings.feed_cap and kept.total() < self._settings.queue_cap:
                kept[feed] += 1
                continue
            evicted[feed] = evicted.get(feed, 0) + 1
            decline(entry, "cap")
            self._result.declined.append(entry["url"])
            self._result.details[entry["url"]] = "cap"
        self._result.queued[:] = [url for url in self._result.queued if url not in self._result.details]
        self._queue.log += [
            f"{self._mode}: cap evict {count} entries for feed {feed}" for feed, count in evicted.items()
        ]

    def _screen(self, entry: Entry, snapshot: Snapshot | None) -> str | None:
        """Screens by what the article says. One that cannot be judged is shown all the same."""
        settings = self._settings
        summary = str(entry.get("summary") or (snapshot.title if snapshot else ""))
        text = f"{summary}\n{snapshot.text if snapshot else ''}".strip()
        if not text:
            return ""
        titles = (page.title for page in Catalog(self._vault).pages("source") if page.feed_url or page.watch)
        subject = ", ".join(filter(None, (settings.product, *settings.keywords))) or "; ".join(titles)[:2000]
        verdict = self._run.reader.ask(lambda model: model.relevance(subject, text))
        if verdict:
            is_relevant = verdict.relevant and verdict.confidence >= settings.min_relevance
            return (verdict.summary or summary) if is_relevant else None
        words = (*settings.keywords, *settings.slug_keywords) if settings.keywords else ()
        return summary if snapshot is None or mentions(text, words) else None

    def _readable(self, found: Iterable[feeds.Entry | SourceError], name: str, failure: str) -> Iterator[feeds.Entry]:
        for each in found:
            if isinstance(each, SourceError):
                self._fail(name, failure, each)
            else:
                yield each

    def _fail(self, name: str, failure: str, error: SourceError) -> None:
        self._queue.log.append(f"{self._mode}: {failure}: {error.message}")
        if name not in self._result.failed:
            self._result.failed.append(name)
        self._result.details[name] = error.explained

    def _totals(self) -> str:
        result = self._result
        counts = (result.found, len(result.queued), len(result.ingested), len(result.declined))
        return "found={} appended={} ingested={} declined={}".format(*counts)

    def _declines(self) -> list[str]:
        by_user = [url for url in self._result.declined if self._result.details[url] == "by you"]
        automatic = [url for url in self._result.declined if url not in by_user]
        groups = {"auto-declined": automatic, "user-declined": by_user}
        if self._mode == TIER_A:
            groups = {"declined": by_user}
        return [f"{label}: {', '.join(urls)}" for label, urls in groups.items() if urls]
