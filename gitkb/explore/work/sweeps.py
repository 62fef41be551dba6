"""The five quick checks of the first iteration, which find a release blocker before anyone reads code."""

import re
from collections.abc import Callable
from pathlib import Path

from gitkb.errors import GitkbError
from gitkb.explore.books.bookkeeping import open_ledger
from gitkb.explore.tickets.ticket_format import cite
from gitkb.explore.work.ci import count_warnings
from gitkb.explore.work.drift import REGENERATE_SETTING, round_trip
from gitkb.explore.work.evidence import open_state
from gitkb.explore.workspace.exploration import Exploration
from gitkb.explore.workspace.github import GitHub, GitHubError
from gitkb.explore.workspace.state import State, Sweep
from gitkb.text.plain import counted, one_line, shorten

MAX_KEYWORD = 200
_CHANGELOG = (
    r"(?i)(?:^|/)(?:\.changeset|(?:change[-_]?log|release[-_ ]?notes|relnotes)[^/]*"
    r"|(?:changes|history|news|releases|whats[-_]?new)\.(?:md|markdown|rst|txt|adoc|org))$"
    r"|^(?:docs?/)?(?:changes|history|news|whatsnew)$"
)
_MOST_NAMED = 3

Verdict = tuple[str, str]


def sweep(
    exploration: Exploration, keyword: str, *, regenerate: str | None = None, ci_log: Path | None = None
) -> list[Sweep]:
    """All of them look at the PR head. One that needs GitHub and cannot have it is skipped, with the reason."""
    keyword = one_line(keyword)
    if not 0 < len(keyword) <= MAX_KEYWORD:
        raise GitkbError(f"a keyword takes 1 to {MAX_KEYWORD} characters", hint="name the PR's main feature")
    state = open_state(exploration)
    checks: dict[str, Callable[[], Verdict]] = {
        "docs": lambda: _docs(exploration, state, keyword),
        "breaking": lambda: _breaking(exploration, state),
        "drift": lambda: _drift(exploration, regenerate),
        "ci": lambda: _ci(exploration, state, ci_log),
        "changelog": lambda: _changelog(exploration, state),
    }
    sweeps = []
    for name, check in checks.items():
        try:
            sweeps.append(Sweep(name, *check()))
        except GitHubError as error:
            sweeps.append(Sweep(name, "skipped", error.message))
    with open_ledger(exploration) as ledger:
        ledger.state.sweeps = sweeps
    return sweeps


def _docs(exploration: Exploration, state: State, keyword: str) -> Verdict:
    places = [f":(glob,icase){pattern}" for pattern in exploration.settings.docs]
    done = exploration.repo.git.attempt("grep", "-lzIiF", "--no-color", "-e", keyword, state.head, "--", *places)
    if done.returncode > 1:
        raise GitkbError(f"cannot search the docs: {done.stderr.decode(errors='replace').strip()}")
    files = [name.partition(":")[2] for name in done.stdout.decode(errors="replace").split("\0")[:-1]]
    if files:
        return "ok", f"'{keyword}' is in {_named(files)}"
    return "attention", f"'{keyword}' is in no doc, README or changelog: a possible release blocker (C-1)"


def _breaking(exploration: Exploration, state: State) -> Verdict:
    if state.pr is None:
        return "skipped", "there is no PR number, so no description to read"
    lines = GitHub(exploration.repo).description(state.pr).splitlines()
    line = next((line for line in lines if "BREAKING" in line), None)
    if line:
        return "attention", f"the PR's description declares a breaking change: {shorten(one_line(line), 200)}"
    return "ok", "the PR's description does not say BREAKING"


def _drift(exploration: Exploration, command: str | None) -> Verdict:
    if not (command or exploration.repo.setting(REGENERATE_SETTING)):
        return "skipped", f"there is no command to regenerate with: give --regenerate, or set {REGENERATE_SETTING}"
    trip = round_trip(exploration, command)
    if trip.exit_code:
        return "attention", f"regenerating failed with exit code {trip.exit_code}; see {trip.log}"
    if trip.ticket:
        return "attention", f"regenerating changes {_named(trip.changed)}; see {cite(trip.ticket)}"
    return "ok", "regenerating changes nothing"


def _ci(exploration: Exploration, state: State, log: Path | None) -> Verdict:
    if state.pr is None and log is None:
        return "skipped", "there is no PR number: give a log with --ci-log, or run 'gitkb explore ci'"
    latest = {run.workflow: run for run in count_warnings(exploration, log)}.values()
    if not latest:
        return "skipped", "the branch has no finished CI run"
    counts = (f"{run.workflow}: {counted(run.warnings, 'warning')}, {run.change:+} on the baseline" for run in latest)
    return "attention" if any(run.change > 0 for run in latest) else "ok", "; ".join(counts)


def _changelog(exploration: Exploration, state: State) -> Verdict:
    paths = exploration.repo.git.fields("ls-tree", "-rtz", "--name-only", state.head)
    found = list(filter(re.compile(_CHANGELOG).search, paths))
    if found:
        return "ok", f"there is {_named(found)}"
    return "attention", "there is no CHANGELOG, CHANGES, HISTORY, NEWS or RELEASE-NOTES file: a candidate for C-7"


def _named(paths: list[str]) -> str:
    more = len(paths) - _MOST_NAMED
    return one_line(", ".join(paths[:_MOST_NAMED])) + (f" and {more:,} more" if more > 0 else "")
