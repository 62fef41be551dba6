"""Has git say whether a large folder of Markdown files is as it was, which it does faster than Python can.

A snapshot is a git index of our own in the cache folder, named after the fingerprint that the folder had. The user's
index would not do: it lacks ignored files, and may be told to assume that a file is unchanged.
"""

import os
import subprocess
import zlib
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gitkb.errors import GitkbError
from gitkb.git.command import Git
from gitkb.store.stamps import fingerprint_of, path_stamp, scan

# Whatever the user has set, git looks at every file, runs no hook and writes one plain index.
_SETTINGS = (
    "core.autocrlf=false",
    "core.checkStat=default",
    "core.fsmonitor=false",
    f"core.hooksPath={os.devnull}",
    "core.ignoreCase=false",
    "core.ignoreStat=false",
    "core.preloadIndex=false",
    "core.safecrlf=false",
    "core.sparseCheckout=false",
    "core.splitIndex=false",
    "core.trustCtime=true",
    "core.untrackedCache=false",
)
_LIST_CHANGED = ("diff-files", "--name-only", "-z")
_LIST_NEW = ("ls-files", "--others", "-z", "--exclude=*", "--exclude=!*/", "--exclude=!*.[mM][dD]", "--exclude=.*")
_UPDATE = ("update-index", "--add", "--remove", "--replace", "--info-only", "-z", "--stdin")


class Snapshot(NamedTuple):
    git_dir: Path
    folder: Path
    fingerprint: str
    listing: str = ""  # The folder's own stamp, if it has no subfolder. While that stays, no file is new.

    @property
    def label_file(self) -> Path:
        """The file that names the folder and its latest fingerprint."""
        return self.git_dir / "gitkb" / f"{zlib.crc32(os.fsencode(self.folder)):08x}.snapshot"

    @property
    def index_file(self) -> Path:
        return self.label_file.with_suffix(f".{self.fingerprint}.index")


class Comparison:
    """Has git compare a folder with an index while this process does something else."""

    def __init__(self, snapshot: Snapshot, index: Path) -> None:
        self.snapshot = snapshot
        self._processes = [_start_git(snapshot, index, _LIST_CHANGED)]
        if snapshot.listing != str(path_stamp(snapshot.folder)):
            self._processes.append(_start_git(snapshot, index, _LIST_NEW))

    def differences(self) -> bytes | None:
        """Waits for the names of changed, removed and new files, each ended by NUL. Gives None if git failed."""
        outputs = [process.communicate()[0] for process in self._processes]
        if any(process.returncode for process in self._processes):
            return None
        return b"".join(outputs)


def saved_snapshots(git_dir: Path) -> list[Snapshot]:
    snapshots = []
    for label in (git_dir / "gitkb").glob("*.snapshot"):
        stamps, _, folder = os.fsdecode(label.read_bytes()).partition("\0")
        fingerprint, _, listing = stamps.partition(" ")
        if os.path.isdir(folder):
            snapshots.append(Snapshot(git_dir, Path(folder), fingerprint, listing))
    return snapshots


def save_snapshot(snapshot: Snapshot) -> None:
    """Records the folder if it still has that fingerprint. A failure only costs speed, so it is not reported."""
    from filelock import FileLock

    with suppress(OSError, GitkbError), FileLock(snapshot.label_file.with_suffix(".lock"), timeout=0):
        draft = _draft_from_last_index(snapshot)
        if not _update_index(snapshot, draft):
            return
        current = _as_it_stands(snapshot)
        if current.fingerprint == snapshot.fingerprint:
            draft.replace(current.index_file)
            current.label_file.write_bytes(os.fsencode(f"{current.fingerprint} {current.listing}\0{current.folder}"))


def _draft_from_last_index(snapshot: Snapshot) -> Path:
    """Spares git from hashing unchanged files again."""
    draft = snapshot.label_file.with_suffix(".draft")
    for leftover in draft.parent.glob(f"{draft.name}*"):
        leftover.unlink()
    for index in draft.parent.glob(f"{draft.stem}.*.index"):
        index.replace(draft)
    return draft


def _update_index(snapshot: Snapshot, index: Path) -> bool:
    names = Comparison(snapshot, index).differences()
    if names is None:
        return False
    process = _start_git(snapshot, index, _UPDATE)
    process.communicate(names)
    return process.returncode == 0


def _as_it_stands(snapshot: Snapshot) -> Snapshot:
    listing = str(path_stamp(snapshot.folder))
    stamps: dict[str, int] = {}
    is_flat = scan(str(snapshot.folder), stamps)
    return snapshot._replace(fingerprint=fingerprint_of(stamps), listing=listing if is_flat else "")


def _start_git(snapshot: Snapshot, index: Path, command: tuple[str, ...]) -> subprocess.Popen[bytes]:
    # Git finds the repository by itself, since naming it would skip the check that its owner is trusted.
    options = ["--work-tree=."]
    for setting in _SETTINGS:
        options += ["-c", setting]
    return Git(snapshot.folder).start(*options, *command, env={"GIT_INDEX_FILE": str(index)})
