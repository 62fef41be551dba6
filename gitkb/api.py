"""The one door to lessons and recall, for Python programs, the command line and the MCP server.

A method imports what it needs when it is called, so that no command pays for another's imports. Annotations name
records as `exports.Lesson`, which loads nothing and holds only for a record that the package exports.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from gitkb import exports
from gitkb.guard.watching import keeping_hooks_informed
from gitkb.reporter import Reporter
from gitkb.store.project import Project

Name = str | os.PathLike[str]  # A path, an id or another name.
Names = Name | Iterable[Name]


class KnowledgeBase:
    """One work tree's lessons and pages. Methods raise `GitkbError`, and never print or prompt.

    Each call sees the repository as it is at that moment. Paths are absolute, or relative to the root.
    """

    def __init__(self, root: Path) -> None:
        self.root = root
        self._reporter = Reporter()

    @classmethod
    def open(cls, path: Name = ".") -> KnowledgeBase:
        """Opens the base of the git work tree that holds the folder `path`."""
        return cls(Project.open(path).root)

    @property
    def warnings(self) -> list[str]:
        """What the latest call warned of, such as a shallow clone or a lesson that it left out."""
        return list(self._reporter.warnings)

    # Capture

    def pending(self) -> list[exports.Lesson]:
        """Gives the lessons that no page or discard file settles yet, oldest first."""
        from gitkb.lessons.state.pending import pending_lessons, report_gaps

        with self._opened() as project:
            report_gaps(project)
            return pending_lessons(project)

    def buffer(self) -> exports.Buffer:
        """Brings buffer.md up to date, and gives its pending lessons and skill candidates."""
        from gitkb.lessons.actions.refresh import refresh_buffer
        from gitkb.lessons.records import Buffer
        from gitkb.lessons.skills.candidates import as_candidates
        from gitkb.lessons.state.pending import pending_lessons, report_gaps

        with self._opened() as project:
            report_gaps(project)
            return Buffer(pending_lessons(project), as_candidates(refresh_buffer(project)))

    def flush(
        self,
        *,
        wave: int | None = None,
        gate: str | None = None,
        from_range: str | None = None,
        commit: bool = True,
        dry_run: bool = False,
    ) -> exports.FlushResult:
        """Turns the pending lessons into pages. The arguments are the flags of `gitkb flush`."""
        from gitkb.lessons.actions.flush import flush

        with self._opened() as project:
            return flush(project, wave=wave, gate=gate, from_range=from_range, commit=commit, dry_run=dry_run)

    def capture(
        self, report: str | bytes, *, spec: str | None = None, role: str | None = None, task: str | None = None
    ) -> exports.Captured:
        """Commits the lessons in the text of a report. `spec`, `role` and `task` fill in what it leaves unsaid."""
        from gitkb.lessons.actions.capture import capture, report_text

        with self._opened() as project:
            return capture(project, report_text(report), spec=spec, role=role, task=task)

    def record(
        self,
        type: str,
        text: str,
        *,
        category: str | None = None,
        spec: str | None = None,
        paths: Names = (),
        guard: str | None = None,
    ) -> exports.Captured:
        """Commits one lesson in an empty commit, which makes it pending. `paths` are the files that it is about."""
        from gitkb.lessons.actions.capture import capture_lesson

        with self._opened() as project:
            files = self._relative(project, paths)
            return capture_lesson(project, type, text, category=category, spec=spec, paths=files, guard=guard)

    def add(
        self,
        type: str,
        text: str,
        *,
        category: str | None = None,
        name: str | None = None,
        paths: Names = (),
        answers: Mapping[str, str] | None = None,
        from_commit: str | None = None,
    ) -> exports.Added:
        """Writes and commits one page. `answers` holds its sections and metadata, by their names in the template."""
        from gitkb.lessons.actions.add import add_page

        with self._opened() as project:
            anchors = self._relative(project, paths)
            return add_page(
                project,
                type,
                text,
                category=category,
                name=name,
                answers=answers,
                paths=anchors,
                from_commit=from_commit,
            )

    def mine(
        self,
        decisions: exports.Decision | Iterable[exports.Decision] = (),
        *,
        since: str | None = None,
        limit: int | None = None,
        accept_rest: bool = False,
        skip_settled: bool = False,
        paths: Names = (),
    ) -> exports.Mined:
        """Proposes lessons from untagged history, best first. Only `decisions` or `accept_rest` write anything."""
        from gitkb.lessons.mining.deciding import mine

        with self._opened() as project:
            return mine(
                project,
                _decisions(decisions),
                since=since,
                limit=limit,
                accept_rest=accept_rest,
                skip_settled=skip_settled,
                paths=self._relative(project, paths),
            )

    def recover(self, ids: Names = (), *, apply: bool = False) -> exports.Recovered:
        """Finds the lessons that only the reflog or the journal still holds. `apply` commits them again."""
        from gitkb.lessons.actions.recover import recover

        with self._opened() as project:
            return recover(project, _names(ids), apply=apply)

    def check(self, revision_range: str) -> list[exports.Lesson]:
        """Gives the lessons in a range, such as `main..HEAD`, that no file at its tip settles."""
        from gitkb.lessons.state.pending import pending_in_range, report_shallow

        with self._opened() as project:
            report_shallow(project)
            return pending_in_range(project, revision_range)

    # Curate

    def review(
        self, decisions: exports.Decision | Iterable[exports.Decision], *, skip_settled: bool = False
    ) -> exports.Reviewed:
        """Accepts, edits or discards pending lessons, in one commit.

        With `skip_settled`, a decision on a lesson that is not pending gives a warning instead of an error.
        """
        from gitkb.lessons.actions.review import review

        with self._opened() as project:
            return review(project, _decisions(decisions), skip_settled=skip_settled)

    def edit(
        self,
        id: Name,
        *,
        text: str | None = None,
        category: str | None = None,
        severity: str | None = None,
        paths: Names | None = None,
        guards: str | Iterable[str] | None = None,
    ) -> exports.Edited:
        """Corrects a lesson, pending or flushed. What is given replaces what it had, and None keeps that."""
        from gitkb.lessons.actions.edit import Correction, edit

        with self._opened() as project:
            (name,) = self._ids_or_pages(project, id)
            anchors = None if paths is None else self._relative(project, paths)
            patterns = None if guards is None else _names(guards)
            return edit(project, name, Correction(text, category, severity, anchors, patterns))

    def discard(self, ids: Names, *, reason: str | None = None) -> exports.Discarded:
        """Retires lessons for good, pending or flushed. A page's name stands for all that it holds."""
        from gitkb.lessons.actions.discard import discard

        with self._opened() as project:
            return discard(project, self._ids_or_pages(project, ids), reason)

    def fold(self, first: Name, others: Names) -> exports.Folded:
        """Joins other pages into the first, losing no text."""
        from gitkb.lessons.actions.fold import fold

        with self._opened() as project:
            return fold(project, self._ids_or_pages(project, [first, *_names(others)]))

    def candidates(self) -> list[exports.Candidate]:
        """Gives the patterns that recur often enough to become skills."""
        from gitkb.lessons.skills.candidates import find_candidates
        from gitkb.lessons.state.pending import report_gaps

        with self._opened() as project:
            report_gaps(project)
            return find_candidates(project)

    skills = candidates

    def approve_skill(
        self,
        candidate: str,
        *,
        name: str | None = None,
        description: str | None = None,
        body: str | None = None,
        dry_run: bool = False,
    ) -> exports.Approved:
        """Writes and commits a candidate's SKILL.md. `candidate` is its name, or the id of one of its lessons."""
        from gitkb.lessons.actions.skill_decisions import approve

        with self._opened() as project:
            return approve(project, candidate, name=name, description=description, body=body, dry_run=dry_run)

    def reject_skill(self, candidate: str) -> exports.Rejected:
        """Stops offering a candidate. Its lessons stay as they are."""
        from gitkb.lessons.actions.skill_decisions import reject

        with self._opened() as project:
            return reject(project, candidate)

    def lint(
        self, paths: Names = (), *, staged: bool = False, checks: str | Iterable[str] | None = None
    ) -> list[exports.Finding]:
        """Checks pages and skills: all of them, or those under `paths`."""
        from gitkb.lint import lint

        chosen = None if checks is None else _names(checks)
        with self._opened() as project:
            return lint(project, staged=staged, checks=chosen, paths=self._relative(project, paths))

    # Recall

    def search(
        self, query: str, limit: int = 10, *, type: str | None = None, category: str | None = None
    ) -> list[exports.Hit]:
        """Searches pages, pending lessons, lessons of other worktrees and wiki pages, and gives the best first."""
        from gitkb.recall.hits import as_hit
        from gitkb.recall.search import search

        with self._opened() as project:
            return [as_hit(found) for found in search(project, query, kind=type, category=category, limit=limit)]

    def context(
        self,
        paths: Names = (),
        *,
        diff: str | None = None,
        text: str | None = None,
        phase: str | None = None,
        category: str | None = None,
        budget: int | None = None,
    ) -> list[exports.Hit]:
        """Gives what to know before touching or reviewing paths, a range of commits or a task described in `text`."""
        from gitkb.recall.context import context

        with self._opened() as project:
            relative = self._relative(project, paths)
            return context(project, relative, diff=diff, text=text, phase=phase, category=category, budget=budget)

    def guard(self, revision_range: str | None = None, *, all: bool = False) -> list[exports.GuardFinding]:
        """Finds undone fixes and matched guards in the staged change, a range of commits, or `all` tracked files."""
        from gitkb.guard.checking import guard

        with self._opened() as project:
            return guard(project, revision_range, everything=all)

    def show(self, id: Name) -> exports.Shown:
        """Gives one page or lesson in full. `id` is an id, the start of one, or a page's path."""
        from gitkb.recall.browse import show

        with self._opened() as project:
            (name,) = self._ids_or_pages(project, id)
            return show(project, name)

    def impact(self) -> exports.Impact:
        """Counts how often each lesson was shown to an agent, caught a change, or was learned again."""
        from gitkb.recall.impact.report import impact

        with self._opened() as project:
            return impact(project)

    # Keep this the last public method: below it, `list` in an annotation means the method.
    def list(self, *, type: str | None = None, category: str | None = None, doubted: bool = False) -> list[exports.Hit]:
        """Lists pages and pending lessons by type, category and title. `doubted` keeps what may be out of date."""
        from gitkb.recall.browse import list_entries
        from gitkb.recall.hits import as_hit

        with self._opened() as project:
            entries = list_entries(project, kind=type, category=category)
            return [as_hit(found) for found in entries if found.doubts or not doubted]

    @contextmanager
    def _opened(self) -> Iterator[Project]:
        """Opens the project afresh for one call, since a project remembers what it has read."""
        self._reporter = Reporter()
        project = Project.open(self.root, reporter=self._reporter)
        try:
            with keeping_hooks_informed(project):
                yield project
        finally:
            project.cache.close()

    def _locate(self, path: str) -> str:
        return os.path.join(self.root, path)

    def _relative(self, project: Project, paths: Names) -> Sequence[str]:
        return [project.relative(self._locate(path)) for path in _names(paths)]

    def _ids_or_pages(self, project: Project, names: Names) -> Sequence[str]:
        """Makes each name of a file relative to the root, and leaves ids as they are."""
        resolved = []
        for name in _names(names):
            path = self._locate(name)
            is_page = name.lower().endswith(".md") and os.path.isfile(path)
            resolved.append(project.relative(path) if is_page else name)
        return resolved


class CommandBase(KnowledgeBase):
    """The base as one command sees it: opened once, with paths relative to the current folder."""

    def __init__(self, reporter: Reporter) -> None:
        self.project = Project.open(reporter=reporter)
        super().__init__(self.project.root)
        self._reporter = reporter

    @contextmanager
    def _opened(self) -> Iterator[Project]:
        with keeping_hooks_informed(self.project):
            yield self.project

    def _locate(self, path: str) -> str:
        return path


def _names(given: Names) -> list[str]:
    """Takes a single string as one name, and not as its characters."""
    if isinstance(given, str | os.PathLike):
        return [os.fspath(given)]
    return [os.fspath(name) for name in given]


def _decisions(given: exports.Decision | Iterable[exports.Decision]) -> list[exports.Decision]:
    return [given] if isinstance(given, exports.Decision) else list(given)
