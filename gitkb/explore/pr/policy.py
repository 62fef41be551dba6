"""The comment policy: whether to comment on the PR now, and about which tickets."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from gitkb.errors import GitkbError
from gitkb.explore.books.latency import current_latency
from gitkb.explore.pr.comment_text import MAX_CORRECTION, correction_comment, findings_comment
from gitkb.explore.tickets.duplicates import repeated_in
from gitkb.explore.tickets.ledger import Ledger
from gitkb.explore.tickets.ticket_format import Ticket, cite
from gitkb.explore.workspace.github import Comment
from gitkb.explore.workspace.state import Claim
from gitkb.text import markdown
from gitkb.text.plain import counted, one_line
from gitkb.text.wordings import wording_key

MARKER = re.compile(r"(?m)^<!-- gitkb-explore ([0-9a-f]{16}) -->")
_MOST_CORRECTED = 10


@dataclass(frozen=True)
class Held:
    ticket: int
    reason: str


@dataclass(frozen=True)
class Decision:
    decision: str
    reason: str
    body: str = ""
    tickets: list[int] = field(default_factory=list)
    kind: str | None = None
    held: list[Held] = field(default_factory=list)
    url: str | None = None  # Once it is posted.


def decide(ledger: Ledger, existing: Sequence[Comment], *, anyway: bool = False) -> Decision:
    """`anyway` lifts the rules that are a matter of judgement: never the limit, nor the need for a PoC."""
    stop = _hard_stop(ledger, existing)
    if stop:
        return stop
    ready, held = _candidates(ledger, existing, anyway)
    wait = None if anyway else _reason_to_wait(ledger, ready)
    if ready and not wait:
        body, fitting = findings_comment(ledger, ready)
        held += [Held(ticket.number, "the comment is full") for ticket in ready[len(fitting) :]]
        reason = f"{counted(len(fitting), 'new P0 or P1 ticket')}; {_place(ledger, existing)}"
        return Decision("post", reason, body, [ticket.number for ticket in fitting], "findings", held)
    held += [Held(ticket.number, str(wait)) for ticket in ready]
    owed = _owed_corrections(ledger)
    if owed:
        reason = f"an earlier comment is no longer true; {_place(ledger, existing)}"
        return Decision("post", reason, correction_comment(ledger, owed, ""), _numbers(owed), "correction", held)
    if wait or not held:
        return Decision("hold", wait or "there is no new P0 or P1; a P2 or P3 stays a ticket", held=held)
    return Decision("hold", f"{cite(held[0].ticket)} is held: {held[0].reason}", held=held)


def decide_correction(ledger: Ledger, existing: Sequence[Comment], number: int, note: str) -> Decision:
    """A correction is a comment of its own, even in an iteration that has had one."""
    ticket = ledger.ticket(number)
    if not 0 < len(note.strip()) <= MAX_CORRECTION:
        raise GitkbError(f"a correction takes 1 to {MAX_CORRECTION:,} characters", hint="give it with --text")
    if number not in _last_claims(ledger):
        raise GitkbError(f"no comment has named {ticket.id}, so there is nothing to correct", hint="edit the ticket")
    if any(post.note == one_line(note) and post.claims[0].ticket == number for post in ledger.state.delivered):
        return Decision("hold", "this correction is posted already")
    stop = _hard_stop(ledger, existing)
    if stop:
        return stop
    reason = f"it corrects what was said of {ticket.id}; {_place(ledger, existing)}"
    return Decision("post", reason, correction_comment(ledger, [ticket], note), [number], "correction")


def claim_about(ledger: Ledger, ticket: Ticket) -> Claim:
    fix = ticket.fix_digest if ledger.is_proven(ticket) else ""
    return Claim(ticket.number, ticket.severity, fix, withdrawn=not ticket.concerns_pr)


def _candidates(ledger: Ledger, existing: Sequence[Comment], anyway: bool) -> tuple[list[Ticket], list[Held]]:
    # A finding that a correction took back is news again once it is serious again.
    posted = {number for number, said in _last_claims(ledger).items() if said.is_serious and not said.withdrawn}
    fixed = {each.ticket: each.commit for each in ledger.proposals()}
    new = sorted((t for t in ledger.active if t.is_serious and t.number not in posted), key=lambda t: t.severity)
    reasons = {} if anyway else _repeats(ledger, new, existing, posted)
    unchecked = ledger.unchecked()
    for ticket in new:
        if ticket.number in fixed:
            reasons[ticket.number] = (
                f"commit {fixed[ticket.number][:10]} says it is fixed; move it to resolved or active"
            )
        elif ticket.number in unchecked:
            reasons[ticket.number] = "a push may have fixed it; check it again, then move it to resolved or active"
        elif ticket.number in ledger.state.located_at:
            reasons[ticket.number] = "it was found on an older head; run 'gitkb explore sync'"
        elif ticket.fix_digest and not ledger.is_proven(ticket):
            reasons[ticket.number] = f"its fix proposal has no passing PoC; run 'gitkb explore poc {ticket.number}'"
    return [t for t in new if t.number not in reasons], [Held(*pair) for pair in sorted(reasons.items())]


def _repeats(
    ledger: Ledger, new: Sequence[Ticket], existing: Sequence[Comment], posted: Collection[int]
) -> dict[int, str]:
    """Our own comments are known ticket by ticket, so only the same statement repeats one. Others' may be reworded."""
    tokens = {post.token for post in ledger.state.posts}
    others = [comment for comment in existing if tokens.isdisjoint(MARKER.findall(comment.body))]
    found = repeated_in(new, [markdown.unescaped(comment.body) for comment in others]) if new and others else {}
    reasons = {number: f"it repeats {others[position].url or 'a comment'}" for number, position in found.items()}
    said = {wording_key(ledger.tickets[number].title): number for number in posted if number in ledger.tickets}
    for ticket in new:
        earlier = said.get(wording_key(ticket.title))
        if earlier:
            reasons[ticket.number] = f"it repeats {cite(earlier)}, which is posted"
    return reasons


def _reason_to_wait(ledger: Ledger, ready: Sequence[Ticket]) -> str | None:
    state = ledger.state
    if ready and any(post.iteration == state.iteration and post.kind == "findings" for post in state.delivered):
        return "this iteration has had its comment"
    if [ticket.severity for ticket in ready] == ["P1"] and current_latency(state).band == "quiet":
        return "the maintainer is quiet, so a lone P1 waits for a bundle"
    return None


def _owed_corrections(ledger: Ledger) -> list[Ticket]:
    """Lists the posted tickets that were since rated below P1, found not to be the PR's, or given another fix."""
    owed = []
    for number, said in _last_claims(ledger).items():
        ticket = ledger.tickets.get(number)
        if ticket and ticket.state != "resolved":
            withdrawn = not ticket.concerns_pr and not said.withdrawn
            demoted = said.is_serious and not ticket.is_serious
            if demoted or withdrawn or said.fix not in ("", ticket.fix_digest):
                owed.append(ticket)
    return owed[:_MOST_CORRECTED]


def _last_claims(ledger: Ledger) -> dict[int, Claim]:
    """What was said of a merged ticket counts for the one that took it in, apart from its fix."""
    claims = {claim.ticket: claim for post in ledger.state.delivered for claim in post.claims}
    for number, into in ledger.state.merged.items():
        if number in claims:
            claims.setdefault(into, replace(claims.pop(number), ticket=into, fix=""))
    return claims


def _comments_so_far(ledger: Ledger, existing: Sequence[Comment]) -> int:
    """Counts our own, with those that an earlier exploration left on the same PR."""
    tokens = {token for comment in existing for token in MARKER.findall(comment.body)[:1]}
    return len(tokens | {post.token for post in ledger.state.delivered})


def _hard_stop(ledger: Ledger, existing: Sequence[Comment]) -> Decision | None:
    total, limit = _comments_so_far(ledger, existing), ledger.settings.comment_limit
    return Decision("stop", f"{total} comments are posted, and {limit} is the limit") if total >= limit else None


def _place(ledger: Ledger, existing: Sequence[Comment]) -> str:
    number, settings = _comments_so_far(ledger, existing) + 1, ledger.settings
    zone = f", in the warning zone past {settings.comment_warning}" if number > settings.comment_warning else ""
    return f"comment {number} of at most {settings.comment_limit}{zone}"


def _numbers(tickets: Sequence[Ticket]) -> list[int]:
    return [ticket.number for ticket in tickets]
