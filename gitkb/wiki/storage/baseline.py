"""`current-baseline.md`: the version that the wiki describes, when each job last ran, and the queues."""

from datetime import date
from typing import Any

from gitkb.errors import GitkbError
from gitkb.wiki.location import BASELINE
from gitkb.wiki.reading.versions import UNKNOWN, is_newer
from gitkb.wiki.storage.pages import Page, iso_day
from gitkb.wiki.storage.vault import Vault

MIGRATIONS = "migration_pending"
TIER_A_QUEUE = "pending_discoveries"
FEED_QUEUE = "pending_feed_discoveries"
REGISTRY = "feed_registry"
HEARTBEATS = {
    "refresh-tier-a": "last_tier_a_refresh",
    "discover-tier-a": "last_discover_tier_a_run",
    "refresh-watchlist": "last_refresh_watchlist_run",
    "discover-watchlist": "last_discover_watchlist_run",
}
_KEYS = {
    MIGRATIONS: ("old_url", "new_url", "source_slug"),
    TIER_A_QUEUE: ("url",),
    FEED_QUEUE: ("url",),
    REGISTRY: ("source",),
}
Entry = dict[str, Any]


class Baseline:
    """Changes collect in `changes` until a `Change` commits them."""

    def __init__(self, vault: Vault, page: Page) -> None:
        self.page = page
        self.changes: dict[str, Any] = {}
        self._vault = vault

    @classmethod
    def read(cls, vault: Vault) -> "Baseline":
        page = vault.page(BASELINE)
        if page is None or not page.meta:
            raise GitkbError(
                f"baseline unreadable: {vault.shown(BASELINE)} is missing or empty", "run 'gitkb wiki init'"
            )
        return cls(vault, page)

    @property
    def version(self) -> str:
        field = self._vault.settings.version_field
        return str(self.changes.get(field) or self.page.version(field))

    def is_behind(self, version: str) -> bool:
        """A wiki that follows no product has no baseline for some article's version number to move."""
        follows_a_product = self.version != UNKNOWN or bool(self._vault.settings.product)
        return follows_a_product and is_newer(version, self.version)

    def advance(self, version: str, raw: str) -> None:
        sources = list(dict.fromkeys([*self.page.sources, raw]))
        field = self._vault.settings.version_field
        self.changes |= {field: version, "updated": date.today(), "stale": False, "sources": sources}

    def entries(self, field: str) -> list[Entry]:
        if field in self.changes:
            return [dict(entry) for entry in self.changes[field]]
        listed, keys = self.page.meta.get(field) or [], _KEYS[field]
        entries = [_entry(item) for item in (listed if isinstance(listed, list) else [None])]
        if not all(isinstance(entry.get(key), str) for entry in entries for key in keys):
            place = f"{self._vault.shown(BASELINE)}:{self.page.document.line_of(field)}"
            raise GitkbError(f"{place}: '{field}' must be a list of entries, each with {', '.join(keys)}")
        return entries

    def set_entries(self, field: str, entries: list[Entry]) -> None:
        if entries != self.entries(field):
            self.changes[field] = entries

    def settle(self, url: str) -> None:
        """Takes a URL that has been ingested out of every queue."""
        normalise = self._vault.settings.normalise
        for field, key in ((MIGRATIONS, "new_url"), (TIER_A_QUEUE, "url"), (FEED_QUEUE, "url")):
            wanted = normalise(url)
            self.set_entries(field, [entry for entry in self.entries(field) if normalise(entry[key]) != wanted])


def _entry(item: object) -> Entry:
    return {key.lower(): _typed(key.lower(), value) for key, value in item.items()} if isinstance(item, dict) else {}


def _typed(key: str, value: object) -> object:
    """Front matter is read as text, and should be written back as it was."""
    if key in ("declined", "trailing_slash"):
        return str(value).lower() in ("true", "yes")
    if key in ("source", "source_slug") and isinstance(value, str):
        return value.lower()
    return (iso_day(value) or value) if key in ("detected_on", "added", "published_at", "last_modified") else value
