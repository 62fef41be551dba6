"""Finds the incidents that a pattern would have prevented."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from gitkb.lessons.fixes.commits import fixes_of
from gitkb.lessons.pages.drafts import title_of
from gitkb.lessons.pages.evidence import find_anchors
from gitkb.lessons.state.catalog import discards, load_pages
from gitkb.lessons.state.pending import pending
from gitkb.lessons.state.similar import Lookalikes
from gitkb.store.project import Project
from gitkb.text.file_kinds import is_beside_the_code

_LISTED = 5
_OVERLAP_IN_ONE_FILE = 0.3
_OVERLAP_ELSEWHERE = 0.42


class Incident(NamedTuple):
    text: str
    where: str  # Its page, or its id while it is pending.
    commits: frozenset[str]
    paths: frozenset[str]


def related_incidents(
    project: Project, texts: Sequence[str], commits: Collection[str], paths: Collection[str]
) -> list[Incident]:
    """Takes those that the same change fixed, then those in similar words. Other files need a closer likeness."""
    incidents = list(_all_incidents(project))
    code_paths = {path for path in paths if not is_beside_the_code(path)}
    nearby = [incident for incident in incidents if incident.paths & code_paths]
    # An empty commit, as a capture makes, holds lessons that have nothing to do with each other.
    fixing = {commit for commit, fix in fixes_of(project, commits).items() if fix}
    together = [incident for incident in nearby if incident.commits & fixing]

    lookalikes = Lookalikes(((incident.text, incident) for incident in incidents), texts)
    close = lookalikes.closest(texts, _LISTED, _OVERLAP_ELSEWHERE)
    loose = lookalikes.closest(texts, len(incidents), _OVERLAP_IN_ONE_FILE)
    related = [*together, *(incident for incident in loose if incident in nearby), *close]
    return list(dict.fromkeys(related))[:_LISTED]


def _all_incidents(project: Project) -> Iterator[Incident]:
    for page in load_pages(project):
        if page.type == "incident" and page.id.lower() not in discards(project):
            commits = frozenset(source.commit for source in page.sources if source.commit)
            yield Incident(page.title, page.path, commits, frozenset(page.paths))
    waiting = [mentions for mentions in pending(project).values() if mentions[0].type == "incident"]
    anchors = find_anchors(project, [mention for mentions in waiting for mention in mentions])
    for mentions in waiting:
        commits = frozenset(mention.commit for mention in mentions if mention.commit)
        paths = frozenset(path for mention in mentions for path in anchors[mention])
        yield Incident(title_of(mentions[0].text), mentions[0].id, commits, paths)
