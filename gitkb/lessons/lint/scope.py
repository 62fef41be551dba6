"""The files that one lint run looks at: as they are in the work tree, or as they are staged."""

import os
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import NamedTuple

from gitkb.errors import GitkbError
from gitkb.git.command import literal
from gitkb.store import frontmatter
from gitkb.store.config import SDD_FOLDERS
from gitkb.store.lint import Severity
from gitkb.store.mirror import MAX_PAGE_BYTES, Folder
from gitkb.store.pages import Page, is_page, metadata_table, read_page
from gitkb.store.project import Project
from gitkb.text.plain import decode


class File(NamedTuple):
    path: str
    text: str
    document: frontmatter.Document | None
    error: frontmatter.FrontMatterError | None
    severity: Severity | None  # "warning" for a file that predates gitkb's rules.


class Scope:
    def __init__(self, project: Project, *, staged: bool = False, only: Collection[str] = ()) -> None:
        self.project = project
        self.config = project.config
        self.staged = staged
        self.is_whole = not only or "." in only
        self._only = only

    @cached_property
    def contents(self) -> dict[str, bytes | None]:
        """Every page and skill in scope; None for one that is too large to read."""
        if self.staged:
            paths = [path for path, change in self.changes.items() if change != "D"]
            blobs = self.project.repo.read_blobs([f":0:{path}" for path in paths], MAX_PAGE_BYTES)
            return dict(zip(paths, blobs, strict=True))
        contents: dict[str, bytes | None] = {}
        for name in (self.config.pages_dir, *self.config.skill_dirs):
            if not os.path.islink(self.project.root / name):
                folder = Folder(self.project, self.project.path(name))
                wanted = sorted(file for file in folder.stamps if self._covers(f"{name}/{file}"))
                contents |= {f"{name}/{file}": data for file, data in folder.read(wanted)}
        for path in self._only:
            if not os.path.lexists(self.project.root / path) and path not in contents and path not in self.changes:
                raise GitkbError(f"{path} does not exist")
        return contents

    @cached_property
    def changes(self) -> dict[str, str]:
        """Git's letter for how each page and skill differs from HEAD: A, M or D."""
        folders = map(literal, (self.config.pages_dir, *self.config.skill_dirs))
        against = ["--cached"] if self.staged or not self.project.repo.head else ["HEAD"]
        plain = ("--name-status", "-z", "--no-renames", "--no-ext-diff", "--no-relative", "--no-color")
        fields = self.project.repo.git.fields("diff", *plain, *against, "--", *folders)
        return {path: change for change, path in zip(fields[::2], fields[1::2], strict=True) if self._covers(path)}

    @cached_property
    def page_files(self) -> list[File]:
        files = [(path, data) for path, data in self.contents.items() if self.is_page(path) and data is not None]
        return [self._file(path, data) for path, data in self.project.reporter.track(files, "Linting", len(files))]

    @cached_property
    def pages(self) -> list[Page]:
        """The pages in scope, read as every other command reads them."""
        if not self.staged:
            from gitkb.lessons.state.catalog import load_pages

            return load_pages(self.project, list(self.contents))
        return [read_page(path, data) for path, data in self.contents.items() if data and self.is_page(path)]

    @cached_property
    def skill_files(self) -> list[File]:
        files = ((path, data) for path, data in self.contents.items() if self.is_skill(path) and data is not None)
        return [self._file(path, data) for path, data in files]

    def pages_before(self) -> Iterator[Page]:
        """HEAD's version of each page that was changed or deleted."""
        paths = [path for path, change in self.changes.items() if change != "A" and self.is_page(path)]
        blobs = self.project.repo.read_blobs([f"HEAD:{path}" for path in paths], MAX_PAGE_BYTES)
        return (read_page(path, data) for path, data in zip(paths, blobs, strict=True) if data)

    def exists(self, path: str) -> bool:
        if self.staged:
            return path in self._index
        return os.path.exists(self.project.root / path) or (self.project.repo.is_sparse and path in self._index)

    @cached_property
    def _index(self) -> set[str]:
        return set(self.project.repo.git.fields("ls-files", "-z"))

    def is_page(self, path: str) -> bool:
        return path.startswith(f"{self.config.pages_dir}/") and is_page(path)

    def is_skill(self, path: str) -> bool:
        folder, name = os.path.split(path)
        return name.lower() == "skill.md" and os.path.dirname(folder) in self.config.skill_dirs

    def _covers(self, path: str) -> bool:
        chosen = self.is_whole or any(f"{path}/".startswith(f"{only}/") for only in self._only)
        return chosen and (self.is_page(path) or self.is_skill(path))

    def _file(self, path: str, data: bytes) -> File:
        text = decode(data)
        in_sdd = self.config.pages_dir.startswith(tuple(f"{folder}/" for folder in SDD_FOLDERS))
        try:
            document = frontmatter.parse(text)
        except frontmatter.FrontMatterError as error:
            return File(path, text, None, error, "warning" if in_sdd and self.is_skill(path) else None)
        if self.is_skill(path):
            return File(path, text, document, None, "warning" if in_sdd else None)
        if document.meta is not None:
            return File(path, text, document, None, None)
        table = metadata_table(text)
        return File(path, text, table, None, "warning" if in_sdd or table.meta else None)
