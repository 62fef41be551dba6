"""The `[recall]` table of the config."""

from typing import NamedTuple

from gitkb.store.project import Project


class RecallSettings(NamedTuple):
    budget: int = 2000  # Tokens, for `context`.
    worktrees: bool = True
    wiki: bool = True
    documents: tuple[str, ...] = ()  # Files, folders and patterns.
    impact: bool = True  # Keep the log that `gitkb impact` reads.


def recall_settings(project: Project) -> RecallSettings:
    if project.is_library:  # It lends its pages, and nothing else.
        return RecallSettings(worktrees=False, wiki=False, impact=False)
    settings = project.config.section("recall", RecallSettings)
    if settings.budget < 1:
        raise project.config.file.error("recall.budget", "must be above 0")
    return settings
