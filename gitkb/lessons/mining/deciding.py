"""Proposes lessons from untagged history, and turns decisions on them into pages or discards."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from gitkb.errors import GitkbError
from gitkb.lessons.actions.review import Decision, Reviewed, review
from gitkb.lessons.mining.proposals import find_proposals
from gitkb.lessons.model import Occurrences
from gitkb.lessons.records import Lesson, as_lesson
from gitkb.lessons.syntax.names import resolve_id
from gitkb.store.project import Project
from gitkb.text.secrets import redact


@dataclass(frozen=True)
class Mined:
    lessons: list[Lesson]  # The proposals within the limit or, after decisions, those that were decided.
    total: int  # How many proposals there were, whatever the limit.
    subjects: dict[str, str]  # The subject of each lesson's commit, by id.
    reviewed: Reviewed | None  # None when no decision was given.


def mine(
    project: Project,
    decisions: Sequence[Decision] = (),
    *,
    since: str | None = None,
    limit: int | None = None,
    accept_rest: bool = False,
    skip_settled: bool = False,
    paths: Sequence[str] = (),
) -> Mined:
    """Makes one commit of any decisions. They may name any proposal; the rest are those within the limit."""
    if limit is not None and limit < 1:
        raise GitkbError(f"the limit must be above 0, not {limit}")
    proposals = find_proposals(project, since, paths)
    if not proposals:
        _warn_of_missing(project, paths)
    ids = list(proposals)[:limit]
    reviewed = None
    if decisions or accept_rest:
        rest = ids if accept_rest else []
        reviewed = _decide(project, proposals, decisions, rest, skip_settled=skip_settled)
        ids = [*reviewed.accepted, *reviewed.edited, *reviewed.discarded]
    lessons = [as_lesson(proposals[id_], project.config.categories) for id_ in ids]
    subjects = {id_: redact(proposals[id_][0].subject) for id_ in ids}
    return Mined(lessons, len(proposals), subjects, reviewed)


def _warn_of_missing(project: Project, paths: Sequence[str]) -> None:
    for path in paths:
        if not os.path.lexists(project.root / path):
            project.reporter.warn(f"there is no file or folder {path}")


def _decide(
    project: Project,
    proposals: dict[str, Occurrences],
    given: Sequence[Decision],
    rest: Sequence[str],
    *,
    skip_settled: bool,
) -> Reviewed:
    """Carries out the decisions, and accepts those of `rest` that none of them names."""
    decisions = list(given)
    if not skip_settled:
        decisions = [each._replace(id=resolve_id(each.id, proposals, "proposal", "mine")) for each in given]
    decided = {decision.id for decision in decisions}
    decisions += [Decision(id_, "accept") for id_ in rest if id_ not in decided]
    mentions = []
    for id_ in dict.fromkeys(decision.id for decision in decisions):
        mentions += proposals.get(id_, [])
    return review(project, decisions, skip_settled=skip_settled, proposals=mentions)
