"""A repository together with its gitkb settings and cache: what every operation is given."""

import os
from functools import cached_property
from pathlib import Path

from gitkb.errors import GitkbError
from gitkb.git.repository import Repository
from gitkb.reporter import Reporter
from gitkb.store.cache import Cache
from gitkb.store.config import CONFIG_PATH, MAX_CONFIG_BYTES, Config, parse_config
from gitkb.store.files import inside, read_limited
from gitkb.text.plain import decode

MAX_PATH_LENGTH = 4096
LIBRARY_SETTING = "gitkb.library"


class Project:
    """It remembers what it has read until a transaction runs, so open a new one for each request."""

    is_library = False

    def __init__(self, repo: Repository, reporter: Reporter | None = None, *, wait: bool = True) -> None:
        """With `wait=False`, as hooks use it, a cache that another process is writing raises `CacheBusy`."""
        self.repo = repo
        self.root = repo.root
        self.memo = repo.memo
        self.reporter = repo.reporter = reporter or repo.reporter
        self.cache = Cache(repo, wait=wait)
        # When set, a large folder counts as unchanged until a file in it is added, removed or replaced, as git does
        # it. An edit in place is missed, which only the buffer can afford: every command looks again.
        self.trust_folder_timestamp = False

    @classmethod
    def open(cls, start: str | os.PathLike[str] | None = None, *, reporter: Reporter | None = None) -> "Project":
        return cls(Repository.discover(start), reporter)

    @cached_property
    def config(self) -> Config:
        text = self.read_text(CONFIG_PATH, MAX_CONFIG_BYTES)
        return Config() if text is None else parse_config(text)

    @property
    def library_paths(self) -> list[str]:
        """The other clones whose lessons are read too. Tracked config may name no outside path, so git's does."""
        return list(filter(None, self.repo.own_settings().get(LIBRARY_SETTING, [])))

    def path(self, relative: str) -> Path:
        return inside(self.root, relative)

    def relative(self, given: str | os.PathLike[str]) -> str:
        """Gives a path as the user typed it, made relative to the root."""
        if len(os.fspath(given)) > MAX_PATH_LENGTH:
            raise GitkbError(f"a path is over the limit of {MAX_PATH_LENGTH:,} characters")
        folder, name = os.path.split(os.path.abspath(given))
        for path in (Path(os.path.realpath(folder), name), Path(os.path.realpath(given))):
            if path.is_relative_to(self.root):
                return path.relative_to(self.root).as_posix()
        raise GitkbError(f"{given} is outside the repository at {self.root}")

    def read_text(self, relative: str, limit: int) -> str | None:
        """Gives a file from the work tree, or from the index where a sparse checkout leaves it out."""
        try:
            return decode(read_limited(self.path(relative), limit))
        except (FileNotFoundError, NotADirectoryError):
            if not self.repo.is_sparse:
                return None
            data = next(self.repo.read_blobs([f":{relative}"], limit))
            return None if data is None else decode(data)
