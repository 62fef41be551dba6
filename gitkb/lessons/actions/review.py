"""Settles pending lessons one by one: accepted as they are, accepted in other words, or discarded."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from gitkb.errors import GitkbError
from gitkb.lessons.actions.discard import refuse_discarded, write_discard
from gitkb.lessons.actions.flush import make_pages
from gitkb.lessons.actions.refresh import refresh_buffer
from gitkb.lessons.model import Mention, Occurrences
from gitkb.lessons.records import Lesson
from gitkb.lessons.state.catalog import load_pages
from gitkb.lessons.state.former_ids import REWORDED_AS, current_name
from gitkb.lessons.state.pending import pending, settled, unsettled
from gitkb.lessons.state.similar import Lookalikes
from gitkb.lessons.syntax.names import resolve_id
from gitkb.lessons.syntax.tags import read_source, read_tag
from gitkb.lessons.syntax.wording import checked_text, refuse_secret, refuse_unknown_category
from gitkb.store.project import Project
from gitkb.store.transaction import Transaction, transaction
from gitkb.text.keys import lesson_id
from gitkb.text.plain import counted, one_line

_SIMILAR_PAGES = 3


class Decision(NamedTuple):
    id: str
    action: Literal["accept", "edit", "discard"]
    text: str = ""
    """For an edit. A leading tag such as `[INCIDENT:api]` changes the type and the category."""


class Rewording(NamedTuple):
    type: str | None
    category: str | None
    text: str


@dataclass(frozen=True)
class Reviewed:
    accepted: list[str]
    edited: list[str]
    discarded: list[str]
    pages: list[str]
    commit: str | None = None


def with_similar_pages(project: Project, lessons: Sequence[Lesson]) -> Iterator[tuple[Lesson, list[str]]]:
    wordings = ((text, page.path) for page in load_pages(project) for text in page.wordings)
    pages = Lookalikes(wordings, [lesson.text for lesson in lessons])
    return ((lesson, pages.closest([lesson.text], _SIMILAR_PAGES)) for lesson in lessons)


def read_rewording(text: str, project: Project) -> Rewording:
    tag = read_tag(one_line(text))
    given = Rewording(tag.type, tag.category, tag.text) if tag else Rewording(None, None, one_line(text))
    refuse_unknown_category(given.category, project.config)
    wording, _ = read_source(given.text)
    return given._replace(text=checked_text(wording))


def check_decision(project: Project, decision: Decision) -> None:
    """Refuses a wording that `review` would refuse, so that a prompt can ask again before anything is saved."""
    if decision.action == "edit":
        read_rewording(decision.text, project)
    elif decision.action == "accept":
        mentions = pending(project).get(decision.id)
        if mentions:
            refuse_secret(mentions[0].text, "the lesson")


def review(
    project: Project,
    decisions: Sequence[Decision],
    *,
    skip_settled: bool = False,
    proposals: Iterable[Mention] | None = None,
) -> Reviewed:
    """Makes one commit of all the decisions, which are on the pending lessons or else on `proposals`.

    `skip_settled` is for decisions that took long enough to be overtaken.
    """
    with transaction(project.repo, "review") as changes:
        waiting = pending(project) if proposals is None else unsettled(project, proposals)
        decisions = _resolved(project, decisions, waiting, skip_settled=skip_settled)
        accepted: dict[str, Occurrences] = {}
        for decision in decisions:
            kept = _apply(project, changes, decision, waiting[decision.id])
            if kept and kept[0].id not in settled(project):
                accepted.setdefault(kept[0].id, []).extend(kept)
        pages, _ = make_pages(project, accepted.values())
        for path, page in pages.items():
            changes.write(path, page)
        commit = changes.commit(_message(project, decisions)) if decisions else None
        refresh_buffer(project)

    ids: dict[str, list[str]] = {"accept": [], "edit": [], "discard": []}
    for decision in decisions:
        ids[decision.action].append(decision.id)
    return Reviewed(ids["accept"], ids["edit"], ids["discard"], sorted(pages), commit)


def _apply(project: Project, changes: Transaction, decision: Decision, mentions: Occurrences) -> Occurrences | None:
    """Discards a wording that is given up, and gives what is to become a page."""
    first = mentions[0]
    if decision.action == "accept":
        refuse_secret(first.text, f"lesson {first.id}")
        return mentions
    if decision.action == "discard":
        write_discard(changes, first.id, first.type, first.text)
        return None
    mentions = _reworded(project, mentions, decision.text)
    new_id = mentions[0].id
    if new_id != first.id:
        write_discard(changes, first.id, first.type, first.text, REWORDED_AS + new_id)
    return mentions


def _resolved(
    project: Project, decisions: Sequence[Decision], waiting: dict[str, Occurrences], *, skip_settled: bool
) -> list[Decision]:
    resolved: dict[str, Decision] = {}
    for decision in decisions:
        if decision.action not in ("accept", "edit", "discard"):
            raise GitkbError(f"'{decision.action}' is not a decision", hint="choose one of: accept, edit, discard")
        if skip_settled and decision.id not in waiting:
            project.reporter.warn(f"lesson {decision.id} was settled meanwhile, and stays as it is")
            continue
        name = current_name(project, decision.id, waiting)
        decision = decision._replace(id=resolve_id(name, waiting, "pending lesson"))
        if resolved.setdefault(decision.id, decision) != decision:
            raise GitkbError(f"lesson {decision.id} has two different decisions", hint="give one for each lesson")
    return list(resolved.values())


def _reworded(project: Project, mentions: Occurrences, text: str) -> Occurrences:
    kind, category, text = read_rewording(text, project)
    kind = kind or mentions[0].type
    id_ = lesson_id(kind, text)
    refuse_discarded(project, id_)
    return [each.reworded(id_, kind, text)._replace(category=category or each.category) for each in mentions]


def _message(project: Project, decisions: Sequence[Decision]) -> str:
    fields = {"lessons": counted(len(decisions), "lesson"), "count": len(decisions)}
    subject = project.config.subject("review", "docs(knowledge): review {lessons}", **fields)
    return "\n".join([subject, "", *(f"- {decision.action} {decision.id}" for decision in decisions)])
