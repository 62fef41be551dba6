"""Compares the remote with the PR head that was last seen, and brings the tickets up to date."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial

from gitkb.errors import GitkbError
from gitkb.explore.books.bookkeeping import open_ledger, read_ledger
from gitkb.explore.books.incidents import record_incidents
from gitkb.explore.books.latency import note_reactions
from gitkb.explore.pr.citations import cited_tickets
from gitkb.explore.pr.fix_commits import changing_commits
from gitkb.explore.pr.posting import watch_reactions
from gitkb.explore.pr.remap import identity_of, subject_of, successors
from gitkb.explore.pr.remote import fetch_pr
from gitkb.explore.pr.touches import follow_tickets, note_touches, relocate_tickets
from gitkb.explore.tickets.editor import Editor
from gitkb.explore.tickets.ledger import Ledger
from gitkb.explore.tickets.ticket_format import COMMIT_HASH, cite
from gitkb.explore.workspace.exploration import Exploration
from gitkb.explore.workspace.sandboxes import status_of
from gitkb.explore.workspace.state import Citation, State
from gitkb.git.command import line_joined
from gitkb.git.history import Commit, read_commits
from gitkb.git.repository import Repository
from gitkb.lessons.syntax.reverts import read_revert
from gitkb.store.transaction import refuse_unfinished_operation
from gitkb.text.plain import decode, one_line, shorten

MAX_COMMITS = 1000
_SHORTEST_HASH = 7


@dataclass(frozen=True)
class NewCommit:
    commit: str
    subject: str
    stat: str
    cites: list[int]


@dataclass(frozen=True)
class Synced:
    remote: str
    head: str
    commits: list[NewCommit]
    remapped: dict[str, str]
    lost: list[str]  # Cited commits whose change is nowhere in the PR now.
    proposals: list[Citation]
    reset: bool
    touched: list[int]  # The active tickets whose lines this push changed.
    relocated: list[int]
    unchecked: list[int]  # Touched by this push or an earlier one, and held until they are checked.
    repeatable: list[int]  # Those of them that have a trial for `recheck`.


def sync(exploration: Exploration, *, reset: bool = False) -> Synced:
    repo = exploration.repo
    with exploration.lock("sync"):
        state = exploration.read_state()
        fetched = fetch_pr(exploration, state)
        if reset:
            _refuse_to_lose_work(repo, [*state.seen_heads, fetched.head])
        remote = _movement(repo, state.head, fetched.head)
        arrived = _commits(exploration, fetched.head, state.head, fetched.fork_point) if remote != "same" else []
        remapped, lost = _remap(exploration, state, fetched.head)
        times, stats = _times_and_stats(repo, arrived)
        followed = follow_tickets(relocate_tickets(exploration), fetched.head)
        rebased = _rebased(exploration, state, fetched.head, arrived)
        # A commit that was only rebased or amended holds the fault as well as any fix.
        new_work = [commit.hash for commit in arrived if commit.hash not in rebased.values()]
        changed_by = changing_commits(exploration, followed, new_work, fetched.head)
        with open_ledger(exploration) as ledger:
            for touch in ledger.state.touches:
                touch.commit = rebased.get(touch.commit or "", touch.commit)
            touched = note_touches(ledger, followed, changed_by, fetched.head)
            _rewrite_citations(ledger, remapped, lost)
            _note_citations(ledger, arrived, times, fetched.head if remote == "rewritten" else None)
            ledger.state.head, ledger.state.fork_point = fetched
            ledger.state.seen_heads = list(dict.fromkeys([*state.seen_heads, fetched.head]))
        ledger = relocate_tickets(exploration)
    if ledger.state.closed:
        record_incidents(ledger)
    if reset:
        _move_checkout(repo, state, fetched.head)
    watch_reactions(exploration)
    commits = [NewCommit(c.hash, subject_of(c), stats[c.hash], list(_cited(ledger, c))) for c in reversed(arrived)]
    return Synced(
        remote=remote,
        head=fetched.head,
        commits=commits,
        remapped=remapped,
        lost=lost,
        proposals=ledger.proposals(),
        reset=reset,
        touched=touched,
        relocated=sorted(number for number, each in followed.items() if each.moves),
        unchecked=ledger.unchecked(),
        repeatable=[number for number in ledger.unchecked() if _is_repeatable(ledger, number)],
    )


def _is_repeatable(ledger: Ledger, number: int) -> bool:
    proof = ledger.proof_of(ledger.tickets[number])
    return bool(proof and proof.command and not ledger.state.closed)


def _rebased(exploration: Exploration, state: State, head: str, arrived: Sequence[Commit]) -> dict[str, str]:
    """Gives the new hash of each commit that was only rebased or amended."""
    by_identity = {identity_of(commit): commit.hash for commit in arrived}
    earlier = _commits(exploration, state.head, head) if arrived else []
    return {old.hash: by_identity[identity_of(old)] for old in earlier if identity_of(old) in by_identity}


def _cited(ledger: Ledger, commit: Commit) -> dict[int, bool]:
    """Gives each of our tickets that the commit names, with whether it claims to fix it."""
    cited: dict[int, bool] = {}
    for named, fixes in cited_tickets(commit.message).items():
        number = ledger.survivor(named)
        if number in ledger.tickets:
            cited[number] = fixes or cited.get(number, False)
    return cited


def _movement(repo: Repository, old: str, new: str) -> str:
    if old == new:
        return "same"
    return "advanced" if repo.is_ancestor(old, new) else "rewritten"


def _commits(exploration: Exploration, tip: str, *excluded: str | None) -> list[Commit]:
    revisions = [tip, *(f"^{commit}" for commit in excluded if commit)]
    options = ["--topo-order", f"--max-count={MAX_COMMITS + 1}"]
    commits = list(read_commits(exploration.repo, revisions, options=options))
    if len(commits) > MAX_COMMITS:
        exploration.reporter.warn(f"the PR moved by more than {MAX_COMMITS:,} commits; only the newest were read")
    return commits[:MAX_COMMITS]


def _times_and_stats(repo: Repository, commits: Sequence[Commit]) -> tuple[dict[str, datetime], dict[str, str]]:
    arguments = ("diff-tree", "--stdin", "--always", "--root", "--shortstat", "--format=%x00%H %ct")
    records = repo.git.text(*arguments, stdin=line_joined(commit.hash for commit in commits)) if commits else ""
    times, stats = {}, {}
    for record in records.split("\0")[1:]:
        commit, seconds, *stat = record.split()
        times[commit] = datetime.fromtimestamp(int(seconds), UTC)
        stats[commit] = " ".join(stat)
    return times, stats


def _remap(exploration: Exploration, state: State, head: str) -> tuple[dict[str, str], list[str]]:
    """Every head that was seen counts: a worker may cite an old commit long after the rewrite was noticed."""
    tips = exploration.repo.git.text("merge-base", "--independent", head, *state.seen_heads).split()
    olds = [old for old in reversed(state.seen_heads) if old != head and (old in tips or old == state.head)]
    vanished = {old: _commits(exploration, old, head) for old in olds}
    hashes = {commit.hash for commits in vanished.values() for commit in commits}
    citing = _citing_tickets(read_ledger(exploration), hashes) if hashes else {}
    cited = {commit for found in citing.values() for commit in found.values()}
    remapped: dict[str, str] = {}
    for old, commits in vanished.items():
        wanted = [commit.hash for commit in commits if commit.hash in cited and commit.hash not in remapped]
        if wanted:
            # The base's new commits count too: a change that went upstream drops out of the PR in a rebase.
            remapped |= successors(exploration.repo, wanted, commits, _commits(exploration, head, old))
    just_vanished = {commit.hash for commit in vanished.get(state.head, [])}
    return dict(sorted(remapped.items())), sorted((cited & just_vanished) - remapped.keys())


def _citing_tickets(ledger: Ledger, commits: Collection[str]) -> dict[int, dict[str, str]]:
    """Gives, for each ticket that cites one of the commits, the full hash of each abbreviation that it uses."""
    if not commits:
        return {}
    by_prefix: dict[str, list[str]] = {}
    for commit in commits:
        by_prefix.setdefault(commit[:_SHORTEST_HASH], []).append(commit)
    citing: dict[int, dict[str, str]] = {}
    for ticket in ledger.tickets.values():
        for word in re.findall(COMMIT_HASH, decode(ledger.read(ticket)).lower()):
            for commit in by_prefix.get(word[:_SHORTEST_HASH], []):
                if commit.startswith(word):
                    citing.setdefault(ticket.number, {})[word] = commit
    return citing


def _rewrite_citations(ledger: Ledger, remapped: dict[str, str], lost: list[str]) -> None:
    for number, cited in _citing_tickets(ledger, [*remapped, *lost]).items():
        words = {word: remapped[old][: len(word)] for word, old in cited.items() if old in remapped}
        if words:
            ledger.edit(ledger.tickets[number], partial(Editor.replace_hashes, replacements=words))
        for word in cited.keys() - words.keys():
            ledger.exploration.reporter.warn(f"{cite(number)} cites {word}, whose change is no longer in the PR")


def _note_citations(
    ledger: Ledger, arrived: Sequence[Commit], times: dict[str, datetime], rewritten_to: str | None
) -> None:
    """A rebased commit keeps its entry, so a proposal that was turned down or reverted does not come back."""
    known = {(each.ticket, each.subject, each.authored): each for each in ledger.state.citations}
    for commit in reversed(arrived):
        subject = shorten(one_line(subject_of(commit)), 200)
        for number, fixes in _cited(ledger, commit).items():
            entry = Citation(number, commit.hash, subject, commit.time, fixes)
            entry = known.setdefault((number, subject, commit.time), entry)
            entry.commit, entry.fixes = commit.hash, fixes
            for post in ledger.state.delivered:
                if any(ledger.survivor(claim.ticket) == number for claim in post.claims):
                    note_reactions(post, [times[commit.hash]])
        targets = read_revert(commit.message).certain_targets
        reverted = tuple(target.commit for target in targets if target.commit)
        for entry in known.values():
            entry.dismissed |= entry.commit.startswith(reverted)
    citations = list(known.values())
    if rewritten_to:
        citations = [each for each in citations if ledger.exploration.repo.is_ancestor(each.commit, rewritten_to)]
    ledger.state.citations = citations


def _refuse_to_lose_work(repo: Repository, seen_heads: list[str]) -> None:
    refuse_unfinished_operation(repo, "reset")
    dirty = status_of(repo.git)
    if dirty:
        hint = "commit or stash it, or run sync without --reset"
        raise GitkbError(f"cannot reset: {dirty[0][3:]} has unsaved work", hint)
    own = repo.head and repo.git.text("rev-list", "--max-count=1", repo.head, "--not", *seen_heads)
    if own:
        hint = "run sync without --reset: the sandboxes follow the PR whatever you have checked out"
        raise GitkbError(f"cannot reset: your checkout holds {own[:10]}, which is in no PR head that was seen", hint)


def _move_checkout(repo: Repository, state: State, head: str) -> None:
    """Only the PR's own branch is moved. From any other, such as main, the checkout detaches instead."""
    branch = repo.branch
    tracked = repo.setting(f"branch.{branch}.merge")
    follows = branch and not state.from_fork and (branch == state.branch or tracked == f"refs/heads/{state.branch}")
    target = ("-B", str(branch)) if follows else ("--detach",)
    repo.git.run("checkout", "--quiet", "--no-overwrite-ignore", *target, head, "--")
