"""Finds the commit that changed a ticket's lines, and makes one where a rewrite folded that change into another."""

import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from gitkb.explore.pr.remote import keep_commit
from gitkb.explore.pr.touches import Followed
from gitkb.explore.tickets.ticket_format import cite
from gitkb.explore.workspace.exploration import Exploration
from gitkb.git.command import Git, literal
from gitkb.git.patches import patches_of_commits
from gitkb.git.repository import Repository

_MADE_BY_GITKB = {
    "GIT_AUTHOR_NAME": "gitkb",
    "GIT_AUTHOR_EMAIL": "",
    "GIT_COMMITTER_NAME": "gitkb",
    "GIT_COMMITTER_EMAIL": "",
}


def changing_commits(
    exploration: Exploration, followed: dict[int, Followed], commits: Sequence[str], head: str
) -> dict[int, str]:
    """Gives a commit for each ticket whose lines a push changed. `commits` holds its new work, newest first."""
    touched = {number: each for number, each in followed.items() if each.lines}
    found = _in_new_work(exploration.repo, touched, commits)
    for number in touched.keys() - found.keys():
        subject = f"Fix of {cite(number)}, cut out of the push of {head[:10]}"
        commit = _cut_out(exploration.repo, touched[number], head, subject)
        if commit:
            keep_commit(exploration, commit)
            found[number] = commit
    return found


def _in_new_work(repo: Repository, touched: dict[int, Followed], commits: Sequence[str]) -> dict[int, str]:
    """A squash adds the mended line but never removes the faulty one, so it does not count."""
    paths = {path for each in touched.values() for path in each.paths}
    if not paths or not commits:
        return {}
    newest: dict[int, str] = {}
    removed_by_work = set()
    for commit, patches in patches_of_commits(repo, commits, list(map(literal, paths))):
        for patch in patches:
            lines = {line for section in patch.sections for line in section.lines}
            for number, each in touched.items():
                if patch.path in each.paths and not lines.isdisjoint(each.lines):
                    newest.setdefault(number, commit)
                    if not each.removed or not lines.isdisjoint(each.removed):
                        removed_by_work.add(number)
    return {number: commit for number, commit in newest.items() if number in removed_by_work}


def _cut_out(repo: Repository, followed: Followed, head: str, subject: str) -> str | None:
    """Commits, on top of the earlier head, only the hunks of the push that hold the ticket's lines."""
    git, hunks = Git(repo.root), []
    for path in sorted(followed.paths):
        patch = git.run("diff-tree", "-p", followed.start, head, "--", literal(path))
        header, *sections = re.split(rb"(?m)^(?=@@ )", patch)
        own = [each for each in sections if not followed.lines.isdisjoint(each.decode(errors="replace").split("\n"))]
        if own and b"\nnew file mode" not in header:
            hunks += [header, *own]
    with tempfile.TemporaryDirectory() as scratch:
        git.env["GIT_INDEX_FILE"] = str(Path(scratch, "index"))
        git.run("read-tree", followed.start)
        if git.attempt("apply", "--cached", "--whitespace=nowarn", stdin=b"".join(hunks)).returncode:
            return None
        tree = git.text("write-tree")
    return git.text("commit-tree", tree, "-p", followed.start, "-m", subject, env=_MADE_BY_GITKB)
