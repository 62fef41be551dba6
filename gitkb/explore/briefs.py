"""A worker's brief: all that it must know, so that it has nothing to remember."""

from datetime import timedelta
from functools import cached_property

from gitkb.errors import GitkbError
from gitkb.explore.books.coverage import results_of
from gitkb.explore.books.summary import SUMMARY
from gitkb.explore.pr.policy import MARKER
from gitkb.explore.tickets.ledger import Ledger
from gitkb.explore.tickets.ticket_format import Ticket, cite
from gitkb.explore.work.learning import kept_entries, lag_table
from gitkb.explore.workspace import clock
from gitkb.explore.workspace.github import GitHub, GitHubError
from gitkb.explore.workspace.sandboxes import sandbox_name
from gitkb.explore.workspace.settings import CATEGORIES
from gitkb.explore.workspace.state import Worker
from gitkb.store.templates import override_of, render_source, render_template
from gitkb.text.markdown import code, inline
from gitkb.text.plain import one_line, shorten
from gitkb.text.secrets import redact

MOST_TICKETS = 300
_MOST_PAST = 20
_MOST_COMMITS = 10
_MOST_ANGLES, _MOST_OTHER_ANGLES = 100, 30
_DESCRIPTION, _COMMENT = 4000, 600
_WORK_SHARE = 5 / 6  # Of 60 minutes, the last 10 are for tidying up.


def _listed(ticket: Ticket) -> str:
    where = "".join(f", at {code(shorten(location, 200))}" for location in ticket.locations[:1])
    return inline(f"{ticket.id} {ticket.severity} {shorten(ticket.title, 200)}") + where


class Briefs:
    """Works out once what the briefs of one iteration share."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._exploration = ledger.exploration
        self._entries = kept_entries(ledger.exploration)
        self.themes = lag_table(ledger.exploration, self._entries)

    def render(self, worker: Worker) -> str:
        exploration, project = self._exploration, self._exploration.project
        category, settings = worker.category, exploration.settings
        logs = exploration.path("log").glob(f"iter*-cat{category}-*.log")
        own_logs = [log for log in logs if not log.name.endswith("-status.log")]
        values = self._shared | {
            "category": category,
            "area": settings.area(category),
            "numbers": [cite(number) for number in worker.numbers],
            "sandbox": str(exploration.path(f"tmp/{sandbox_name(self._ledger.state.iteration, category)}")),
            "cache": str(exploration.path(f"cache/cat{category}")),
            "time_box": clock.span(worker.seconds),
            "tidy_after": clock.span(worker.seconds * _WORK_SHARE),
            "ends": clock.stamp(clock.now() + timedelta(seconds=worker.seconds)),
            "last_log": str(max(own_logs, key=lambda log: log.stat().st_mtime, default="")),
            **self._coverage(category),
        }
        return render_template(project, "explore/brief.md", values | {"angles": self._angles(category, values)})

    def _coverage(self, category: int) -> dict[str, object]:
        angles = self._ledger.state.angles
        results = results_of(self._ledger, category)
        return {
            "covered": [angle for angle in angles if angle.category == category][-_MOST_ANGLES:],
            "covered_by_others": [angle for angle in angles if angle.category != category][-_MOST_OTHER_ANGLES:],
            "last_result": results[-1] if results else None,
        }

    def _conversation(self) -> dict[str, object]:
        """Reads the PR's description, and the latest comments that are not gitkb's own."""
        pr, github = self._ledger.state.pr, GitHub(self._exploration.repo)
        description, comments = "", []
        if pr:
            try:
                description = github.description(pr)
                comments = github.comments(pr)
            except GitHubError as error:
                self._exploration.reporter.warn(f"the briefs lack the PR's conversation: {error.message}")
        others = [comment for comment in comments if comment.body.strip() and not MARKER.search(comment.body)]
        others.sort(key=lambda comment: comment.created or clock.now())
        lines = [f"{each.author}: {shorten(one_line(redact(each.body)), _COMMENT)}" for each in others[-_MOST_PAST:]]
        return {"description": shorten(redact(description).strip(), _DESCRIPTION), "comments": lines}

    def _angles(self, category: int, values: dict[str, object]) -> str:
        """A category that the project added has no shipped template to fall back on, so it gets the general one."""
        project, template = self._exploration.project, f"explore/cat{category}.md"
        if str(category) in CATEGORIES:
            return render_template(project, template, values)
        source = override_of(project, template)
        if source:
            try:
                return render_source(source, values)
            except Exception as error:  # A template is a program, and can fail in any way that one can.
                project.reporter.warn(f"{project.config.templates_dir}/{template}: {error}; using the general one")
        return render_template(project, "explore/category.md", values)

    @cached_property
    def _shared(self) -> dict[str, object]:
        ledger, state, settings = self._ledger, self._ledger.state, self._ledger.settings
        active = sorted(ledger.active, key=lambda ticket: (ticket.severity, -ticket.number))
        settled = [ticket for ticket in ledger.tickets.values() if ticket.state != "active"]
        incidents = [entry.lesson.text for entry in self._entries if entry.lesson.type == "incident"]
        return {
            "name": self._exploration.name,
            "iteration": state.iteration,
            "sequential": state.iterations[-1].mode == "sequential",
            "pr": state.pr,
            "branch": state.branch,
            "head": state.head[:10],
            "diff": f"{state.fork_point[:10]}..{state.head[:10]}" if state.fork_point else "",
            "commits": self._newest_commits(),
            "summary": str(self._exploration.path(SUMMARY)),
            "problems": str(self._exploration.path("problems")),
            "command_limit": clock.span(settings.command_minutes * 60),
            "families": settings.families,
            "peers": settings.peers,
            "tickets": [_listed(ticket) for ticket in active[:MOST_TICKETS]],
            "more_tickets": max(len(active) - MOST_TICKETS, 0),
            "settled": [inline(f"{t.id} ({t.state}) {shorten(t.title, 200)}") for t in settled[-_MOST_PAST:]],
            "proposals": [(cite(each.ticket), each.commit[:10]) for each in ledger.proposals()],
            "unchecked": [cite(number) for number in ledger.unchecked()],
            **self._conversation(),
            "sweeps": [vars(sweep) for sweep in state.sweeps],
            "feedback": [vars(theme) for theme in self.themes],
            "incidents": list(dict.fromkeys(incidents))[-_MOST_PAST:],
            "context": self._context(),
            "mistakes": self._mistakes(),
        }

    def _newest_commits(self) -> list[str]:
        state = self._ledger.state
        revisions = [state.head, *([f"^{state.fork_point}"] if state.fork_point else [])]
        options = ("--no-commit-header", "--encoding=UTF-8", "--format=%h %s", f"--max-count={_MOST_COMMITS}")
        lines = self._exploration.repo.git.text("rev-list", *options, *revisions, "--").splitlines()
        return [shorten(line, 160) for line in lines]

    def _mistakes(self) -> list[str]:
        from gitkb.guard.checking import guard

        state = self._ledger.state
        revisions = f"{state.fork_point}..{state.head}" if state.fork_point else state.head
        try:
            findings = guard(self._exploration.project, revisions)
        except GitkbError as error:
            self._exploration.reporter.warn(f"the briefs name no recorded mistakes: {error.message}")
            return []
        return [f"{finding.path}:{finding.line}: {finding.message}" for finding in findings[:_MOST_PAST]]

    def _context(self) -> str:
        from gitkb.recall.context import context, render_context

        state, project = self._ledger.state, self._exploration.project
        base = state.fork_point or project.repo.resolve(f"{state.head}~")
        if not base:
            return ""
        try:
            return render_context(context(project, diff=f"{base}..{state.head}"))
        except GitkbError as error:
            self._exploration.reporter.warn(f"the briefs hold no context: {error.message}")
            return ""
