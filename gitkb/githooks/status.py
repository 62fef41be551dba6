"""A summary of the knowledge base, and of whether it is being fed."""

from dataclasses import dataclass
from typing import Literal

from gitkb.git.repository import Repository
from gitkb.githooks.hook_checks import can_start
from gitkb.githooks.install import Hook, HookState, inspect_hooks
from gitkb.lessons.skills.candidates import find_candidates
from gitkb.lessons.state.catalog import page_digests
from gitkb.lessons.state.history import history_mentions
from gitkb.lessons.state.pending import pending, report_gaps
from gitkb.store.project import Project
from gitkb.store.undo import UndoRecord

RECENT_COMMITS = 100

# broken: the shim is installed, and it or its Python cannot be run.
HookHealth = HookState | Literal["broken"]


@dataclass(frozen=True)
class Status:
    branch: str | None
    pending: int
    pages: int
    candidates: int
    hooks: dict[str, HookHealth]
    recent_commits: int
    recent_with_lessons: int
    shallow: bool
    interrupted: bool


def read_status(project: Project) -> Status:
    repo = project.repo
    report_gaps(project)
    recent = _recent_commits(repo)
    with_lessons = {mention.commit for mention in history_mentions(project)}
    return Status(
        branch=repo.branch,
        pending=len(pending(project)),
        pages=len(page_digests(project)),
        candidates=len(find_candidates(project)),
        hooks={hook.stage: _health(hook) for hook in inspect_hooks(repo)},
        recent_commits=len(recent),
        recent_with_lessons=len(with_lessons.intersection(recent)),
        shallow=repo.is_shallow,
        interrupted=bool(UndoRecord(repo).paths()),
    )


def _recent_commits(repo: Repository) -> list[str]:
    if not repo.head:
        return []
    return repo.git.text("rev-list", "--no-merges", f"-{RECENT_COMMITS}", repo.head, "--").split()


def _health(hook: Hook) -> HookHealth:
    if hook.state == "installed" and not can_start(hook):
        return "broken"
    return hook.state
