"""What a worker has changed in a sandbox: records it as a patch, and takes it out for the length of one command."""

import os
import shutil
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from gitkb.explore.workspace.new_files import NewFiles
from gitkb.explore.workspace.sandboxes import NO_HOOKS
from gitkb.git.command import Git, literal, nul_joined

_PATHS_ON_STDIN = ("--pathspec-from-file=-", "--pathspec-file-nul")


class Changes:
    """Compares a sandbox with the commit that it was made at. Get one from `changes_in`."""

    def __init__(self, git: Git, head: str, context: str) -> None:
        self._git = git
        self._head = head
        git.run("add", "--update")
        new_files = NewFiles(git.directory)
        edits = git.text("diff-index", "--cached", "-U0", head, "--")
        sources = new_files.of_patch(f"{context}\n{edits}")
        self.left_out = sorted(set(new_files.paths()).difference(sources))
        git.run("update-index", "--add", "-z", "--stdin", stdin=nul_joined(sources))
        self._tree = git.text("write-tree")
        self.paths = git.fields("diff-tree", "-r", "-z", "--name-only", head, self._tree)
        self.added = git.fields("diff-tree", "-r", "-z", "--name-only", "--diff-filter=A", head, self._tree)

    def write_patch(self, file: Path) -> None:
        options = ("-p", "--binary", f"--output={file}")
        self._git.run("-c", "core.quotePath=false", "diff-tree", *options, self._head, self._tree)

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
def changes_in(sandbox: Path, head: str, context: str) -> Iterator[Changes]:
    """Uses a copy of the index, so that what the worker has staged stays as it is.

    A new file that is no source or test is a change only if `context` or the other changes name it.
    """
    git = Git(sandbox)
    index = git.text("rev-parse", "--path-format=absolute", "--git-path", "index")
    with tempfile.TemporaryDirectory() as scratch:
        git.env["GIT_INDEX_FILE"] = shutil.copy2(index, scratch)
        yield Changes(git, head, context)
