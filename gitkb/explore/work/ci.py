"""Counts the warnings in CI logs. A log is saved whole first, and counted from the file."""

import shutil
import zipfile
from dataclasses import dataclass
from pathlib import Path

from gitkb.errors import GitkbError
from gitkb.explore.books.bookkeeping import open_ledger
from gitkb.explore.workspace.exploration import Exploration
from gitkb.explore.workspace.github import GitHub, GitHubError, NotFound
from gitkb.explore.workspace.logs import CHUNK, against_baseline, count_lines_with, new_log
from gitkb.explore.workspace.state import CiRun

MAX_ARCHIVE_BYTES = 8 << 30


@dataclass(frozen=True)
class Counted:
    id: str
    workflow: str
    warnings: int
    change: int  # Against the first counted run of its workflow.
    log: str


def count_warnings(exploration: Exploration, log: Path | None = None) -> list[Counted]:
    """Counts the branch's latest GitHub Actions runs, or else `log`, and gives every run that was ever counted."""
    with exploration.lock("ci"):
        if log:
            _count_file(exploration, log)
        else:
            _count_actions(exploration)
    runs = against_baseline(exploration.read_state().ci_runs)
    return [Counted(run.id, run.workflow, run.warnings, change, run.log) for run, change in runs]


def _count_file(exploration: Exploration, log: Path) -> None:
    state = exploration.read_state()
    with open(log, "rb") as source:
        saved = new_log(exploration, f"iter{state.iteration}-cat2", f"ci {log.stem}")
        with open(exploration.project.root / saved, "wb") as sink:
            shutil.copyfileobj(source, sink, CHUNK)
    _record(exploration, log.name, "log file", saved)


def _count_actions(exploration: Exploration) -> None:
    state, github = exploration.read_state(), GitHub(exploration.repo)
    known, archive = {run.id for run in state.ci_runs}, exploration.path("log/.ci.zip")
    archive.parent.mkdir(exist_ok=True)
    for run in github.finished_runs(state.branch, exploration.settings.ci_runs):
        if str(run.id) in known:
            continue
        name = f"log/iter{state.iteration}-cat2-ci-{run.id}.log"
        try:
            github.download_logs(run.id, archive)
            _unpack(archive, exploration.path(name))
            _record(exploration, str(run.id), run.workflow, exploration.relative(name))
        except NotFound:
            exploration.reporter.warn(f"GitHub no longer has the log of run {run.id}")
        finally:
            archive.unlink(missing_ok=True)


def _unpack(archive: Path, log: Path) -> None:
    try:
        with zipfile.ZipFile(archive) as files, open(log, "wb") as sink:
            members = sorted((member for member in files.infolist() if not member.is_dir()), key=lambda m: m.filename)
            # Each job's log is at the top, and may stand again in a folder, step by step.
            members = [member for member in members if "/" not in member.filename] or members
            if sum(member.file_size for member in members) > MAX_ARCHIVE_BYTES:
                raise GitkbError(f"a run's logs are over the limit of {MAX_ARCHIVE_BYTES >> 30} GiB")
            for member in members:
                with files.open(member) as source:
                    shutil.copyfileobj(source, sink, CHUNK)
                sink.write(b"\n")
    except zipfile.BadZipFile as error:
        raise GitHubError(f"GitHub's log archive cannot be read: {error}", hint="try again later") from error


def _record(exploration: Exploration, run_id: str, workflow: str, log: str) -> None:
    warnings = count_lines_with(exploration.project.root / log, exploration.settings.ci_words)
    with open_ledger(exploration) as ledger:
        ledger.state.ci_runs.append(CiRun(run_id, workflow, warnings, log))
