"""The `[explore]` table: categories, families and limits. Commands come from flags or git's config, never from here."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from gitkb.explore.workspace.github import MOST_RUNS
from gitkb.store.config import Config

CATEGORIES = {
    "1": "Static source reading",
    "2": "PR, docs and CI",
    "3": "Build and test",
    "4": "End to end",
    "5": "Comparison and leftovers",
}
FAMILIES = {
    "C-1": "docs gap",
    "C-2": "single-source-of-truth breach",
    "C-3": "silent failure",
    "C-4": "API or ABI break",
    "C-5": "name discovery, cross-module",
    "C-6": "brittle tests",
    "C-7": "publishing, supply chain",
    "C-8": "sample app, dogfood gap",
    "C-9": "process",
    "C-10": "upstream limitation",
    "C-11": "IDE and CLI mismatch",
}
MAX_CATEGORY = 32
_MAX_NUMBER_SETTING = 10_000


class Settings(NamedTuple):
    language: str = "en"
    categories: Mapping[str, str] = {}
    families: Mapping[str, str] = {}
    peers: tuple[str, ...] = ()
    numbers_per_category: int = 3
    dry_iterations: int = 5
    worker_minutes: float = 60.0
    command_minutes: float = 30.0
    fetch_minutes: float = 15.0
    sequential_below_minutes: float = 90.0
    sequential_minutes: float = 30.0
    comment_warning: int = 8
    comment_limit: int = 12
    promote_after: int = 4
    docs: tuple[str, ...] = (
        "docs/**",
        "doc/**",
        "**/README*",
        "**/CHANGELOG*",
        "CHANGES*",
        "NEWS*",
        "HISTORY*",
        "**/RELEASE?NOTES*",
    )
    ci_runs: int = 10
    ci_words: tuple[str, ...] = ("warning", "deprecated", "unsafe", "unchecked")

    def category_numbers(self) -> list[int]:
        return sorted(map(int, self.categories))

    def area(self, category: int) -> str:
        return self.categories.get(str(category), "")


def read_settings(config: Config) -> Settings:
    """The project's categories and families are laid over the built-in ones; an empty name takes one away."""
    given, error = config.section("explore", Settings), config.file.error
    if given.language.lower() not in ("en", "ja"):
        raise error("explore.language", 'must be "en" or "ja"')
    for key, value in given._asdict().items():
        if isinstance(value, int | float) and not 0 < value <= _MAX_NUMBER_SETTING:
            raise error(f"explore.{key}", f"must be above 0 and at most {_MAX_NUMBER_SETTING:,}")
    if given.ci_runs > MOST_RUNS:
        raise error("explore.ci_runs", f"must be at most {MOST_RUNS}")
    for key in given.categories:
        if not re.fullmatch("[1-9][0-9]?", key) or int(key) > MAX_CATEGORY:
            raise error(f"explore.categories.{key}", f"must be a number from 1 to {MAX_CATEGORY}")
    for key in given.families:
        if family_key(key) is None:
            raise error(f"explore.families.{key}", "must look like C-12")
    for key in ("ci_words", "docs"):
        if not getattr(given, key) or not all(getattr(given, key)):
            raise error(f"explore.{key}", "must hold at least one entry, and no empty one")
    categories = {key: name for key, name in {**CATEGORIES, **given.categories}.items() if name.strip()}
    if not categories:
        raise error("explore.categories", "leaves no category")
    own_families = {str(family_key(key)): name for key, name in given.families.items()}
    families = {key: name for key, name in (FAMILIES | own_families).items() if name.strip()}
    return given._replace(language=given.language.lower(), categories=categories, families=families)


def family_key(text: str) -> str | None:
    """`c3`, `C-03` and `**C-3** silent failure` are all `C-3`."""
    found = re.match(r"[-*_` ]{0,8}[Cc]-?(\d{1,3})(?!\d)", text)
    return f"C-{int(found[1])}" if found else None
