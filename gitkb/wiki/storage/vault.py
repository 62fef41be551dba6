"""One vault: its files, its settings and the repository that commits them."""

import os
from functools import cached_property
from pathlib import Path

from gitkb.errors import GitkbError
from gitkb.git.command import literal
from gitkb.git.repository import Repository
from gitkb.store.files import inside, read_limited
from gitkb.store.frontmatter import FrontMatterError
from gitkb.store.project import Project
from gitkb.text.plain import decode
from gitkb.wiki.location import BASELINE, require_vault
from gitkb.wiki.markup.language import HEADINGS, Language
from gitkb.wiki.settings import PROFILES, Settings, load_settings
from gitkb.wiki.storage.pages import Page
from gitkb.wiki.storage.raws import MAX_RAW_BYTES, Raw

INDEX, LOG, OVERVIEW = "wiki/index.md", "wiki/log.md", "wiki/overview.md"
LOCK = ".llm-wiki.lock"


class Vault:
    """A *name* is a path relative to the vault, such as `raw/docs/a.md`."""

    def __init__(self, project: Project, path: Path) -> None:
        self.project = project
        self.path = path
        self.reporter = project.reporter
        self._folder = path.relative_to(project.root).as_posix()

    @classmethod
    def open(cls, project: Project) -> "Vault":
        return cls(project, require_vault(project))

    @cached_property
    def repo(self) -> Repository:
        if not self.path.is_symlink() and not (self.path / ".git").exists():
            return self.project.repo
        repo = Repository.discover(os.path.realpath(self.path))
        repo.reporter = self.reporter
        return repo

    @cached_property
    def has_views(self) -> bool:
        """Tells whether the index and the log are ignored views, as where branches ingest in parallel."""
        return f"/{INDEX}" in (self.read(".gitignore") or "").split()

    @cached_property
    def settings(self) -> Settings:
        """A vault that was made without gitkb shows its profile and language in its own files."""
        baseline = self.read(BASELINE) or ""
        profiles = (name for name, values in PROFILES.items() if f"\n{values['version_field']}:" in baseline)
        implied = {"profile": next(profiles, "")}
        if f"\n## {HEADINGS['status'].ja}" in (self.read(OVERVIEW) or ""):
            implied["language"] = "ja"
        return load_settings(self.project.config, implied)

    @cached_property
    def language(self) -> Language:
        return Language(self.settings.language, self.settings.product)

    def shown(self, name: str) -> str:
        """Gives the path from the project's root."""
        return f"{self._folder}/{name}"

    def in_repo(self, name: str) -> str:
        return (Path(os.path.realpath(self.path)) / name).relative_to(self.repo.root).as_posix()

    @property
    def prefix(self) -> str:
        """Is what stands before each name in the vault's repository: its folder with a slash, or nothing."""
        return self.in_repo(LOG).removesuffix(LOG)

    def data(self, name: str) -> bytes | None:
        try:
            return read_limited(inside(self.path, name), MAX_RAW_BYTES)
        except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
            return None

    def read(self, name: str) -> str | None:
        data = self.data(name)
        return None if data is None else decode(data)

    def page(self, name: str) -> Page | None:
        data = self.data(name)
        return None if data is None else self.parse_page(name, data)

    def parse_page(self, name: str, data: bytes) -> Page:
        try:
            return Page.parse(name, decode(data))
        except FrontMatterError as error:
            raise GitkbError(f"{self.shown(name)}:{error.line}: {error.message}", error.hint) from error

    def raw(self, name: str) -> Raw | None:
        """Gives None also for a name that is no raw's, since pages may cite anything."""
        try:
            text = self.read(name) if is_raw_name(name) else None
        except (GitkbError, OSError):
            return None
        return None if text is None else Raw.parse(name, text)

    def uncommitted(self) -> list[str]:
        """Lists the names of the vault's changed files. The log does not count."""
        scope = [literal(self.in_repo(folder)) for folder in ("raw", "wiki")]
        status = self.repo.git.fields("status", "--porcelain", "-z", "-uall", "--no-renames", "--", *scope)
        prefix = self.prefix
        names = (entry[3:].removeprefix(prefix) for entry in status)
        return [name for name in names if name != LOG]


def is_raw_name(name: str) -> bool:
    return name.startswith("raw/") and name.isprintable() and ".." not in name.split("/")
