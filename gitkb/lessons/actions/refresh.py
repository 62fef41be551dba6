"""Brings `buffer.md` up to date with git, the pages and the skill candidates."""

import time

from gitkb.lessons.model import occurrences_by_id
from gitkb.lessons.skills.candidates import open_themes
from gitkb.lessons.skills.themes import Theme
from gitkb.lessons.state import journal
from gitkb.lessons.state.buffer_file import read_buffer, swap_buffer
from gitkb.lessons.state.pending import pending_in_git, settled
from gitkb.lessons.syntax.buffer import differs_beyond_timestamp, own_entries, render_buffer
from gitkb.store.project import Project

_ATTEMPTS = 5


def refresh_buffer(project: Project) -> list[Theme]:
    """Gives the skill candidates, which it had to find anyway."""
    candidates = open_themes(project)
    try:
        _rewrite(project, candidates)
    except OSError as error:  # The buffer is only a view, and a flush may have made its commit by now.
        project.reporter.warn(f"could not update {project.config.buffer}: {error}")
    return candidates


def _rewrite(project: Project, candidates: list[Theme]) -> None:
    candidate_lines = {candidate.name: candidate_line(candidate) for candidate in candidates}
    from_git = [mentions[0] for mentions in occurrences_by_id(pending_in_git(project)).values()]
    path, done = project.path(project.config.buffer), settled(project)
    for _ in range(_ATTEMPTS):
        old = read_buffer(path)
        own = own_entries(old)
        journal.record(project, own)
        kept = [entry for entry in own if not entry.mention or entry.mention.id not in done]
        by_hand = {entry.mention.id for entry in kept if entry.mention}
        ours = [mention for mention in from_git if mention.id not in by_hand]
        new = render_buffer(ours, candidate_lines, kept, time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()))
        if not differs_beyond_timestamp(old, new):
            break
        project.repo.exclude(project.config.buffer)
        if swap_buffer(project, path, old, new):
            break


def candidate_line(candidate: Theme) -> str:
    specs = candidate.specs.replace("\n", ", ")
    return f"- **{candidate.name}**: Detected in {specs} ({candidate.occurrences} occurrences)"
