"""Runs the loop unattended: workers side by side, then sync and the comment policy, until the end check says stop."""

import os
import re
import shlex
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime

from gitkb.errors import GitkbError
from gitkb.explore.books.bookkeeping import open_ledger, read_ledger
from gitkb.explore.books.endcheck import seconds_left
from gitkb.explore.briefs import Briefs
from gitkb.explore.loop import DRIVE_LOCK, advance, assign, busy_driving
from gitkb.explore.pr.posting import comment, pr_to_post_on
from gitkb.explore.pr.sync import sync
from gitkb.explore.tickets.ticket_format import cite
from gitkb.explore.work.sweeps import sweep
from gitkb.explore.workspace import clock
from gitkb.explore.workspace.exploration import Exploration
from gitkb.explore.workspace.jobs import NOT_EXECUTABLE, NOT_FOUND, Job, end_jobs, in_shell
from gitkb.explore.workspace.logs import head_and_tail, new_log
from gitkb.explore.workspace.sandboxes import sandbox_environment, sandbox_name
from gitkb.explore.workspace.state import Iteration, State, Worker
from gitkb.store.files import write_atomically
from gitkb.store.project import Project

AGENT_SETTING = "gitkb.explore.agent"
_POLL_SECONDS = 0.2


@dataclass(frozen=True)
class WorkerRun:
    iteration: int
    category: int
    outcome: str
    exit_code: int | None
    log: str


@dataclass(frozen=True)
class Driven:
    action: str
    reason: str
    iteration: int
    closed: bool
    workers: list[WorkerRun]
    comments: list[str]


@dataclass(frozen=True)
class _Running:
    worker: Worker
    job: Job
    log: str

    @property
    def is_overdue(self) -> bool:
        return self.job.seconds >= self.worker.seconds


class Driver:
    def __init__(
        self,
        exploration: Exploration,
        agent: str | None,
        tell: Callable[[str], None],
        *,
        post: bool = False,
        seconds: float | None = None,
        keyword: str | None = None,
    ) -> None:
        """`tell` gets a line whenever something happens. `seconds` caps each worker's time box."""
        agent = agent or exploration.repo.setting(AGENT_SETTING) or ""
        if not agent.strip():
            raise GitkbError("there is no agent to run", f"give --agent CMD, or run 'git config {AGENT_SETTING} CMD'")
        self._exploration = exploration
        self._agent = _with_absolute_script(agent.strip())
        self._tell = tell
        self._post = post
        self._seconds = seconds or float("inf")
        self._keyword = keyword
        self._runs: list[WorkerRun] = []
        self._comments: list[str] = []
        self._reminded_of: datetime | None = None

    def run(self) -> Driven:
        """An iteration that an earlier run left open is taken up again, with the workers that had not ended."""
        with self._exploration.lock(DRIVE_LOCK, refusal=busy_driving(self._exploration)):
            state = self._exploration.read_state()
            if state.closed:
                return Driven("stop", "the exploration is closed", state.iteration, True, [], [])
            if self._post:
                pr_to_post_on(state)
            self._attempt(self._sync)
            if self._keyword and not state.sweeps:
                self._attempt(self._sweep)
            iteration = state.open_iteration
            if iteration:
                self._tell(f"iteration {iteration.number}: resuming")
                self._iterate(iteration)
            while True:
                ledger, reason = advance(self._reopened())
                iteration = ledger.state.open_iteration
                if iteration is None:
                    return Driven("stop", reason, ledger.state.iteration, False, self._runs, self._comments)
                self._tell(f"iteration {iteration.number}, {iteration.mode}: {reason}")
                self._iterate(iteration)

    def _reopened(self) -> Exploration:
        """The config, the templates and the knowledge base are read anew for each iteration."""
        old = self._exploration
        self._exploration = Exploration(Project.open(old.project.root, reporter=old.reporter), old.name)
        return self._exploration

    def _iterate(self, iteration: Iteration) -> None:
        waiting = [worker for worker in iteration.workers if worker.outcome is None]
        batches = [waiting] if iteration.mode == "parallel" else [[worker] for worker in waiting]
        for batch in batches:
            state = self._exploration.read_state()
            if batch and not state.stopped and not _must_end(state):
                self._work(batch)
        self._attempt(self._sync)
        self._attempt(self._comment)

    def _work(self, workers: list[Worker]) -> None:
        exploration, ledger = self._exploration, read_ledger(self._exploration)
        briefs, left = Briefs(ledger), min(self._seconds, seconds_left(ledger.state))
        workers = [replace(worker, seconds=min(worker.seconds, left)) for worker in workers]
        assignments = [assign(ledger, briefs, worker) for worker in workers]
        root, running = exploration.project.root, []
        try:
            for worker, assigned in zip(workers, assignments, strict=True):
                name = sandbox_name(ledger.state.iteration, worker.category)
                env, log = sandbox_environment(exploration, name), new_log(exploration, name, "worker")
                job = Job(in_shell(self._agent), root / assigned.sandbox, env, root / log, root / assigned.brief_path)
                running.append(_Running(worker, job, log))
            self._watch(running, ledger.state.iteration)
        finally:
            end_jobs(each.job for each in running)

    def _watch(self, running: list[_Running], iteration: int) -> None:
        """Takes each worker out of `running` as it ends."""
        started, unstartable = len(running), []
        while running:
            time.sleep(_POLL_SECONDS)
            state = self._exploration.read_state()
            self._remind(state)
            statuses = {each.log: each.job.wait(0) for each in running}
            must_end = _must_end(state)
            ended = [each for each in running if statuses[each.log] is not None or must_end or each.is_overdue]
            end_jobs(each.job for each in ended)
            for each in ended:
                running.remove(each)
                status = statuses[each.log]
                run = WorkerRun(iteration, each.worker.category, _outcome(status, state), status, each.log)
                if status in (NOT_FOUND, NOT_EXECUTABLE):
                    unstartable.append(run)
                else:
                    self._note(run)
        # Otherwise a mistyped command would use up five iterations, and pass for a PR without bugs.
        if len(unstartable) == started and not any(run.exit_code == 0 for run in self._runs):
            said = " ".join(head_and_tail(self._exploration.project.root / unstartable[0].log)[-1:])
            raise GitkbError(f"the agent cannot be run: {said}", hint="mend --agent; it runs inside each sandbox")
        for run in unstartable:
            self._note(run)

    def _note(self, run: WorkerRun) -> None:
        with open_ledger(self._exploration) as ledger:
            for worker in ledger.state.iterations[run.iteration - 1].workers:
                if worker.category == run.category:
                    worker.outcome = run.outcome
        self._runs.append(run)
        own = (t for t in ledger.tickets.values() if t.category == run.category)
        filed = [f"{t.id} {t.severity}" for t in own if ledger.state.filed_in[t.number] == run.iteration]
        how = f"crashed with exit code {run.exit_code}" if run.outcome == "crashed" else run.outcome
        log = "" if run.outcome == "finished" else f"; see {run.log}"
        self._tell(f"  cat{run.category} {how}, and filed {', '.join(filed) or 'nothing'}{log}")

    def _remind(self, state: State) -> None:
        if 0 < seconds_left(state) <= clock.REMINDER.total_seconds() and self._reminded_of != state.deadline:
            self._reminded_of = state.deadline
            self._tell(f"  {clock.span(seconds_left(state))} to the deadline")

    def _attempt(self, step: Callable[[], None]) -> None:
        """A remote that is down, or a rate limit, must not end the night's work."""
        try:
            step()
        except GitkbError as error:
            self._exploration.reporter.warn(f"{error.message}; going on")

    def _sync(self) -> None:
        synced = sync(self._exploration)
        if synced.remote != "same":
            self._tell(f"  the PR is now at {synced.head[:10]} ({synced.remote})")
            for proposal in synced.proposals:
                self._tell(f"  {proposal.commit[:10]} says that it fixes {cite(proposal.ticket)}")
            for number in synced.touched:
                self._tell(f"  it changed the lines of {cite(number)}, which is held until it is checked again")

    def _sweep(self) -> None:
        for each in sweep(self._exploration, str(self._keyword)):
            self._tell(f"sweep {each.check}, {each.result}: {each.detail}")

    def _comment(self) -> None:
        decision = comment(self._exploration, post=self._post)
        if decision.decision != "post":
            self._tell(f"  no comment: {decision.reason}")
        elif decision.url is None:
            name = f"log/iter{self._exploration.read_state().iteration}-comment.md"
            write_atomically(self._exploration.path(name), decision.body.encode())
            self._tell(f"  drafted a comment, not posted: {self._exploration.relative(name)}")
        while decision.url is not None:
            self._comments.append(decision.url)
            self._tell(f"  posted {decision.url}")
            decision = comment(self._exploration, post=True)  # A correction may be owed too.


def _must_end(state: State) -> bool:
    return state.stop_workers or seconds_left(state) <= 0


def _outcome(status: int | None, state: State) -> str:
    if status is None:
        return "stopped" if state.stop_workers else "timed out"
    return "crashed" if status else "finished"


def _with_absolute_script(command: str) -> str:
    """`./agent.sh` is the user's own script, not a file of that name in the PR."""
    first = re.match(r"[\w.][\w.-]*/[\w./-]+(?=\s|$)", command)
    if first and os.path.isfile(first[0]):
        return shlex.quote(os.path.abspath(first[0])) + command[first.end() :]
    return command
