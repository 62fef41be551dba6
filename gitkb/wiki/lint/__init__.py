"""The wiki's lint rules, in the order in which the log counts them."""

from collections.abc import Collection

from gitkb.store.lint import Finding, Rule, run_rules
from gitkb.store.project import Project
from gitkb.wiki.lint import age, consistency, evidence
from gitkb.wiki.lint.survey import StagedSurvey, Survey
from gitkb.wiki.storage.vault import Vault

STAGED_RULES: tuple[Rule[Survey], ...] = (
    Rule("frontmatter", "error", evidence.front_matter),
    Rule("citation", "error", evidence.citation),
    Rule("links", "error", evidence.links),
    Rule("raw-changed", "error", evidence.raw_changed),
)
RULES: tuple[Rule[Survey], ...] = (
    Rule("orphan", "warning", consistency.orphan),
    Rule("updated", "warning", age.updated),
    Rule("version", "warning", age.version),
    Rule("stale", "error", age.stale),
    Rule("confidence", "info", age.confidence),
    Rule("index", "error", consistency.index),
    Rule("baseline", "error", age.baseline),
    Rule("cross-topic", "info", consistency.cross_topic),
    Rule("synthesis-stale", "warning", age.synthesis_stale),
    Rule("three-way", "warning", consistency.three_way),
    Rule("version-resolve", "info", consistency.version_resolve),
    Rule("last-tier-a-refresh", "warning", age.heartbeat("refresh-tier-a")),
    Rule("last-discover-tier-a-run", "warning", age.heartbeat("discover-tier-a")),
    Rule("last-refresh-watchlist-run", "warning", age.heartbeat("refresh-watchlist")),
    Rule("watch-fetch-failed", "warning", age.watch_fetch_failed),
    Rule("last-discover-watchlist-run", "warning", age.heartbeat("discover-watchlist")),
    Rule("source-date-stale", "info", age.source_date_stale),
    Rule("claim-gone", "warning", evidence.claim_gone),
    *STAGED_RULES,
)


def lint_staged(project: Project, only: Collection[str] | None = None, paths: Collection[str] = ()) -> list[Finding]:
    """A separate vault's files are no part of this repository's commit."""
    vault = Vault.open(project)
    if vault.repo is not project.repo:
        return []
    survey: Survey = StagedSurvey(vault)
    folders = tuple("" if path == "." else f"{path}/" for path in paths) or ("",)
    return [found for found in run_rules(STAGED_RULES, survey, only) if f"{found.path}/".startswith(folders)]
