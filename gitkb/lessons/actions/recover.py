"""Finds the lessons that git dropped before a flush, and commits them again."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from gitkb.lessons.actions.refresh import refresh_buffer
from gitkb.lessons.model import Mention, Occurrences
from gitkb.lessons.records import Lesson, as_lessons
from gitkb.lessons.state.history import history_ids, scan
from gitkb.lessons.state.journal import journal_mentions
from gitkb.lessons.state.pending import lessons_added_to, unsettled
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
        return Recovered(as_lessons(_chosen(project, ids), project.config.categories))
    with transaction(project.repo, "recover lessons") as changes:
        lost, commit = _chosen(project, ids), None
        for id_ in [id_ for id_, mentions in lost.items() if find_secret(trailer_line(mentions[0]))]:
            project.reporter.warn(f"left out lesson {id_}: it holds a secret")
            del lost[id_]
        lines = [trailer_line(mentions[0]) for mentions in lost.values()]
        for start in range(0, len(lines), _LESSONS_PER_COMMIT):
            batch = lines[start : start + _LESSONS_PER_COMMIT]
            fields = {"lessons": counted(len(batch), "lesson"), "count": len(batch)}
            subject = project.config.subject("recover", "docs(knowledge): recover {lessons}", **fields)
            commit = changes.commit("\n".join([subject, "", *batch]))
        refresh_buffer(project)
    return Recovered(as_lessons(lost, project.config.categories), commit)


def dropped_since(project: Project, old_tips: Iterable[str]) -> dict[str, Occurrences]:
    """Unsettled lessons that these commits reach and HEAD does not."""
    head = project.repo.head
    return _not_in_history(project, scan(project, [*old_tips, *([f"^{head}"] if head else [])], ["--ignore-missing"]))


def _not_in_history(project: Project, mentions: Iterable[Mention]) -> dict[str, Occurrences]:
    reachable = history_ids(project)
    return unsettled(project, (mention for mention in mentions if mention.id not in reachable))


def _chosen(project: Project, prefixes: Sequence[str]) -> dict[str, Occurrences]:
    """A lesson that is asked for by id comes back even if another branch still has it."""
    gone = _gone(project)
    if prefixes:
        return {id_: gone[id_] for id_ in (resolve_id(prefix, gone, "lost lesson", "recover") for prefix in prefixes)}
    for mention in _elsewhere(project) if gone else ():
        gone.pop(mention.id, None)
    return gone


def _gone(project: Project) -> dict[str, Occurrences]:
    repo = project.repo
    # A deleted branch takes its reflog along. That of the work tree where it was made still has its commits.
    heads = ["main-worktree/HEAD", *(f"worktrees/{path.name}/HEAD" for path in repo.common_dir.glob("worktrees/*"))]
    walk = ("rev-list", "--ignore-missing", "--walk-reflogs", "--branches", *heads, "--")
    visited = repo.git.text(*walk).split() if repo.head else []
    in_reflog = scan(project, [*set(visited), f"^{repo.head}"]) if visited else []
    return _not_in_history(project, [*in_reflog, *journal_mentions(project)])


def _elsewhere(project: Project) -> list[Mention]:
    """What may yet be merged. That leaves out stashes and tags, and this branch's copy that the next push replaces."""
    repo = project.repo
    trees = repo.worktrees()
    tips = [*(tree.head for tree in trees if tree.head), *([f"^{repo.head}"] if repo.head else [])]
    own_copies = (f"--exclude=*/{name}" for name in (repo.branch, "HEAD"))
    on_branches = scan(project, tips, ["--branches", *own_copies, "--remotes"])
    return on_branches + [m for tree in trees for m in lessons_added_to(tree.path / project.config.buffer)]
