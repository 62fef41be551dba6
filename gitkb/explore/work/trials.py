"""Tries a ticket's fix: one command, run with the sandbox's patch and without it."""

import filecmp
import os
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from gitkb.errors import GitkbError
from gitkb.explore.books.bookkeeping import open_ledger, read_ledger
from gitkb.explore.tickets.ticket_format import Ticket, cite
from gitkb.explore.work.evidence import Run, open_state, run_in, sandbox_for
from gitkb.explore.work.harness import fix_among
from gitkb.explore.workspace.changes import changes_in
from gitkb.explore.workspace.exploration import Exploration
from gitkb.explore.workspace.jobs import NOT_EXECUTABLE, NOT_FOUND
from gitkb.explore.workspace.logs import new_log
from gitkb.explore.workspace.new_files import NewFiles
from gitkb.explore.workspace.sandboxes import (
    NO_HOOKS,
    category_of,
    ensure_sandbox,
    head_of,
    retire_sandboxes,
    sandbox_name,
    working_folder,
)
from gitkb.explore.workspace.state import Proof, State, Touch
from gitkb.git.command import Git
from gitkb.text.markdown import code
from gitkb.text.plain import shorten

# What each verdict says, after "The PoC".
VERDICTS = {
    "proven": "passed, and fails without the patch",
    "builds": "passed, but does not show that the patch mends anything",
    "failed": "failed",
    "unchanged": "does not count, since nothing is changed in the sandbox",
    "borrowed": "does not count, since the sandbox holds only the fix of another ticket",
    "fixed": "passes on the new head with no patch, so the push seems to have fixed it",
    "stale": "has a patch that does not apply to the new head",
}


@dataclass(frozen=True)
class Trial(Run):
    verdict: str
    patch: str | None = None
    without_patch: Run | None = None
    unchecked: bool = False  # A push changed the ticket's lines, and this trial does not lift the hold.


def prove_fix(
    exploration: Exploration,
    number: int,
    argv: Sequence[str],
    category: int | None = None,
    *,
    seconds: float | None = None,
) -> Trial:
    """Runs where the fix was applied: the named category's sandbox, else the one we are in, else the ticket's."""
    state = open_state(exploration)
    ticket = read_ledger(exploration).ticket(number)
    if category or category_of(exploration.here):
        name = sandbox_for(exploration, state, category)
    else:
        name = _own_sandbox(state, ticket)
    ensure_sandbox(exploration, name, state.head)
    return _Trials(exploration, state, ticket, name, argv, working_folder(exploration, name), seconds).try_patch()


def recheck(exploration: Exploration, number: int, *, seconds: float | None = None) -> Trial:
    """Repeats a ticket's trial in a fresh sandbox of the PR's head."""
    state, ledger = open_state(exploration), read_ledger(exploration)
    ticket = ledger.ticket(number)
    proof = ledger.proof_of(ticket)
    if proof is None or not proof.command:
        raise GitkbError(f"{ticket.id} has no trial to repeat", hint=f"run 'gitkb explore poc {number} -- CMD'")
    name = f"iter{state.iteration}-recheck"
    with exploration.lock("recheck"):
        retire_sandboxes(exploration, state, only=name)
        try:
            ensure_sandbox(exploration, name, state.head)
            return _Trials(exploration, state, ticket, name, proof.command, proof.folder, seconds).repeat(proof)
        finally:
            retire_sandboxes(exploration, state, only=name)


def _own_sandbox(state: State, ticket: Ticket) -> str:
    return sandbox_name(state.iteration, ticket.category) if ticket.category else f"iter{state.iteration}-poc"


@dataclass(frozen=True)
class _Trials:
    """Runs one command, in one sandbox, for one ticket."""

    exploration: Exploration
    state: State
    ticket: Ticket
    name: str
    argv: Sequence[str]
    folder: str  # Where in the sandbox the command runs.
    seconds: float | None

    def try_patch(self) -> Trial:
        head = head_of(self.exploration, self.name)
        context = "\n".join([*self.argv, self.ticket.fix, *self.ticket.locations])
        with changes_in(self._sandbox, head, context) as changes:
            self._report_left_out(changes.left_out)
            if not changes.paths:
                return self._noted(Trial(**vars(self._run()), verdict="unchanged"))
            patch = new_log(self.exploration, self.name, self._label, ".patch")
            changes.write_patch(self.exploration.project.root / patch)
            run = self._run()
            if run.exit_code:
                return self._noted(Trial(**vars(run), verdict="failed", patch=patch))
            fix = fix_among(changes, self.ticket, self.argv, self.folder)
            without = None
            if fix:
                with changes.taken_out(fix):
                    without = self._run("-without")
        proof = Proof(self.ticket.number, self.ticket.fix_digest, passed=True, log=run.log, patch=patch, head=head)
        proof.command, proof.folder = list(self.argv), self.folder
        proof.harness = [path for path in changes.paths if path not in fix]
        if without:
            proof.exit_without, proof.log_without = without.exit_code, without.log
            proof.fails_without = _shows_a_fault(without) and self._passes_again()
        trial = Trial(**vars(run), verdict="builds", patch=patch, without_patch=without)
        is_borrowed = self._compare_with_other_fixes(patch)
        if proof.fails_without:
            return self._noted(replace(trial, verdict="proven"), proof)
        if is_borrowed:
            return self._noted(replace(trial, verdict="borrowed"))
        return self._noted(trial, proof)

    def repeat(self, proof: Proof) -> Trial:
        has_harness = all(self._put_in(proof.patch, f"--include={_glob_of(path)}") for path in proof.harness)
        bare = self._run("-without")
        if has_harness and bare.exit_code == 0 and proof.fails_without:
            return self._noted(Trial(**vars(bare), verdict="fixed"))
        Git(self._sandbox).attempt(*NO_HOOKS, "restore", ".")  # The command may have rewritten tracked files.
        but_harness = [f"--exclude={_glob_of(path)}" for path in proof.harness]
        if not has_harness or not self._applies(proof.patch, "--index", "-C1", *but_harness):
            return self._noted(Trial(**vars(bare), verdict="stale"))
        return self.try_patch()

    def _put_in(self, patch: str, part: str) -> bool:
        """The maintainer may have committed our test along with the fix."""
        return self._applies(patch, "--reverse", "--check", part) or self._applies(patch, "--index", part)

    def _applies(self, patch: str, *options: str) -> bool:
        file = self.exploration.project.root / patch
        return Git(self._sandbox).succeeds("apply", "--whitespace=nowarn", *options, str(file))

    def _passes_again(self) -> bool:
        """A flaky command, or one that trips over what its first run left, fails whatever the patch."""
        again = self._run("-again")
        if again.exit_code:
            problem = "the command then failed with the patch too, so its failure without it shows nothing"
            self.exploration.reporter.warn(f"{problem}; see {again.log}")
        return again.exit_code == 0

    def _compare_with_other_fixes(self, patch: str) -> bool:
        """Warns of each other ticket's proven fix that is in the sandbox. Tells whether the patch is just that."""
        root, is_borrowed = self.exploration.project.root, False
        proven = {proof.ticket: proof.patch for proof in self.state.proofs if proof.fails_without}
        for number, other in proven.items():
            was_made_here = os.path.basename(other).startswith(f"{self.name}-")
            if number != self.ticket.number and was_made_here and self._applies(other, "--reverse", "--check"):
                self.exploration.reporter.warn(f"the patch holds the fix of {cite(number)}; try each fix alone")
                is_borrowed |= filecmp.cmp(root / other, root / patch, shallow=False)
        return is_borrowed

    def _report_left_out(self, paths: Sequence[str]) -> None:
        if paths:
            named = shorten(", ".join(paths), 200)
            self.exploration.reporter.warn(f"left out of the patch, unless you 'git add' them: {named}")

    @property
    def _sandbox(self) -> Path:
        return self.exploration.path(f"tmp/{self.name}")

    @property
    def _label(self) -> str:
        return f"poc-{self.ticket.number:04d}"

    def _run(self, suffix: str = "") -> Run:
        (self._sandbox / self.folder).mkdir(parents=True, exist_ok=True)
        label = self._label + suffix
        with NewFiles(self._sandbox).recording_output():
            return run_in(self.exploration, self.state, self.name, self.argv, self.seconds, label, self.folder)

    def _noted(self, trial: Trial, proof: Proof | None = None) -> Trial:
        verdict = f"failed with exit code {trial.exit_code}" if trial.verdict == "failed" else VERDICTS[trial.verdict]
        line = f"- PoC {verdict}: {code(shorten(shlex.join(self.argv), 200))}; log: {code(trial.log)}"
        if trial.patch:
            line += f"; patch: {code(trial.patch)}"
        if trial.without_patch:
            line += f"; without it, exit code {trial.without_patch.exit_code}: {code(trial.without_patch.log)}"
        with open_ledger(self.exploration) as ledger:
            ticket = ledger.ticket(ledger.survivor(self.ticket.number))
            ledger.edit(ticket, lambda editor: editor.set_section("evidence", line, append=True))
            if proof:
                ledger.state.proofs.append(proof)
            # A mere build says nothing of whether a push left the fault in place.
            if proof and proof.fails_without and proof.head == ledger.state.head:
                ledger.mark_checked(ticket.number)
            # The push may have mended the fault far from the ticket's lines.
            if trial.verdict == "fixed" and ticket.state == "active" and ticket.number not in ledger.unchecked():
                ledger.state.touches.append(Touch(ticket.number, self.state.head))
        return replace(trial, unchecked=ticket.number in ledger.unchecked())


def _glob_of(path: str) -> str:
    return re.sub(r"[\\*?\[]", r"\\\g<0>", path)


def _shows_a_fault(run: Run) -> bool:
    return not run.timed_out and run.exit_code not in (0, NOT_FOUND, NOT_EXECUTABLE)
