"""Feeds that belong to no page: RSS, Atom and JSON feeds, sitemaps, and commands that list new articles."""

import re
from dataclasses import dataclass
from datetime import date

from gitkb.errors import GitkbError
from gitkb.wiki.approvals import Approvals
from gitkb.wiki.settings import PROFILES, Settings
from gitkb.wiki.sources.snapshots import Sources
from gitkb.wiki.storage.baseline import REGISTRY
from gitkb.wiki.storage.vault import Vault
from gitkb.wiki.web import external
from gitkb.wiki.web.errors import SourceError
from gitkb.wiki.web.feeds import FEED, SITEMAP, Entry, NotAFeed, read_feed, read_sitemap
from gitkb.wiki.web.urls import is_web_url, origin_of, without_password
from gitkb.wiki.writing.change import Change, commit_log, writing

NOTION = "notion-medium-db"
_SELECTOR = re.compile(r"\w[\w.-]{0,200}")


@dataclass(frozen=True)
class Registered:
    source: str
    selector: str
    commit: str | None  # None when it was registered already


def register_feed(vault: Vault, feed: str, approvals: Approvals, label: str = "") -> Registered:
    """`feed` is SOURCE:SELECTOR, or the URL of a feed or a sitemap."""
    name, _, selector = (f"{FEED}:{feed}" if is_web_url(feed) else feed).partition(":")
    source = name.lower()
    selector = without_password(selector) if is_web_url(selector) else selector or "default"
    with writing(vault, "ingest"), Sources(vault) as sources:
        known = [FEED, SITEMAP, *_named_sitemaps(vault.settings), NOTION]
        if source not in known and not sources.command(source, "discoverer"):
            hint = f"give the URL of an RSS, Atom or JSON feed, or SOURCE:SELECTOR with one of {', '.join(known)}"
            raise GitkbError(f"unknown feed source '{source}'", hint)
        _check_selector(source, selector)
        if source == FEED:
            sources.fetcher.trust(selector)
            try:
                read_feed(sources.fetcher, selector)  # A wrong URL fails now, and not every night.
            except NotAFeed:
                source = SITEMAP
        if source in (FEED, SITEMAP):
            sources.remember(selector)
        change = Change(vault)
        entries = change.baseline.entries(REGISTRY)
        if any((entry["source"], entry.get("selector") or "default") == (source, selector) for entry in entries):
            commit_log(
                vault, "ingest", "chore: log {mode} summary", f"feed_registry: already registered {source}:{selector}"
            )
            return Registered(source, selector, None)
        label = label or approvals.text("A label for this feed:", f"{source} ({selector})")
        entry = {"source": source, "selector": selector, "label": label, "added": date.today()}
        change.baseline.set_entries(REGISTRY, [*entries, entry])
        change.log(f"feed_registry: register {source}:{selector} ({date.today()})")
        commit = change.commit("register", "chore: register feed {source}:{selector}", source=source, selector=selector)
    return Registered(source, selector, commit)


def is_sitemap(settings: Settings, feed: str) -> bool:
    """`feed` is a registered `source:selector`, or the slug of a page."""
    source, colon, _ = feed.partition(":")
    return source in _named_sitemaps(settings) or (source == SITEMAP and bool(colon))


def read_registered(vault: Vault, sources: Sources, source: str, selector: str) -> list[Entry | SourceError]:
    _check_selector(source, selector)
    if source == FEED:
        return [*read_feed(sources.fetcher, selector)]
    if source == SITEMAP:
        found = read_sitemap(sources.fetcher, selector)
        return [each for each in found if not isinstance(each, Entry) or origin_of(each.url) == origin_of(selector)]
    named = _named_sitemaps(vault.settings).get(source)
    if named:
        url, folder = named
        found = read_sitemap(sources.fetcher, url)
        return [each for each in found if not isinstance(each, Entry) or _is_directly_in(each.url, folder)]
    command = sources.command(source, "discoverer")
    if command is None and source != NOTION:
        raise SourceError(f"unknown feed_registry source {source}")
    if command is None:
        vault.reporter.warn(f"{source} is skipped: set its command with 'git config gitkb.{source}.discoverer COMMAND'")
        return []
    argument = "" if selector == "default" and "{}" not in command else selector
    printed = external.run(command, argument, sources.fetcher.limits.size, flag="--database-id")
    return [*external.parse_entries(printed, source)]


def _named_sitemaps(settings: Settings) -> dict[str, tuple[str, str]]:
    """Gives each sitemap's URL and the folder of its articles. Those of the profiles can be registered in any vault."""
    return {
        name.lower(): (url, table.get("feed_sitemap_folders", {}).get(name, ""))
        for table in (*PROFILES.values(), settings._asdict())
        for name, url in table.get("feed_sitemaps", {}).items()
    }


def _check_selector(source: str, selector: str) -> None:
    takes_url = source in (FEED, SITEMAP)
    if not (is_web_url(selector) if takes_url else _SELECTOR.fullmatch(selector)):
        wanted = "an http or https URL" if takes_url else "letters, digits, dots and hyphens"
        raise SourceError(f"the selector of {source} must be {wanted}, not '{selector[:100]}'")


def _is_directly_in(url: str, folder: str) -> bool:
    parent, _, name = url.rstrip("/").rpartition("/")
    return not folder or (parent == folder.rstrip("/") and bool(name))
