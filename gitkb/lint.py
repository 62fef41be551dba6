"""Gathers the findings of every feature's lint rules."""

from collections.abc import Collection, Iterable

from gitkb.lessons.lint import RULES as LESSON_RULES
from gitkb.lessons.lint.scope import Scope
from gitkb.recall.lint import RULES as RECALL_RULES
from gitkb.store.lint import Finding, chosen_checks, run_rules
from gitkb.store.project import Project
from gitkb.wiki.location import find_vault

RULES = [*LESSON_RULES, *RECALL_RULES]


def lint(
    project: Project, *, staged: bool = False, checks: Iterable[str] | None = None, paths: Collection[str] = ()
) -> list[Finding]:
    """`paths` are files or folders, relative to the root. With `staged`, what is staged is checked, as it is staged."""
    wiki_checks: list[str] = []
    with_wiki = staged and find_vault(project) is not None
    if with_wiki:
        from gitkb.wiki.lint import STAGED_RULES, lint_staged

        wiki_checks = [rule.name for rule in STAGED_RULES]
    only = chosen_checks(checks, dict.fromkeys([*(rule.name for rule in RULES), *wiki_checks]))
    findings = run_rules(RULES, Scope(project, staged=staged, only=paths), only)
    if with_wiki:
        findings += lint_staged(project, only, paths)
    return findings
