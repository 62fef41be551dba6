"""One work tree of a git repository: where things are, and what state it is in."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, cast

from gitkb.errors import GitkbError
from gitkb.git.command import Git, line_joined, literal
from gitkb.git.memo import Memo, once_per_state
from gitkb.reporter import Reporter

_BLOBS_AT_ONCE = 2000
_PLACES = ("--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir")
_TIPS = ("--revs-only", "HEAD", "--glob=refs/replace")  # Git stops at a HEAD that has no commit, without an error.
# The first file that exists names the operation, so the more specific ones come first.
_OPERATIONS = {
    "rebase-apply/applying": "am",
    "rebase-apply": "rebase",
    "rebase-merge": "rebase",
    "MERGE_HEAD": "merge",
    "SQUASH_MSG": "squash merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "sequencer": "cherry-pick or revert",
    "BISECT_LOG": "bisect",
    "MERGE_MSG": "picked change",
}


class Worktree(NamedTuple):
    path: Path
    head: str | None
    branch: str | None


class _Tips(NamedTuple):
    head: str | None
    replacements: list[str]


def _tips_in(hashes: list[str]) -> _Tips:
    return _Tips(hashes[0], hashes[1:]) if hashes else _Tips(head=None, replacements=[])


class _Blob(NamedTuple):
    hash: str
    size: int


class Repository:
    def __init__(self, git: Git, git_dir: Path, common_dir: Path) -> None:
        self.git = git
        self.root = git.directory
        self.git_dir = git_dir
        self.common_dir = common_dir
        self.memo: Memo = {}
        self.reporter = Reporter()  # Whoever opens the repository for a user puts theirs here.

    @classmethod
    def discover(cls, start: str | os.PathLike[str] | None = None, *, read_head: bool = False) -> "Repository":
        """Finds the repository around `start`; by default the one that git itself would use here.

        A caller that needs HEAD at once saves a process with `read_head`.
        """
        git = Git(Path(os.path.abspath(start or ".")), inherit_location=start is None)
        if git.directory.is_file():
            git.directory = git.directory.parent
        done = git.attempt("rev-parse", *_PLACES, *(_TIPS if read_head else ()))
        if done.returncode:
            said = done.stderr.decode(errors="replace").strip().removeprefix("fatal: ")
            raise GitkbError(said, hint="run gitkb inside a git work tree, or name one with 'gitkb -C DIR'")
        lines = os.fsdecode(done.stdout).split("\n")[:-1]
        places, tips = lines[:3], lines[3:]
        if len(places) != 3 or not all(map(str.isalnum, tips)):
            raise GitkbError("git did not say where the repository is", hint="gitkb needs git 2.39 or newer")
        git.directory, git_dir, common_dir = map(Path, places)
        repo = cls(git, git_dir, common_dir)
        if read_head:
            repo.memo[_Tips] = _tips_in(tips)
        return repo

    def forget(self) -> None:
        """Call it when the repository may have changed: after a write, or after waiting."""
        self.memo.clear()

    @property
    def head(self) -> str | None:
        """None while the branch has no commit."""
        return self._tips().head

    @property
    def history_shape(self) -> str:
        """Changes when the same tip reaches other commits: after a deepening fetch, a graft or a replacement."""
        cuts = [self.common_dir / "shallow", self.common_dir / "info/grafts"]
        return " ".join([*self._tips().replacements, *(path.read_text() for path in cuts if path.exists())])

    def _tips(self) -> _Tips:
        if _Tips not in self.memo:
            self.memo[_Tips] = _tips_in(self.git.attempt("rev-parse", *_TIPS).stdout.decode().split())
        return cast(_Tips, self.memo[_Tips])

    @property
    def branch(self) -> str | None:
        done = self.git.attempt("symbolic-ref", "--quiet", "HEAD")
        return os.fsdecode(done.stdout).strip().removeprefix("refs/heads/") or None

    @property
    def is_shallow(self) -> bool:
        return (self.common_dir / "shallow").exists()

    def shallow_cut(self) -> set[str]:
        """Lists the commits whose parents a shallow clone lacks. Each looks as if it added every file."""
        return set((self.common_dir / "shallow").read_text().split()) if self.is_shallow else set()

    @property
    def is_partial(self) -> bool:
        """Whether git fetches old contents from a remote when it needs them."""
        return any((self.common_dir / "objects/pack").glob("*.promisor"))

    @property
    def is_sparse(self) -> bool:
        return (self.git_dir / "info/sparse-checkout").exists()

    def resolve(self, revision: str) -> str | None:
        """Gives the full hash of the commit that `revision` names, if it names one."""
        done = self.git.attempt("rev-parse", "--quiet", "--verify", "--end-of-options", f"{revision}^{{commit}}")
        return done.stdout.decode().strip() if done.returncode == 0 else None

    def full_hashes(self, names: Collection[str], *, may_fetch: bool = False) -> dict[str, str]:
        """Gives the full hash of each name that is a commit in this clone, from one git process."""
        if not names:
            return {}
        check = "--batch-check=%(objectname) %(objecttype)"
        env = {} if may_fetch else {"GIT_NO_LAZY_FETCH": "1"}
        answers = self.git.text("cat-file", check, stdin=line_joined(names), env=env).split("\n")
        hashes = {}
        for name, answer in zip(names, answers, strict=True):
            full_hash, _, kind = answer.partition(" ")
            if kind == "commit":
                hashes[name] = full_hash
        return hashes

    def resolve_range(self, text: str) -> list[str]:
        """Turns `main..topic`, `a...b` or one revision into hashes, the excluded ones marked with `^`."""
        done = self.git.attempt("rev-parse", text, "--")
        revisions = done.stdout.decode(errors="replace").split()[:-1]
        tips = [revision for revision in revisions if re.fullmatch("[0-9a-f]+", revision)]
        # A file or a tree has a hash too, and git would walk no commit from it without complaint.
        if text.startswith("-") or done.returncode or not tips or not self.resolve(tips[0]):
            raise GitkbError(f"'{text}' is not a revision or range here", hint="name one such as main..HEAD")
        return revisions

    def is_ancestor(self, older: str, newer: str) -> bool:
        return self.git.succeeds("merge-base", "--is-ancestor", older, newer)

    def setting(self, key: str) -> str | None:
        """Reads a value from git's config, which unlike tracked files may be trusted."""
        done = self.git.attempt("config", "--get", key)
        return os.fsdecode(done.stdout).removesuffix("\n") if done.returncode == 0 else None

    @once_per_state
    def own_settings(self) -> dict[str, list[str]]:
        """Gives the values of each `gitkb.*` key of git's config. Most people have none, and wait for no process."""
        values: dict[str, list[str]] = {}
        if self._may_have_own_settings():
            listing = self.git.attempt("config", "-z", "--get-regexp", r"^gitkb\.").stdout
            for item in os.fsdecode(listing).split("\0")[:-1]:
                key, has_value, value = item.partition("\n")
                values.setdefault(key, []).append(value if has_value else "true")
        return values

    def _may_have_own_settings(self) -> bool:
        env = self.git.env
        if any(name.startswith("GIT_CONFIG_") and re.search("(?i)gitkb\\.|include", env[name]) for name in env):
            return True
        return any(re.search(rb"(?i)\[(?:gitkb|include)", _bytes_if_readable(file)) for file in self.config_files())

    def config_files(self) -> list[Path]:
        """Lists where git may keep its settings, without the files that those include."""
        env = self.git.env
        home = env.get("HOME") or os.path.expanduser("~")
        # The system's file lies under git's own prefix, as with Homebrew, conda and Git for Windows.
        prefixes = ["", *(os.path.dirname(folder.rstrip("/")) for folder in os.get_exec_path(env))]
        system = {env.get("GIT_CONFIG_SYSTEM", f"{prefix}/etc/gitconfig") for prefix in prefixes}
        return [
            self.common_dir / "config",
            self.git_dir / "config.worktree",
            Path(env.get("GIT_CONFIG_GLOBAL", f"{home}/.gitconfig")),
            Path(env.get("XDG_CONFIG_HOME") or f"{home}/.config", "git/config"),
            *map(Path, sorted(system)),
        ]

    def operation(self) -> str | None:
        """Names the merge, rebase or the like that is under way."""
        for file, name in _OPERATIONS.items():
            if (self.git_dir / file).exists():
                return name
        return None

    def merge_heads(self) -> list[str]:
        path = self.git_dir / "MERGE_HEAD"
        return path.read_text().split() if path.exists() else []

    def is_tracked(self, path: str) -> bool:
        return bool(self.git.run("ls-files", "--", literal(path)))

    def worktrees(self) -> list[Worktree]:
        """Lists every work tree of this repository, this one included."""
        found = []
        for block in os.fsdecode(self.git.run("worktree", "list", "--porcelain", "-z")).split("\0\0")[:-1]:
            facts = {}
            for field in block.split("\0"):
                key, _, value = field.partition(" ")
                facts[key] = value
            if "bare" in facts or "prunable" in facts:
                continue
            has_commit = bool(facts.get("HEAD", "").strip("0"))
            head = facts["HEAD"] if has_commit else None
            branch = facts.get("branch", "").removeprefix("refs/heads/") or None
            found.append(Worktree(Path(facts["worktree"]), head, branch))
        return found

    def exclude(self, path: str) -> None:
        """Has git ignore `path` in every work tree of this clone, with no tracked file changed."""
        pattern = _ignore_pattern(path)
        present = self._local_excludes()
        if pattern in present.splitlines():
            return
        self._exclude_file.parent.mkdir(exist_ok=True)
        with self._exclude_file.open("ab") as stream:
            if present and not present.endswith(b"\n"):
                stream.write(b"\n")
            stream.write(pattern + b"\n")

    def stop_excluding(self, path: str) -> None:
        pattern = _ignore_pattern(path)
        lines = self._local_excludes().splitlines(keepends=True)
        kept = [line for line in lines if line.rstrip(b"\r\n") != pattern]
        if kept != lines:
            self._exclude_file.write_bytes(b"".join(kept))

    @property
    def _exclude_file(self) -> Path:
        return self.common_dir / "info/exclude"

    def _local_excludes(self) -> bytes:
        return self._exclude_file.read_bytes() if self._exclude_file.exists() else b""

    def blob_sizes(self, names: Sequence[str]) -> list[int | None]:
        """Gives the size of each object such as `HEAD:path` or `:path`; None where there is no such file."""
        return [blob.size if blob else None for blob in self._find_blobs(names)]

    def read_blobs(self, names: Sequence[str], limit: int) -> Iterator[bytes | None]:
        """Yields the contents of each object, in batches; None for one that is missing or over `limit` bytes."""
        blobs = [blob if blob and blob.size <= limit else None for blob in self._find_blobs(names)]
        for start in range(0, len(blobs), _BLOBS_AT_ONCE):
            yield from self._read_batch(blobs[start : start + _BLOBS_AT_ONCE])

    def _find_blobs(self, names: Sequence[str]) -> list[_Blob | None]:
        if not names:
            return []
        lines = line_joined(name.replace("\n", " ") for name in names)
        check = "--batch-check=%(objecttype) %(objectname) %(objectsize)"
        answers = self.git.text("cat-file", "--buffer", check, stdin=lines).split("\n")
        matches = map(re.compile(r"blob ([0-9a-f]+) (\d+)").fullmatch, answers)
        return [_Blob(match[1], int(match[2])) if match else None for match in matches]

    def _read_batch(self, blobs: Sequence[_Blob | None]) -> Iterator[bytes | None]:
        """Asks by hash, which spares git from walking the trees again."""
        hashes = line_joined(blob.hash for blob in blobs if blob)
        output = self.git.run("cat-file", "--buffer", "--batch=", stdin=hashes)
        offset = 0
        for blob in blobs:
            if not blob:
                yield None
                continue
            # Each answer is an empty header line, the contents and a newline.
            start = offset + 1
            yield output[start : start + blob.size]
            offset = start + blob.size + 1


def _bytes_if_readable(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError:
        return b""


def _ignore_pattern(path: str) -> bytes:
    return os.fsencode("/" + re.sub(r"([*?\[\\ ])", r"\\\1", path))
