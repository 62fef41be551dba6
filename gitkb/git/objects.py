"""Trees, blobs and renames: through pygit2 where libgit2 can read the repository, through git elsewhere.

Importing pygit2 costs several Python starts, so hooks and warm searches stay out of this module's functions.
"""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, TypeVar

from gitkb.git.command import literal
from gitkb.git.repository import Repository

if TYPE_CHECKING:
    import pygit2

T = TypeVar("T")

_FILE_MODES = (0o100644, 0o100755)


def files_at(repo: Repository, commit: str, folder: str, limit: int) -> dict[str, bytes | None]:
    """The regular files under `folder` in that commit, by path; None for one over `limit` bytes."""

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
        entries = [entry.split("\t", 1) for entry in repo.git.fields("ls-tree", "-rz", commit, "--", literal(folder))]
        blobs = {path: facts.split()[2] for facts, path in entries if int(facts[:6], 8) in _FILE_MODES}
        return dict(zip(blobs, repo.read_blobs(list(blobs.values()), limit), strict=True))

    return _either(repo, with_pygit2, with_git)


def _either(repo: Repository, with_pygit2: Callable[["pygit2.Repository"], T], with_git: Callable[[], T]) -> T:
    """libgit2 cannot open reftable or SHA-256 repositories, and does not fetch what a partial clone lacks."""
    import pygit2

    try:
        return with_pygit2(repo.remember("pygit2", lambda: pygit2.Repository(str(repo.git_dir))))
    except (pygit2.GitError, KeyError, ValueError):
        return with_git()
