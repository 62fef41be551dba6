"""Tells somebody who learns a discarded lesson again, or asks for it, that it was retired, and why."""

from collections.abc import Iterable

from gitkb.errors import GitkbError
from gitkb.lessons.model import Mention
from gitkb.lessons.state.catalog import discards
from gitkb.lessons.state.history import history_mentions, ids_in_commits
from gitkb.lessons.syntax.names import find_named
from gitkb.store.config import DISCARDS_DIR
from gitkb.store.project import Project
from gitkb.text.plain import one_line, shorten

_SHOWN_OF_A_LESSON = 60
_SHOWN_OF_A_REASON = 300


def report_retired(project: Project, mentions: Iterable[Mention]) -> None:
    texts = {mention.id: mention.text for mention in mentions}
    discarded = discards(project) if texts else {}
    for id_, text in texts.items():
        if id_ in discarded:
            lesson, reason = _short(text, _SHOWN_OF_A_LESSON), reason_in(discarded[id_])
            project.reporter.warn(f"'{lesson}' was retired: {reason}; {how_to_bring_back(id_)}")


def report_retired_in_head(project: Project) -> None:
    ids = ids_in_commits(project, [project.repo.head or ""]) & discards(project).keys()
    if ids:
        report_retired(project, history_mentions(project, ids))


def refuse_retired(project: Project, name: str) -> None:
    """Says why, if the name is a discarded lesson's id or the start of one."""
    discarded = discards(project)
    matches = find_named(name, discarded)
    if len(matches) == 1:
        id_ = matches[0].key
        raise GitkbError(f"lesson {id_} was retired: {reason_in(discarded[id_])}", how_to_bring_back(id_))


def reason_in(discard: str) -> str:
    from gitkb.store import frontmatter

    meta = frontmatter.parse_leniently(discard).meta or {}
    return _short(str(meta.get("reason") or "no reason was given"), _SHOWN_OF_A_REASON)


def how_to_bring_back(id_: str) -> str:
    return f"to bring it back, delete {DISCARDS_DIR}/{id_}.md"


def _short(text: str, limit: int) -> str:
    from gitkb.text.secrets import redact

    return shorten(redact(one_line(text)), limit)
