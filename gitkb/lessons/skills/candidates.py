"""Skill candidates: patterns, pending and flushed alike, that recur."""

from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING

from gitkb.lessons.skills.decided import decided_members, member_key
from gitkb.lessons.skills.tallies import Tally
from gitkb.lessons.skills.themes import Theme, recurring_themes, short_hash, theme_of
from gitkb.store.project import Project

if TYPE_CHECKING:
    from gitkb.lessons.records import Candidate


def find_candidates(project: Project) -> list["Candidate"]:
    return as_candidates(open_themes(project))


def as_candidates(themes: Iterable[Theme]) -> list["Candidate"]:
    from gitkb.lessons.records import Candidate, Wording
    from gitkb.text.secrets import redact_label

    candidates = []
    for theme in themes:
        lessons = [Wording(id_, text) for id_, text in theme.wordings()]  # One that holds a secret joins no theme.
        specs = [redact_label(spec) for spec in theme.specs.split("\n")]
        conflict = bool(theme.conflict)  # SQLite gives a number.
        candidates.append(Candidate(theme.name, theme.category, theme.occurrences, specs, lessons, conflict))
    return candidates


def open_themes(project: Project) -> list[Theme]:
    """Finds the themes that nobody has approved or rejected, the most frequent first, each with a name of its own."""
    themes = recurring_themes(project)
    decided = decided_members(project) if themes else set()
    if decided:
        themes = [theme for theme in themes if decided.isdisjoint(member_key(id_) for id_, _ in theme.wordings())]
    named = _with_unique_names([_with_allowed_name(project, theme) for theme in themes])
    return sorted(named, key=lambda theme: (-theme.occurrences, theme.name))


def single_candidate(project: Project, tally: Tally) -> "Candidate":
    """Makes a candidate of one pattern, which somebody wants as a skill although it has not recurred."""
    (candidate,) = as_candidates([_with_allowed_name(project, theme_of([tally]))])
    return candidate


def _with_allowed_name(project: Project, theme: Theme) -> Theme:
    return theme._replace(name=f"apply-{theme.name}") if project.config.reserved_prefix_of(theme.name) else theme


def _with_unique_names(themes: list[Theme]) -> list[Theme]:
    uses = Counter(theme.name for theme in themes)
    renamed = []
    for theme in themes:
        if uses[theme.name] > 1:
            oldest_id, _ = theme.wordings()[0]
            theme = theme._replace(name=f"{theme.name}-{short_hash(oldest_id)}")
        renamed.append(theme)
    return renamed
