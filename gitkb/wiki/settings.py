"""The `[wiki]` table of the config, and the profiles that fill it in."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from gitkb.store.config import Config
from gitkb.wiki.web import urls

SCHEMA_VERSION = "1.11.0"
LANGUAGES = ("en", "ja")
DRIFTS = ("major", "minor", "patch")


class Settings(NamedTuple):
    profile: str = ""
    language: str = "en"
    product: str = ""
    version_field: str = "version"
    release_urls: tuple[str, ...] = ()
    tier_a: tuple[str, ...] = ()
    moved: Mapping[str, str] = {}
    dropped_query_keys: tuple[str, ...] = urls.TRACKING_KEYS
    # Compiling
    claims_per_source: int = 8
    links_per_source: int = 5
    # Discovery
    sitemaps: tuple[str, ...] = ()
    sitemap_prefixes: tuple[str, ...] = ()
    github_files: tuple[str, ...] = ()
    feed_sitemaps: Mapping[str, str] = {}
    feed_sitemap_folders: Mapping[str, str] = {}
    keywords: tuple[str, ...] = ()
    slug_keywords: tuple[str, ...] = ()
    min_relevance: float = 0.7
    offers_per_run: int = 20
    external_ingests_per_run: int = 5
    feed_cap: int = 50
    queue_cap: int = 200
    # Fetching
    timeout_seconds: float = 30.0
    max_megabytes: float = 10.0
    host_interval_seconds: float = 0.2
    # Lint
    updated_days: int = 30
    old_source_days: int = 180
    baseline_warning_days: int = 60
    baseline_error_days: int = 90
    refresh_days: int = 7
    discover_days: int = 14
    min_confidence: float = 0.7
    version_drift: str = "minor"

    def normalise(self, url: str) -> str:
        return urls.normalise(url, self.dropped_query_keys, self.moved)

    def tier_of(self, url: str) -> str:
        return "A" if urls.matches(url, self.tier_a) else "B"


_SHARED_KEYWORDS = ("claude", "anthropic", "llm", "mcp", "tool use", "model context protocol", "rag")
PROFILES: dict[str, dict[str, Any]] = {
    "claude-code": {
        "product": "Claude Code",
        "version_field": "claude_code_version",
        "version_drift": "patch",
        "release_urls": (
            "https://github.com/anthropics/claude-code/blob/main/CHANGELOG.md",
            "https://github.com/anthropics/claude-code/releases",
        ),
        "tier_a": ("docs.anthropic.com", "code.claude.com", "platform.claude.com", "github.com/anthropics"),
        "moved": {
            "docs.anthropic.com/en/docs/claude-code": "code.claude.com/docs/en",
            "docs.anthropic.com/en/api": "platform.claude.com/docs/en",
        },
        "sitemaps": ("https://code.claude.com/sitemap.xml",),
        "sitemap_prefixes": ("https://code.claude.com/docs/en/",),
        "github_files": (
            "https://github.com/anthropics/claude-code/blob/main/CHANGELOG.md",
            "https://github.com/anthropics/claude-code/blob/main/README.md",
        ),
        "feed_sitemaps": {"claude-blog-sitemap": "https://claude.com/sitemap.xml"},
        "feed_sitemap_folders": {"claude-blog-sitemap": "https://claude.com/blog/"},
        "keywords": (*_SHARED_KEYWORDS, "ai agent", "prompt engineering", "retrieval augmented"),
        "slug_keywords": (
            *_SHARED_KEYWORDS,
            *("agent", "sub agent", "prompt", "retrieval", "skill", "hook", "sdk", "context", "coding"),
            *("claude code", "cli", "workflow", "opus", "sonnet", "haiku", "api"),
        ),
    }
}
_LOWEST = {"timeout_seconds": 0.001, "max_megabytes": 0.001}
_HIGHEST = {"timeout_seconds": 600, "max_megabytes": 100, "host_interval_seconds": 30}
_PAGE_FIELDS = ("type", "title", "tier", "updated", "stale", "confidence", "sources", "links", "schema_version")


def load_settings(config: Config, implied: Mapping[str, str] | None = None) -> Settings:
    """The config's own keys outrank its profile, and both outrank what an existing vault `implied`."""
    given = config.file.checked(config.file.tables.get("wiki", {}), Settings._field_defaults, "wiki.")
    given = {**(implied or {}), **given}
    settings = Settings(**{**PROFILES.get(given.get("profile", ""), {}), **given})
    for key, choices in {"profile": ("", *PROFILES), "language": LANGUAGES, "version_drift": DRIFTS}.items():
        if getattr(settings, key) not in choices:
            raise config.file.error(f"wiki.{key}", f"must be one of: {', '.join(filter(None, choices))}")
    for key, value in given.items():
        lowest, highest = _LOWEST.get(key, 0), _HIGHEST.get(key, 100_000)
        if isinstance(value, int | float) and not lowest <= value <= highest:
            raise config.file.error(f"wiki.{key}", f"must be from {lowest} to {highest:,}")
    if not re.fullmatch("[a-z][a-z0-9_]{0,39}", settings.version_field) or settings.version_field in _PAGE_FIELDS:
        raise config.file.error("wiki.version_field", "must be a name of its own, such as 'python_version'")
    return settings


def mentions(text: str, keywords: Iterable[str]) -> bool:
    """Tells whether the text holds a keyword as a whole word, or there are none. "tool use" also finds "tool-use"."""
    phrases = ["[ _.-]?".join(map(re.escape, keyword.split())) for keyword in keywords if keyword.strip()]
    return not phrases or bool(re.search(rf"(?i)(?<![a-z])(?:{'|'.join(phrases)})s?(?![a-z])", text))
