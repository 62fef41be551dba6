"""The one way to write: lock, record, write, commit only our paths, and undo on any failure."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from gitkb.errors import GitkbError
from gitkb.git.command import GitError, literal, nul_joined
from gitkb.git.repository import Repository
from gitkb.store.files import inside, remove_with_empty_folders, write_atomically
from gitkb.store.undo import UndoRecord
from gitkb.text.plain import command_line

# Set for our own commits. The user's hooks run as always; gitkb's have nothing left to do.
OWN_COMMIT = "GITKB_OWN_COMMIT"

_LOCK_SECONDS = 300
# Git compares every pathspec with every index entry, so past this many paths their folders are named instead.
_MAX_PATHSPECS = 200
# Pages have LF everywhere, which git would refuse where it checks files out with CRLF and is told to be strict.
_ANY_LINE_ENDS = ("-c", "core.safecrlf=false")
# Or glibc grows and shrinks git's heap for every file that it compresses, which takes half of its time.
_STEADY_HEAP = {"MALLOC_TOP_PAD_": str(1 << 20)}


class Transaction:
    """Collects changes in memory. Nothing touches the disk before `commit` or `stage`."""

    def __init__(self, repo: Repository) -> None:
        self._repo = repo
        self._record = UndoRecord(repo)
        self._contents: dict[str, bytes | None] = {}
        self._included: list[str] = []

    def write(self, path: str, contents: str | bytes) -> None:
        """`path` is relative to the root, with forward slashes."""
        self._contents[path] = contents.encode() if isinstance(contents, str) else contents

    def delete(self, path: str) -> None:
        self._contents[path] = None

    def include(self, path: str) -> None:
        """Has `commit` also take a file of the user's as it stands. A failure leaves that file where it is."""
        self._included.append(literal(path))

    def commit(self, message: str, *, check_reformatted: Callable[[], None] = lambda: None) -> str:
        """Commits the changes and nothing else (with none, an empty commit), and gives the commit's hash.

        If a hook changes the files, `check_reformatted` may raise GitkbError, which undoes everything.
        """
        parent = self._repo.head
        with self._applied() as pathspecs:
            if self._included:
                self._record.git("add", "--intent-to-add", "--", *self._included)
                pathspecs.extend(self._included)
                self._included = []
            try:
                self._commit(message, pathspecs)
            except GitError:
                # A formatter in a hook changes files and fails, so that the change can be added.
                if not self._was_reformatted():
                    raise
                check_reformatted()
                self._add()
                self._commit(message, pathspecs)
            if self._was_reformatted():
                try:
                    check_reformatted()
                except GitkbError:
                    self._take_back(parent)
                    raise
                self._add()
        assert self._repo.head
        return self._repo.head

    def stage(self) -> None:
        """Writes and stages the changes, for a commit that the user makes."""
        with self._applied():
            pass

    @contextmanager
    def _applied(self) -> Iterator[list[str]]:
        pathspecs = self._checked_pathspecs()
        self._record.open(self._contents)
        try:
            for path, contents in self._contents.items():
                if contents is None:
                    remove_with_empty_folders(self._repo.root, path)
                else:
                    write_atomically(self._repo.root / path, contents)
            self._add()
            self._record.note_applied()
            yield pathspecs
        except BaseException as error:
            self._record.roll_back()
            if isinstance(error, GitError | OSError):
                raise GitkbError(str(error), hint="gitkb's changes are undone; mend that and try again") from error
            raise
        finally:
            self._contents = {}
            self._repo.forget()
        self._record.close()

    def _checked_pathspecs(self) -> list[str]:
        """Refuses paths that are unsafe, ignored or dirty, and gives pathspecs that match ours alone."""
        paths = self._contents.keys()
        if not paths:
            return []
        folders = sorted({os.path.dirname(path) or path for path in paths})
        present = [path for path in paths if os.path.lexists(f"{self._repo.root}/{path}")]
        self._refuse_links(folders, present)
        self._refuse_blocked_folders(folders)
        self._refuse_ignored()
        named = paths if len(paths) <= _MAX_PATHSPECS else folders
        pathspecs = [literal(path) for path in named]
        untracked = "-uall" if present else "-uno"  # To find those, git lists every file in their folders.
        for entry in self._repo.git.fields("status", "--porcelain", "-z", untracked, "--no-renames", "--", *pathspecs):
            state, path = entry[:2], entry[3:]
            if path in paths:
                raise GitkbError(f"{path} has uncommitted changes", hint="commit or restore it, then try again")
            if state != "??":
                pathspecs.append(f":(exclude,literal){path}")
        return pathspecs

    def _refuse_links(self, folders: list[str], files: list[str]) -> None:
        root = self._repo.root
        links = [path for path in files if os.path.islink(root / path)]
        for path in folders + links:
            if os.path.realpath(inside(root, path)) != str(root / path):
                raise GitkbError(f"{path} is behind a symbolic link", hint="use the real folder in the config")

    def _refuse_blocked_folders(self, folders: list[str]) -> None:
        with_parents: set[Path] = set()
        for folder in map(Path, folders):
            with_parents.update([folder, *folder.parents[:-1]])
        hint = "name another folder in the config"
        for folder in with_parents:
            place = self._repo.root / folder
            if (place / ".git").exists():
                raise GitkbError(f"cannot write under {folder}: it is another repository", hint)
            if place.is_file() and folder.as_posix() not in self._contents:
                raise GitkbError(f"cannot write under {folder}: it is a file", hint)

    def _refuse_ignored(self) -> None:
        ignored = self._repo.git.attempt("check-ignore", "-z", "--stdin", stdin=nul_joined(self._contents)).stdout
        if ignored:
            path = os.fsdecode(ignored.split(b"\0")[0])
            hint = f"{command_line('git', 'check-ignore', '-v', path)} shows the rule"
            raise GitkbError(f"git ignores {path}, so it would be lost", hint)

    def _add(self) -> None:
        if not self._contents:
            return
        paths = nul_joined(self._contents)
        left_out = self._left_out_by_sparse_checkout()
        if left_out:
            self._record.git("update-index", "--no-skip-worktree", "-z", "--stdin", stdin=nul_joined(left_out))
        # Many new objects go into one pack, which is far quicker than a file for each.
        packing = ("-c", "core.bigFileThreshold=1") if len(self._contents) > _MAX_PATHSPECS else ()
        update = ("update-index", "--add", "--remove", "-z", "--stdin")
        self._record.git(*packing, *_ANY_LINE_ENDS, *update, stdin=paths, env=_STEADY_HEAP)

    def _left_out_by_sparse_checkout(self) -> list[str]:
        if not self._repo.is_sparse:
            return []
        entries = self._repo.git.fields("ls-files", "-tz")
        return [entry[2:] for entry in entries if entry.startswith("S ") and entry[2:] in self._contents]

    def _commit(self, message: str, pathspecs: list[str]) -> None:
        file = self._repo.git_dir / "gitkb-message"
        write_atomically(file, message.encode())
        options = ["--quiet", "--only", "--allow-empty", "--cleanup=whitespace", f"--file={file}"]
        if pathspecs:
            options += ["--pathspec-from-file=-", "--pathspec-file-nul"]
        arguments = (*_ANY_LINE_ENDS, "-c", "i18n.commitEncoding=UTF-8", "commit", *options)
        try:
            self._record.git(*arguments, stdin=nul_joined(pathspecs), env={OWN_COMMIT: "1"})
        finally:
            file.unlink(missing_ok=True)

    def _take_back(self, parent: str | None) -> None:
        target = ("HEAD", parent) if parent else ("-d", "HEAD")
        self._record.git("update-ref", *target)

    def _was_reformatted(self) -> bool:
        files = ((self._repo.root / path, contents) for path, contents in self._contents.items())
        return any(file.is_file() and file.read_bytes() != contents for file, contents in files)


@contextmanager
def transaction(repo: Repository, action: str, *, during_merge: bool = False) -> Iterator[Transaction]:
    """Holds this work tree's write lock. Read what you need inside it: others may have written while you waited.

    `action` completes "cannot ...". `during_merge` allows a conflict-free merge, for changes that are only staged.
    """
    from filelock import FileLock, Timeout

    # Beside the cache, which may be deleted at any moment, or be read-only.
    lock = FileLock(repo.git_dir / "gitkb-lock", timeout=_LOCK_SECONDS)
    try:
        held = lock.acquire()
    except Timeout as error:
        raise GitkbError(f"cannot {action}: another gitkb is still writing", hint="wait for it to end") from error
    with held:
        refuse_unfinished_operation(repo, action, during_merge=during_merge)
        UndoRecord(repo).undo_interrupted()
        repo.forget()
        yield Transaction(repo)


def refuse_unfinished_operation(repo: Repository, action: str, *, during_merge: bool = False) -> None:
    operation = repo.operation()
    if operation == "merge" and during_merge:
        if repo.git.run("ls-files", "--unmerged"):
            raise GitkbError(f"cannot {action} while the merge has conflicts", hint="resolve them first")
    elif operation in ("merge", "squash merge"):
        raise GitkbError(f"cannot {action} while a {operation} waits for its commit", hint="run 'git commit' first")
    elif operation == "picked change":
        hint = "run 'git commit', or 'git reset' if you have given it up"
        raise GitkbError(f"cannot {action} while git holds a message for a {operation}", hint)
    elif operation:
        hint = "finish or abort it first; 'git status' says how"
        raise GitkbError(f"cannot {action} while a git {operation} is under way", hint)
