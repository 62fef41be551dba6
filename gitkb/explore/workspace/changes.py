"""What a worker has changed in a sandbox: records it as a patch, and takes it out for the length of one command."""

import os
import shutil
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from gitkb.explore.workspace.sandboxes import NO_HOOKS
from gitkb.git.command import Git, literal, nul_joined
from gitkb.text.quoting import is_named_like_a_key

MAX_NEW_FILE_BYTES = 1 << 20
_PATHS_ON_STDIN = ("--pathspec-from-file=-", "--pathspec-file-nul")


class Changes:
    """Compares a sandbox with the commit that it was made at. Get one from `changes_in`."""

    def __init__(self, git: Git, head: str) -> None:
        self._git = git
        self._head = head
        git.run("add", "--update")
        untracked = git.fields("ls-files", "-z", "--others", "--exclude-standard")
        sources = [path for path in untracked if _is_source(git.directory, path)]
        git.run("update-index", "--add", "-z", "--stdin", stdin=nul_joined(sources))
        self._tree = git.text("write-tree")
        self.paths = git.fields("diff-tree", "-r", "-z", "--name-only", head, self._tree)
        self.added = git.fields("diff-tree", "-r", "-z", "--name-only", "--diff-filter=A", head, self._tree)

    def write_patch(self, file: Path) -> None:
        self._git.run("diff-tree", "-p", "--binary", f"--output={file}", self._head, self._tree)

    @contextmanager
    def taken_out(self, paths: Sequence[str]) -> Iterator[None]:
        """Works in place, since a fresh checkout lacks the installed dependencies and would fail for that alone."""
        try:
            self._restore(self._head, paths)
            yield
        finally:
            self._restore(self._tree, paths)

    def _restore(self, source: str, paths: Sequence[str]) -> None:
        files = [self._git.directory / path for path in paths]
        # A build tool that compares whole seconds must see that the files changed.
        stamp = max([time.time(), *(file.lstat().st_mtime + 1 for file in files if file.is_file())])
        options = (f"--source={source}", "--staged", "--worktree", *_PATHS_ON_STDIN)
        self._git.run(*NO_HOOKS, "restore", *options, stdin=nul_joined(map(literal, paths)))
        for file in files:
            if file.is_file():
                os.utime(file, (stamp, stamp), follow_symlinks=False)


@contextmanager
def changes_in(sandbox: Path, head: str) -> Iterator[Changes]:
    """Uses a copy of the index, so that what the worker has staged stays as it is."""
    git = Git(sandbox)
    index = git.text("rev-parse", "--path-format=absolute", "--git-path", "index")
    with tempfile.TemporaryDirectory() as scratch:
        git.env["GIT_INDEX_FILE"] = shutil.copy2(index, scratch)
        yield Changes(git, head)


def _is_source(sandbox: Path, path: str) -> bool:
    """Tells a new file of a patch from a build's binary output, or a key that the worker needed."""
    file = sandbox / path
    if is_named_like_a_key(path) or not file.is_file() or file.stat().st_size > MAX_NEW_FILE_BYTES:
        return False
    return b"\0" not in file.read_bytes()
