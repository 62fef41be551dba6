"""Looks up the commits that only a page names. A mined lesson's commit has no tag, so no scan for lessons meets it."""

from collections.abc import Collection

from gitkb.git.command import line_joined
from gitkb.git.history import read_commits
from gitkb.git.repository import Repository


def subjects_in_history(repo: Repository, names: Collection[str]) -> dict[str, str]:
    """Gives the subject of each of these commits that HEAD holds. A name may be the start of a hash."""
    if not repo.head:
        return {}
    hashes = repo.full_hashes(sorted(names))
    if not hashes:
        return {}
    outside = repo.git.text("rev-list", "--stdin", stdin=line_joined([*hashes.values(), f"^{repo.head}"]))
    held = set(hashes.values()).difference(outside.split())
    commits = read_commits(repo, sorted(held), options=["--no-walk"]) if held else ()
    subjects = {commit.hash: commit.message.strip().partition("\n")[0] for commit in commits}
    return {name: subjects[full] for name, full in hashes.items() if full in subjects}
