"""Finds the lessons that git dropped before a flush, and commits them again."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from gitkb.lessons.actions.refresh import refresh_buffer
from gitkb.lessons.model import Mention, Occurrences
from gitkb.lessons.records import Lesson, as_lessons
from gitkb.lessons.state.history import history_ids, scan
from gitkb.lessons.state.journal import journal_mentions
from gitkb.lessons.state.pending import lessons_added_to, unsettled
from gitkb.lessons.syntax.details import detail_lines
from gitkb.lessons.syntax.folding import folded_trailer
from gitkb.lessons.syntax.names import resolve_id
from gitkb.lessons.syntax.tags import trailer_line
from gitkb.store.project import Project
from gitkb.store.transaction import transaction
from gitkb.text.plain import counted
from gitkb.text.secrets import find_secret

# Keeps each message under the size that history is read at, whatever the lessons' length.
_LESSONS_PER_COMMIT = 70


@dataclass(frozen=True)
class Recovered:
    lessons: list[Lesson]
    commit: str | None = None


def recover(project: Project, ids: Sequence[str] = (), *, apply: bool = False) -> Recovered:
    if not apply:
        return Recovered(as_lessons(_lessons_to_recover(project, ids), project.config.categories))
    with transaction(project.repo, "recover lessons") as changes:
        lost = _without_secrets(project, _lessons_to_recover(project, ids))
        commit = None
        lines = ["\n".join([folded_trailer(first), *detail_lines(first)]) for first, *_ in lost.values()]
        for start in range(0, len(lines), _LESSONS_PER_COMMIT):
            batch = lines[start : start + _LESSONS_PER_COMMIT]
            fields = {"lessons": counted(len(batch), "lesson"), "count": len(batch)}
            subject = project.config.subject("recover", "docs(knowledge): recover {lessons}", **fields)
            commit = changes.commit("\n".join([subject, "", *batch]))
        refresh_buffer(project)
    return Recovered(as_lessons(lost, project.config.categories), commit)


def dropped_since(project: Project, old_tips: Iterable[str]) -> dict[str, Occurrences]:
    """Finds the unsettled lessons that these commits reach and HEAD does not."""
    mentions = scan(project, [*old_tips, *_excluding_head(project)], ["--ignore-missing"])
    return _not_in_history(project, mentions)


def _excluding_head(project: Project) -> list[str]:
    head = project.repo.head
    return [f"^{head}"] if head else []


def _without_secrets(project: Project, lessons: dict[str, Occurrences]) -> dict[str, Occurrences]:
    safe = {}
    for id_, mentions in lessons.items():
        if find_secret(trailer_line(mentions[0])):
            project.reporter.warn(f"left out lesson {id_}: it holds a secret")
        else:
            safe[id_] = mentions
    return safe


def _not_in_history(project: Project, mentions: Iterable[Mention]) -> dict[str, Occurrences]:
    reachable = history_ids(project)
    return unsettled(project, (mention for mention in mentions if mention.id not in reachable))


def _lessons_to_recover(project: Project, prefixes: Sequence[str]) -> dict[str, Occurrences]:
    """A lesson that is asked for by id comes back even if another branch still has it."""
    lost = _lost_from_head(project)
    if prefixes:
        ids = [resolve_id(prefix, lost, "lost lesson", listed_by="recover") for prefix in prefixes]
        return {id_: lost[id_] for id_ in ids}
    if lost:
        for mention in _on_other_branches(project):
            lost.pop(mention.id, None)
    return lost


def _lost_from_head(project: Project) -> dict[str, Occurrences]:
    repo = project.repo
    # A deleted branch takes its reflog along. That of the work tree where it was made still has its commits.
    heads = ["main-worktree/HEAD", *(f"worktrees/{path.name}/HEAD" for path in repo.common_dir.glob("worktrees/*"))]
    walk = ("rev-list", "--ignore-missing", "--walk-reflogs", "--branches", *heads, "--")
    visited = repo.git.text(*walk).split() if repo.head else []
    in_reflog = scan(project, [*set(visited), f"^{repo.head}"]) if visited else []
    return _not_in_history(project, [*in_reflog, *journal_mentions(project)])


def _on_other_branches(project: Project) -> list[Mention]:
    """Finds what may yet be merged: not stashes or tags, nor this branch's copy that the next push replaces."""
    repo = project.repo
    trees = repo.worktrees()
    tips = [tree.head for tree in trees if tree.head]
    own_copies = [f"--exclude=*/{name}" for name in (repo.branch, "HEAD")]
    mentions = scan(project, tips + _excluding_head(project), ["--branches", *own_copies, "--remotes"])
    for tree in trees:
        mentions += lessons_added_to(tree.path / project.config.buffer)
    return mentions
