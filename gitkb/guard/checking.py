"""Checks a change against every lesson. Nothing here records anything: each function only returns findings."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

from gitkb.errors import GitkbError
from gitkb.git.command import literal
from gitkb.git.history import read_commits
from gitkb.guard.changes import (
    MAX_FILE_BYTES,
    Diff,
    FileTexts,
    commits_diff,
    edit_diff,
    staged_diff,
    tracked_files_diff,
)
from gitkb.guard.declared import declared_guards, pathspecs_of, tripped_guards
from gitkb.guard.index import all_fixes, fixes_of_mentions
from gitkb.guard.model import Catch, CitedLesson
from gitkb.guard.undone import undone_by_change, undone_in_files
from gitkb.lessons.fixes.commits import is_knowledge
from gitkb.lessons.model import Mention
from gitkb.lessons.state.history import scan
from gitkb.recall.settings import recall_settings
from gitkb.store.project import Project
from gitkb.wiki.location import vault_folder

if TYPE_CHECKING:
    from gitkb.guard.findings import GuardFinding


def guard(project: Project, revision_range: str | None = None, *, everything: bool = False) -> list[GuardFinding]:
    """Checks the staged change, a range or one commit, or every tracked file."""
    if everything and revision_range is not None:
        raise GitkbError("a range and --all do not go together", hint="give one of them")
    if everything:
        return _check_tracked_files(project)
    if revision_range is not None:
        return _check_range(project, revision_range)
    _warn_if_nothing_is_staged(project)
    return check_staged(project)


def _warn_if_nothing_is_staged(project: Project) -> None:
    """Whoever has edited and not staged would take no finding for a clean change."""
    git = project.repo.git
    if git.attempt("diff-index", "--cached", "--quiet", "HEAD", "--").returncode:
        return
    if git.run("ls-files", "--modified", "--others", "--exclude-standard"):
        project.reporter.warn("nothing is staged, so your edits were not checked; run 'git add' first")


def check_staged(project: Project, message: str = "") -> list[GuardFinding]:
    """`message` is that of the commit, where it is known."""
    repo = project.repo
    merging = repo.merge_heads()
    if merging and repo.head:
        catches = _catches_in_merge(project, repo.head, merging)
    else:
        catches = _catches(project, staged_diff(repo, repo.head))
    if catches:
        catches = _without_deliberate(project, catches, message)
    return _findings(project, catches, [repo.head, *merging], message)


def check_edit(project: Project, files: Sequence[FileTexts]) -> list[GuardFinding]:
    """Checks an edit that need not be on disk yet."""
    catches = _catches(project, edit_diff(project.repo, files))
    return _findings(project, catches, [project.repo.head])


def without_knowledge(project: Project, diff: Diff) -> Diff:
    """Leaves out pages, skills, the wiki and the team's documents, which quote mistakes on purpose."""
    patches = [patch for patch in diff.patches if not is_knowledge(project, patch.path)]
    with suppress(GitkbError):
        vault = f"{vault_folder(project)}/"
        patches = [patch for patch in patches if not patch.path.startswith(vault)]
    others = {project.config.buffer, *_documents(project)}
    return diff._replace(patches=[patch for patch in patches if patch.path not in others])


def _documents(project: Project) -> Iterable[str]:
    patterns = recall_settings(project).documents
    if not patterns:
        return ()
    from gitkb.recall.documents.files import document_stamps

    return document_stamps(project, patterns)


def _catches(project: Project, diff: Diff, unmerged: Sequence[Mention] = ()) -> list[Catch]:
    """`unmerged` adds the lessons of commits that HEAD does not reach."""
    diff = without_knowledge(project, diff)
    if not diff.patches:
        return []
    undone = undone_by_change(project, diff, fixes_of_mentions(project, list(unmerged)) if unmerged else ())
    tripped = tripped_guards(project, declared_guards(project, unmerged), diff)
    return [*undone, *tripped, *_library_catches(project, diff)]


def _library_catches(project: Project, diff: Diff) -> list[Catch]:
    if not project.library_paths:
        return []
    from gitkb.guard.libraries import tripped_library_guards

    return tripped_library_guards(project, diff)


def _catches_in_merge(project: Project, head: str, merging: Sequence[str]) -> list[Catch]:
    """Compares the result with each parent. What the other side did knowing the lesson was checked over there.

    A fix that this branch loses is news to it all the same.
    """
    unmerged = scan(project, [*merging, f"^{head}"])
    by_parent = {parent: _catches(project, staged_diff(project.repo, parent), unmerged) for parent in (head, *merging)}
    kept = []
    for parent, catches in by_parent.items():
        others = [other for other in by_parent if other != parent]
        for catch in catches:
            is_lost_here = parent == head and not catch.guard
            unchecked = (catch in by_parent[other] or not _has_lesson(project, other, catch.lesson) for other in others)
            if is_lost_here or all(unchecked):
                kept.append(catch)
    return kept


def _has_lesson(project: Project, commit: str, lesson: CitedLesson) -> bool:
    if lesson.page and project.repo.blob_sizes([f"{commit}:{lesson.page}"]) != [None]:
        return True
    return bool(lesson.commit and project.repo.is_ancestor(lesson.commit, commit))


def _without_deliberate(project: Project, catches: list[Catch], message: str) -> list[Catch]:
    """A revert means to undo, and a message that repeats a lesson amends that lesson's own commit."""
    from gitkb.lessons.syntax.message import parse_message
    from gitkb.lessons.syntax.reverts import read_revert

    if (project.repo.git_dir / "REVERT_HEAD").exists():
        return []
    if read_revert(message).targets:
        return [catch for catch in catches if catch.guard]
    repeated = {mention.id for mention in parse_message(message, trailers=project.config.trailers).mentions}
    return [catch for catch in catches if catch.guard or catch.lesson.id not in repeated]


def _check_range(project: Project, revision_range: str) -> list[GuardFinding]:
    """Checks what the commits change together, and that the fixes which they bring are still there at their end."""
    repo = project.repo
    base, tip = _ends_of(project, revision_range)
    diff = commits_diff(repo, base, tip)
    commits = [tip, f"^{base}"] if base else [tip]
    brought = scan(project, commits)
    # A reviewer's own checkout may be older than the commit that the range starts from.
    inherited = scan(project, [base, f"^{repo.head}"]) if base and repo.head else []
    catches = _catches(project, diff, [*brought, *inherited])
    text_of = cache(diff.new_text)
    catches += undone_in_files(project, fixes_of_mentions(project, brought), text_of)
    catches = [catch for catch in catches if catch.guard or not _is_learned_after(project, catch.lesson, tip)]
    catches = [catch for catch in catches if not _is_made_by_reverts(project, catch, commits)]
    return _findings(project, catches, [tip])


def _ends_of(project: Project, revision_range: str) -> tuple[str | None, str]:
    """Gives the commit that a range starts from, as a pull request's diff does, and the one that it ends at."""
    repo = project.repo
    revisions = repo.resolve_range(revision_range)
    tip = next(repo.resolve(revision) or revision for revision in revisions if not revision.startswith("^"))
    excluded = [revision[1:] for revision in revisions if revision.startswith("^")]
    if len(revisions) == 1 and tip not in repo.shallow_cut():
        return repo.resolve(f"{tip}^"), tip
    base = repo.git.attempt("merge-base", tip, *excluded).stdout.decode().strip()
    if not base:
        hint = "run 'git fetch --unshallow'" if repo.is_shallow else "name one such as main..HEAD"
        raise GitkbError(f"this clone has no commit that '{revision_range}' starts from", hint)
    return base, tip


def _is_learned_after(project: Project, lesson: CitedLesson, tip: str) -> bool:
    return bool(lesson.commit and lesson.commit != tip and project.repo.is_ancestor(tip, lesson.commit))


def _is_made_by_reverts(project: Project, catch: Catch, commits: Sequence[str]) -> bool:
    """Tells whether only deliberate reverts changed the file. After a squash they do not name the lesson's commit."""
    from gitkb.lessons.syntax.reverts import read_revert

    listing = project.repo.git.text("rev-list", "--no-merges", *commits, "--", literal(catch.path)).split()
    changers = read_commits(project.repo, listing, options=["--no-walk"])
    return bool(listing) and all(read_revert(commit.message).targets for commit in changers)


def _check_tracked_files(project: Project) -> list[GuardFinding]:
    def text_of(path: str) -> str:
        with suppress(GitkbError, OSError):
            return project.read_text(path, MAX_FILE_BYTES) or ""
        return ""

    catches = list(undone_in_files(project, all_fixes(project), text_of))
    declared = declared_guards(project)
    pathspecs = ["*"] if project.library_paths else pathspecs_of(declared)
    if pathspecs:
        diff = without_knowledge(project, tracked_files_diff(project.repo, pathspecs))
        catches += [*tripped_guards(project, declared, diff), *_library_catches(project, diff)]
    return _findings(project, catches, [project.repo.head])


def _findings(
    project: Project, catches: list[Catch], tips: Sequence[str | None], message: str = ""
) -> list[GuardFinding]:
    if not catches:
        return []
    from gitkb.guard.findings import finding_of
    from gitkb.guard.lifting import still_standing

    ours = [catch for catch in catches if not catch.repository]
    standing = [catch for catch in catches if catch.repository]
    if ours:
        standing += still_standing(project, ours, tips, message)
    findings = map(finding_of, _distinct(standing))
    return sorted(findings, key=lambda finding: (finding.path, finding.line, finding.lesson))


def _precedence(catch: Catch) -> tuple[str, str, str]:
    return catch.repository or "", catch.lesson.date or "", catch.lesson.commit or ""


def _distinct(catches: Iterable[Catch]) -> Iterable[Catch]:
    """Keeps one undone fix for each lesson, and one match for each lesson and line: those of its oldest occurrence."""
    kept: dict[object, Catch] = {}
    for catch in sorted(catches, key=_precedence):
        place = (catch.path, catch.line) if catch.guard else None
        kept.setdefault((catch.lesson.id, place), catch)
    return kept.values()
