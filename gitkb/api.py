"""The Python API. Each call sees the repository as it is at that moment."""

import os
from collections.abc import Iterable
from pathlib import Path

from gitkb.lessons.actions.flush import FlushResult, flush
from gitkb.lessons.records import Candidate, Lesson
from gitkb.lessons.skills.candidates import find_candidates
from gitkb.lessons.state.pending import pending_lessons, report_gaps
from gitkb.recall.context import context
from gitkb.recall.hits import Hit, as_hit
from gitkb.recall.search import search
from gitkb.reporter import Reporter
from gitkb.store.lint import Finding
from gitkb.store.project import Project


class KnowledgeBase:
    """One work tree's lessons and pages. Methods raise `GitkbError`, and never print or prompt."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._reporter = Reporter()

    @classmethod
    def open(cls, path: str | os.PathLike[str] = ".") -> "KnowledgeBase":
        """`path` is any folder of a git work tree."""
        return cls(Project.open(path).root)

    @property
    def warnings(self) -> list[str]:
        """What the latest call warned of, such as a shallow clone or a lesson that it left out."""
        return list(self._reporter.warnings)

    def pending(self) -> list[Lesson]:
        """The lessons that no page or discard file settles yet, oldest first."""
        project = self._project()
        report_gaps(project)
        return pending_lessons(project)

    def flush(
        self,
        *,
        wave: int | None = None,
        gate: str | None = None,
        from_range: str | None = None,
        commit: bool = True,
        dry_run: bool = False,
    ) -> FlushResult:
        """Turns the pending lessons into pages. The arguments are the flags of `gitkb flush`."""
        return flush(self._project(), wave=wave, gate=gate, from_range=from_range, commit=commit, dry_run=dry_run)

    def candidates(self) -> list[Candidate]:
        """The patterns that recur often enough to become skills."""
        return find_candidates(self._project())

    def lint(
        self, paths: Iterable[str | os.PathLike[str]] = (), *, staged: bool = False, checks: Iterable[str] | None = None
    ) -> list[Finding]:
        """`paths` are relative to the root."""
        from gitkb.lint import lint

        project = self._project()
        return lint(project, staged=staged, checks=checks, paths=[project.relative(self.root / path) for path in paths])

    def search(self, query: str, limit: int = 10, *, type: str | None = None, category: str | None = None) -> list[Hit]:
        """Pages, pending lessons, lessons of other worktrees and wiki pages, best first."""
        return list(map(as_hit, search(self._project(), query, kind=type, category=category, limit=limit)))

    def context(
        self,
        paths: Iterable[str | os.PathLike[str]] | str | os.PathLike[str] = (),
        *,
        diff: str | None = None,
        text: str | None = None,
        phase: str | None = None,
        category: str | None = None,
        budget: int | None = None,
    ) -> list[Hit]:
        """What to know before touching or reviewing something. `paths` are relative to the root."""
        project = self._project()
        given = [paths] if isinstance(paths, str | os.PathLike) else paths
        relative = [project.relative(self.root / path) for path in given]
        return context(project, relative, diff=diff, text=text, phase=phase, category=category, budget=budget)

    def _project(self) -> Project:
        self._reporter = Reporter()
        return Project.open(self.root, reporter=self._reporter)
