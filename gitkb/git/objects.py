"""Trees, blobs and patch ids: through pygit2 where libgit2 can read the repository, through git elsewhere.

Importing pygit2 costs several Python starts, so hooks and warm searches stay out of this module's functions.
"""

from collections.abc import Callable, Collection, Iterator
from typing import TYPE_CHECKING, TypeVar

from gitkb.git.command import line_joined, literal
from gitkb.git.memo import once_per_state
from gitkb.git.repository import Repository

if TYPE_CHECKING:
    import pygit2

T = TypeVar("T")

_FILE_MODES = (0o100644, 0o100755)


def files_at(repo: Repository, commit: str, folder: str, limit: int) -> dict[str, bytes | None]:
    """Gives the regular files under `folder` in that commit, by path; None for one over `limit` bytes."""

    def with_pygit2(library: "pygit2.Repository") -> dict[str, bytes | None]:
        import pygit2

        def walk(entry: pygit2.Object, path: str) -> Iterator[tuple[str, bytes | None]]:
            if isinstance(entry, pygit2.Tree):
                for child in entry:
                    yield from walk(child, f"{path}/{child.name}")
            elif isinstance(entry, pygit2.Blob) and entry.filemode in _FILE_MODES:
                yield path, entry.data if entry.size <= limit else None

        tree = library[commit].peel(pygit2.Tree)
        return dict(walk(tree[folder], folder)) if folder in tree else {}

    def with_git() -> dict[str, bytes | None]:
        blobs = {}
        for entry in repo.git.fields("ls-tree", "-rz", commit, "--", literal(folder)):
            facts, path = entry.split("\t", 1)
            mode, _, blob = facts.split()
            if int(mode, 8) in _FILE_MODES:
                blobs[path] = blob
        return dict(zip(blobs, repo.read_blobs(list(blobs.values()), limit), strict=True))

    return _pygit2_or_git(repo, with_pygit2, with_git)


def patch_ids(repo: Repository, commits: Collection[str]) -> dict[str, str]:
    """Gives an id for each commit's change, which a rebase keeps. Merges and empty commits have none.

    Compare the ids of one call only: libgit2 and git do not always hash alike.
    """

    def with_pygit2(library: "pygit2.Repository") -> dict[str, str]:
        import pygit2

        ids = {}
        for name in commits:
            commit = library[name].peel(pygit2.Commit)
            parents = commit.parents
            if len(parents) > 1:
                continue
            diff = parents[0].tree.diff_to_tree(commit.tree) if parents else commit.tree.diff_to_tree(swap=True)
            if len(diff):
                ids[name] = str(diff.patchid)
        return ids

    def with_git() -> dict[str, str]:
        patches = repo.git.run("diff-tree", "--stdin", "--root", "-p", "--full-index", stdin=line_joined(commits))
        pairs = (line.split() for line in repo.git.text("patch-id", "--stable", stdin=patches).splitlines())
        return {commit: patch_id for patch_id, commit in pairs}

    return _pygit2_or_git(repo, with_pygit2, with_git)


@once_per_state
def _opened(repo: Repository) -> "pygit2.Repository":
    import pygit2

    return pygit2.Repository(str(repo.git_dir))


def _pygit2_or_git(repo: Repository, with_pygit2: Callable[["pygit2.Repository"], T], with_git: Callable[[], T]) -> T:
    """libgit2 cannot open reftable or SHA-256 repositories, and does not fetch what a partial clone lacks."""
    import pygit2

    try:
        return with_pygit2(_opened(repo))
    except (pygit2.GitError, KeyError, ValueError):
        return with_git()
