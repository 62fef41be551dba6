"""The work of each git hook. None commits, writes a tracked file or waits for a lock."""

import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from gitkb.githooks.watched import update_watched
from gitkb.store.project import Project

if TYPE_CHECKING:
    from gitkb.store.lint import Finding

STAGES = (
    "pre-commit",
    "prepare-commit-msg",
    "commit-msg",
    "post-commit",
    "post-merge",
    "post-checkout",
    "post-rewrite",
)
_NAMED_AT_MOST = 10


def run_stage(project: Project, stage: str, arguments: Sequence[str], stdin: Callable[[], str]) -> list["Finding"]:
    update_watched(project)
    message_file = arguments[0] if arguments else str(project.repo.git_dir / "COMMIT_EDITMSG")
    if stage == "pre-commit":
        from gitkb.lint import lint

        return lint(project, staged=True)
    if stage == "commit-msg":
        from gitkb.githooks.messages import check_message

        return check_message(project, message_file)
    if stage == "prepare-commit-msg":
        from gitkb.githooks.messages import carry_squashed_lessons

        carry_squashed_lessons(project, message_file)
        return []
    # The pre-commit framework runs one entry for all four stages, and says in the environment what git rewrote.
    rewrite = "".join(arguments[:1]) if stage == "post-rewrite" else os.environ.get("PRE_COMMIT_REWRITE_COMMAND")
    if rewrite == "rebase" or project.repo.operation() != "rebase":
        if rewrite:
            _name_dropped_lessons(project, rewrite, stdin() if stage == "post-rewrite" else "")
        _refresh(project)
    return []


def _refresh(project: Project) -> None:
    from gitkb.lessons.actions.refresh import refresh_buffer

    project.trust_folder_timestamp = True
    if not project.repo.is_tracked(project.config.buffer):
        refresh_buffer(project)


def _name_dropped_lessons(project: Project, rewrite: str, pairs: str) -> None:
    from gitkb.lessons.actions.recover import dropped_since
    from gitkb.text.secrets import find_secret

    # The pairs leave out a commit that a rebase skipped, and the framework passes none at all.
    tip_before = project.repo.resolve("ORIG_HEAD" if rewrite == "rebase" else "HEAD@{1}")
    rewritten = [line.split()[0] for line in pairs.split("\n") if line.strip()]
    gone = dropped_since(project, filter(None, [*rewritten, tip_before])).values()
    # Rewriting is the way to be rid of a secret, and `recover` would not bring one back.
    if dropped := [mentions for mentions in gone if not find_secret(mentions[0].text)]:
        from gitkb.text.plain import counted

        lines = [f"  {first.id} [{first.type.upper()}] {first.text}" for first, *_ in dropped[:_NAMED_AT_MOST]]
        # By id, or it would also bring back what earlier rewrites dropped on purpose.
        ids = "".join(f" {first.id}" for first, *_ in dropped) if len(dropped) <= _NAMED_AT_MOST else ""
        advice = f"If that was not meant, run 'gitkb recover --apply{ids}'."
        project.reporter.warn("\n".join([f"this {rewrite} dropped {counted(len(dropped), 'lesson')}:", *lines, advice]))
