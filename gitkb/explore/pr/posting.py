"""Drafts a comment, and on request posts it exactly once.

A post is recorded before it is sent, and carries a token in a hidden marker. Every later call first reads the PR and
looks for that token, so a comment that arrived although the call failed is found instead of sent again.
"""

import os
import time
from collections.abc import Sequence
from dataclasses import replace

from gitkb.errors import GitkbError
from gitkb.explore.books.bookkeeping import open_ledger
from gitkb.explore.books.latency import note_reactions
from gitkb.explore.pr.policy import MARKER, Decision, claim_about, decide, decide_correction
from gitkb.explore.tickets.families import same_line_groups
from gitkb.explore.tickets.ledger import Ledger
from gitkb.explore.tickets.ticket_format import cite
from gitkb.explore.workspace import clock
from gitkb.explore.workspace.exploration import Exploration
from gitkb.explore.workspace.github import Comment, GitHub, GitHubError
from gitkb.explore.workspace.state import Post, State
from gitkb.text.plain import one_line

# GitHub gives up on a request after 10 seconds. Until then, a post whose call failed or was killed may still arrive.
_IN_FLIGHT_SECONDS = 15


def comment(
    exploration: Exploration, *, post: bool = False, anyway: bool = False, correct: int | None = None, text: str = ""
) -> Decision:
    with exploration.lock("comment"):
        state = exploration.read_state()
        pr = pr_to_post_on(state) if post else 0
        if post:
            _wait_for_post_in_flight(exploration, state)
        existing = _read_comments(exploration, state, required=post)
        with open_ledger(exploration) as ledger:
            _reconcile(ledger.state, existing)
        if correct is None:
            decision = decide(ledger, existing, anyway=anyway)
        else:
            decision = decide_correction(ledger, existing, correct, text)
        for group in same_line_groups(ticket for ticket in ledger.active if ticket.is_serious):
            if not set(group).isdisjoint(decision.tickets):
                advice = "if they are one fault, 'gitkb explore ticket merge' joins them"
                exploration.reporter.warn(f"{', '.join(map(cite, group))} are on the same line; {advice}")
        if post and decision.decision == "post":
            return replace(decision, url=_send(ledger, pr, decision, one_line(text)))
        return decision


def pr_to_post_on(state: State) -> int:
    if state.pr is None:
        hint = "post the draft of 'gitkb explore comment' by hand, or give --pr N to 'gitkb explore start'"
        raise GitkbError("this exploration has no PR number to post to", hint)
    return state.pr


def watch_reactions(exploration: Exploration) -> None:
    """Records the latency of the comments that still wait for a reaction."""
    state = exploration.read_state()
    if any(post.latency is None for post in state.posts):
        existing = _read_comments(exploration, state, required=False)
        with open_ledger(exploration) as ledger:
            _reconcile(ledger.state, existing)


def _wait_for_post_in_flight(exploration: Exploration, state: State) -> None:
    ages = [(clock.now() - post.posted).total_seconds() for post in state.posts if post.url is None]
    wait = _IN_FLIGHT_SECONDS - min(ages, default=_IN_FLIGHT_SECONDS)
    if 0 < wait <= _IN_FLIGHT_SECONDS:
        exploration.reporter.warn(f"the last post may still arrive, so this one waits {clock.span(wait)}")
        time.sleep(wait)


def _read_comments(exploration: Exploration, state: State, *, required: bool) -> list[Comment]:
    try:
        return GitHub(exploration.repo).comments(state.pr) if state.pr else []
    except GitHubError as error:
        if required:
            raise
        exploration.reporter.warn(f"the PR's comments were not read: {error.message}")
        return []


def _reconcile(state: State, existing: Sequence[Comment]) -> None:
    by_token = {token: each for each in reversed(existing) for token in MARKER.findall(each.body)}
    for post in state.posts:
        own = by_token.get(post.token)
        if own:
            _confirm(post, own)
            others = (each for each in existing if each.author != own.author and not each.is_bot)
            note_reactions(post, (each.created for each in others if each.created))


def _confirm(post: Post, arrived: Comment) -> None:
    post.url, post.posted = arrived.url, arrived.created or post.posted


def _send(drafted_from: Ledger, pr: int, decision: Decision, note: str) -> str:
    exploration, token = drafted_from.exploration, os.urandom(8).hex()
    claims = [claim_about(drafted_from, drafted_from.tickets[number]) for number in decision.tickets]
    with open_ledger(exploration) as ledger:
        ledger.state.posts.append(Post(token, str(decision.kind), ledger.state.iteration, claims, clock.now(), note))
    try:
        arrived = GitHub(exploration.repo).post_comment(pr, f"{decision.body}\n<!-- gitkb-explore {token} -->\n")
    except GitHubError as error:
        hint = f"{error.hint or 'try again'}; a retry looks for this comment first, and never posts it twice"
        raise GitHubError(error.message, hint) from error
    with open_ledger(exploration) as ledger:
        _confirm(next(post for post in ledger.state.posts if post.token == token), arrived)
    return arrived.url
