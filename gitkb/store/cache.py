"""SQLite files under `<git dir>/gitkb/`. They are views of git: deleting them changes no answer."""

import sqlite3
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import wraps
from pathlib import Path
from typing import Concatenate, ParamSpec, Protocol, TypeVar

from gitkb.errors import GitkbError
from gitkb.git.repository import Repository
from gitkb.version import __version__

P = ParamSpec("P")
T = TypeVar("T")

# Tests a column against one parameter that holds a JSON list, since SQLite limits how many parameters a query has.
IN_LIST = "IN (SELECT value FROM json_each(?))"
_WAIT_SECONDS = 30
_RETIRED_NAMES = ("clusters", "tallies")  # The first release's, which nothing reads.
_STATE_SCHEMA = "CREATE TABLE IF NOT EXISTS state (key TEXT PRIMARY KEY, value TEXT NOT NULL);"


class CacheBusy(GitkbError):
    """Another process is writing the cache, and this one may not wait."""


class Cache:
    def __init__(self, repo: Repository, *, wait: bool) -> None:
        self.folder = repo.git_dir / "gitkb"
        self._main_folder = repo.common_dir / "gitkb"
        self._repo = repo
        self._wait = wait
        self._databases: dict[str, sqlite3.Connection] = {}
        self._in_memory = False
        self._is_reading = False

    def __del__(self) -> None:
        self.close()

    def move_to(self, folder: Path) -> None:
        """Keeps the files out of the repository's own git folder. Call it before any is opened."""
        self.folder = self._main_folder = folder

    def database(self, name: str, schema: str) -> sqlite3.Connection:
        """A connection in autocommit mode; `schema` must use IF NOT EXISTS. A new schema starts a new file."""
        if name not in self._databases:
            version = zlib.crc32(f"{__version__}{schema}".encode())
            db = self._connect(name, version)
            self._databases[name] = db
            db.execute("PRAGMA synchronous = NORMAL")
            if not db.execute("PRAGMA user_version").fetchone()[0]:
                db.execute("PRAGMA journal_mode = WAL")
                db.executescript(f"BEGIN IMMEDIATE; {_STATE_SCHEMA} {schema}; PRAGMA user_version = 1; COMMIT;")
        return self._databases[name]

    def _connect(self, name: str, version: int) -> sqlite3.Connection:
        path = self.folder / f"{name}-{version:08x}.sqlite"
        if not self._in_memory and not path.exists():
            with suppress(OSError):  # Then connecting fails too, and the work is done in memory.
                self.folder.mkdir(parents=True, exist_ok=True)
                for outdated in (name, *_RETIRED_NAMES):
                    self._delete(f"{outdated}-????????.sqlite*", keep=path.name)
                self._copy_from_main_worktree(path)
        return sqlite3.connect(
            ":memory:" if self._in_memory else path,
            timeout=_WAIT_SECONDS if self._wait else 0,
            isolation_level=None,
            check_same_thread=False,
        )

    def _copy_from_main_worktree(self, path: Path) -> None:
        """Every view can catch up from any state, so a new worktree need not start from nothing."""
        main = self._main_folder / path.name
        if main != path and main.exists():
            with (
                suppress(sqlite3.Error),
                closing(sqlite3.connect(main, timeout=0)) as source,
                closing(sqlite3.connect(path, timeout=0)) as copy,
            ):
                source.backup(copy)

    def _delete(self, pattern: str, keep: str | None = None) -> None:
        for path in self.folder.glob(pattern):
            if not (keep and path.name.startswith(keep)):
                path.unlink(missing_ok=True)

    def close(self) -> None:
        while self._databases:
            self._databases.popitem()[1].close()

    def clear(self) -> None:
        self.close()
        with suppress(OSError):
            self._delete("*.sqlite*")

    def with_recovery(self, read: Callable[[], T]) -> T:
        """Runs `read`, and again on a fresh cache if this one is damaged, or in memory if it cannot be used."""
        if self._is_reading:
            return read()
        self._is_reading = True
        try:
            return self._with_fallbacks(read)
        finally:
            self._is_reading = False

    def _with_fallbacks(self, read: Callable[[], T]) -> T:
        for _ in range(2):
            try:
                return read()
            except sqlite3.DatabaseError as error:
                self.close()
                self._repo.forget()
                if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
                    if not self._wait:
                        raise CacheBusy("another gitkb is updating the cache") from error
                    break
                self.clear()
        self._in_memory = True
        return read()


class HasCache(Protocol):
    cache: Cache


Owner = TypeVar("Owner", bound=HasCache)


def uses_cache(function: Callable[Concatenate[Owner, P], T]) -> Callable[Concatenate[Owner, P], T]:
    """Marks a function that reads the cache and is safe to run again: see `Cache.with_recovery`."""

    @wraps(function)
    def recovering(project: Owner, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return project.cache.with_recovery(lambda: function(project, *args, **kwargs))

    return recovering


@contextmanager
def writing(db: sqlite3.Connection) -> Iterator[None]:
    """One SQLite transaction that holds the write lock from its start. Inside another, it joins that one."""
    if db.in_transaction:
        yield
        return
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


def get_state(db: sqlite3.Connection, key: str) -> str | None:
    row = db.execute("SELECT value FROM state WHERE key = ?", (key,)).fetchone()
    return row[0] if row else None


def set_state(db: sqlite3.Connection, key: str, value: str) -> None:
    db.execute("INSERT OR REPLACE INTO state VALUES (?, ?)", (key, value))
