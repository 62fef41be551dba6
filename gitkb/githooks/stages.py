"""The work of each git hook. None commits, writes a tracked file or waits for a lock."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from gitkb.errors import GitkbError
from gitkb.githooks.watched import may_hold_lessons, update_watched
from gitkb.guard.watching import confirm_guarded, extend_guarded, is_cleared_by_shim, update_guarded
from gitkb.store.project import Project

if TYPE_CHECKING:
    from gitkb.guard.findings import GuardFinding
    from gitkb.lessons.model import Mention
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
_SET_BY_THE_FRAMEWORK_AT_OTHER_STAGES = (
    "PRE_COMMIT_REWRITE_COMMAND",
    "PRE_COMMIT_CHECKOUT_TYPE",
    "PRE_COMMIT_IS_SQUASH_MERGE",
)


def run_stage(project: Project, stage: str, arguments: Sequence[str], stdin: Callable[[], str]) -> list["Finding"]:
    update_watched(project)
    message_file = arguments[0] if arguments else str(project.repo.git_dir / "COMMIT_EDITMSG")
    if stage == "pre-commit":
        from gitkb.lint import lint

        update_guarded(project)  # A staged page may bring a guard.
        return lint(project, staged=True)
    if stage == "commit-msg":
        return _check_commit(project, message_file)
    if stage == "prepare-commit-msg":
        from gitkb.githooks.messages import carry_squashed_lessons

        carry_squashed_lessons(project, message_file)
        return []
    old_new_pairs = stdin() if stage == "post-rewrite" else ""
    _catch_up(project, stage, arguments, old_new_pairs)
    if "rebase" in arguments[:1]:
        return _check_rebased(project, old_new_pairs)
    return []


def _check_commit(project: Project, path: str) -> list["Finding"]:
    from gitkb.git.history import MAX_MESSAGE_BYTES
    from gitkb.githooks.message_file import MessageFile

    project.trust_folder_timestamp = True  # Where a page is staged, pre-commit has read it.
    file = MessageFile.read(project, Path(path))
    findings: list[Finding] = []
    if may_hold_lessons(project.config, file.message) or (project.repo.git_dir / "SQUASH_MSG").exists():
        from gitkb.githooks.messages import check_message

        findings += check_message(project, file, path)
    if is_cleared_by_shim():
        return findings
    from gitkb.guard.checking import check_staged

    try:
        findings += _noted_for_impact(project, check_staged(project, file.message[:MAX_MESSAGE_BYTES]))
    except GitkbError as error:  # What is wrong with the message still counts.
        project.reporter.warn(f"gitkb did not check this commit for recorded mistakes: {error.message}")
    confirm_guarded(project)
    return findings


def _check_rebased(project: Project, old_new_pairs: str) -> list["Finding"]:
    """A rebase runs no commit-msg, so this is the first chance to see a fix that was lost in a conflict."""
    from dataclasses import replace

    from gitkb.guard.checking import guard

    hashes = old_new_pairs.split()
    base = project.repo.resolve(f"{hashes[1]}^") if len(hashes) > 1 else None
    if not base:
        return []
    # The commits are made, so there is nothing left to refuse.
    return [replace(finding, severity="warning") for finding in guard(project, f"{base}..HEAD")]


def _noted_for_impact(project: Project, catches: list["GuardFinding"]) -> list["GuardFinding"]:
    if catches:
        from gitkb.recall.impact.log import note_caught

        change = f"{project.repo.head} {sorted({catch.path for catch in catches})}"
        note_caught(project, [catch.lesson for catch in catches], change)
    return catches


def _catch_up(project: Project, stage: str, arguments: Sequence[str], old_new_pairs: str) -> None:
    """Does the work of the four stages that run after HEAD has moved."""
    if stage == "post-rewrite":
        rewrite_command = arguments[0] if arguments else None
    else:
        # The pre-commit framework runs one entry for all four stages, and says in the environment what git rewrote.
        rewrite_command = os.environ.get("PRE_COMMIT_REWRITE_COMMAND")
    if rewrite_command != "rebase" and project.repo.operation() == "rebase":
        return  # The rebase runs post-rewrite when it ends.
    if rewrite_command:
        dropped = _dropped_lessons(project, rewrite_command, old_new_pairs)
        if dropped:
            project.reporter.warn(_dropped_warning(rewrite_command, dropped))
    _refresh(project)
    if stage == "post-commit":
        extend_guarded(project)
    else:
        update_guarded(project)
    if stage == "post-commit" and not any(name in os.environ for name in _SET_BY_THE_FRAMEWORK_AT_OTHER_STAGES):
        from gitkb.lessons.state.retired import report_retired_in_head

        report_retired_in_head(project)


def _refresh(project: Project) -> None:
    from gitkb.lessons.actions.refresh import refresh_buffer
    from gitkb.lessons.state.pending import added_by_hand
    from gitkb.lessons.state.retired import report_retired

    project.trust_folder_timestamp = True
    if not project.repo.is_tracked(project.config.buffer):
        report_retired(project, added_by_hand(project))  # The refresh takes such a line out.
        refresh_buffer(project)


def _dropped_lessons(project: Project, rewrite_command: str, old_new_pairs: str) -> list["Mention"]:
    from gitkb.lessons.actions.recover import dropped_since
    from gitkb.text.secrets import find_secret

    old_commits = [line.split()[0] for line in old_new_pairs.split("\n") if line.strip()]
    # The pairs leave out a commit that a rebase skipped, and the framework passes none at all.
    old_tip = project.repo.resolve("ORIG_HEAD" if rewrite_command == "rebase" else "HEAD@{1}")
    if old_tip:
        old_commits.append(old_tip)
    lessons = [occurrences[0] for occurrences in dropped_since(project, old_commits).values()]
    # Rewriting is the way to be rid of a secret, and `recover` would not bring one back.
    return [lesson for lesson in lessons if not find_secret(lesson.text)]


def _dropped_warning(rewrite_command: str, dropped: Sequence["Mention"]) -> str:
    from gitkb.text.plain import counted

    lines = [f"this {rewrite_command} dropped {counted(len(dropped), 'lesson')}:"]
    for lesson in dropped[:_NAMED_AT_MOST]:
        lines.append(f"  {lesson.id} [{lesson.type.upper()}] {lesson.text}")
    command = ["gitkb", "recover", "--apply"]
    if len(dropped) <= _NAMED_AT_MOST:
        # By id, or it would also bring back what earlier rewrites dropped on purpose.
        command += [lesson.id for lesson in dropped]
    lines.append(f"If that was not meant, run '{' '.join(command)}'.")
    return "\n".join(lines)
