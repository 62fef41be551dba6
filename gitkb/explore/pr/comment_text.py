"""Writes a PR comment. It goes to other people, so it holds no secret and notifies nobody."""

import re
import shlex
from collections.abc import Sequence
from functools import partial

from gitkb.explore.tickets.ledger import Ledger
from gitkb.explore.tickets.ticket_format import Ticket, cut_markdown
from gitkb.explore.workspace.logs import head_and_tail
from gitkb.explore.workspace.sandboxes import publishable
from gitkb.store.templates import render_template
from gitkb.text import markdown
from gitkb.text.plain import decode, shorten

# GitHub takes 65,536 characters. The rest is room for the marker.
MAX_COMMENT = 65_000
MAX_CORRECTION = 4000
MOST_TICKETS = 50
_PARAGRAPH, _FIX, _PLACES = 1500, 3000, 5
_DETAIL, _COMMAND, _PATCH, _OUTPUT_LINES = 4000, 1000, 6000, 12
_PATCH_NOISE = r"(?m)^index .*\n|(?<=^GIT binary patch\n)(?:(?!diff --git ).*\n)*"
_READ_BYTES = 64 << 10
_CODE_OR_MENTION = r"((?<![`\\])(`++).{1,1000}?(?<!`)\2(?!`))|(?<![\w/])@(?=[A-Za-z0-9])"


def findings_comment(ledger: Ledger, tickets: Sequence[Ticket]) -> tuple[str, list[Ticket]]:
    """Gives the comment, and the tickets that fit into it. The others wait for the next one."""
    fitting = [_described(ledger, ticket) for ticket in tickets[:MOST_TICKETS]]
    body = _rendered(ledger, "comment", fitting)
    while len(body) > MAX_COMMENT and len(fitting) > 1:
        fitting.pop()
        body = _rendered(ledger, "comment", fitting)
    return body, list(tickets[: len(fitting)])


def correction_comment(ledger: Ledger, tickets: Sequence[Ticket], note: str) -> str:
    return _rendered(ledger, "correction", [_described(ledger, ticket) for ticket in tickets], note)


def _rendered(ledger: Ledger, template: str, tickets: Sequence[dict[str, object]], note: str = "") -> str:
    values = {
        "japanese": ledger.settings.language == "ja",
        "iteration": ledger.state.iteration,
        "severities": "/".join(sorted({str(ticket["severity"]) for ticket in tickets})),
        "tickets": tickets,
        "note": publishable(ledger.exploration, note),
    }
    return _escape_mentions(render_template(ledger.exploration.project, f"explore/{template}.md", values))


def _described(ledger: Ledger, ticket: Ticket) -> dict[str, object]:
    public = partial(publishable, ledger.exploration)
    shows_fix = ledger.is_proven(ticket) or not ticket.fix_digest
    detail = public(ticket.detail)
    trial = _trial(ledger, ticket)
    return {
        "id": ticket.id,
        "title": public(ticket.title),
        "severity": ticket.severity,
        "withdrawn": not ticket.concerns_pr,
        "locations": [shorten(public(place), 200) for place in ticket.locations[:_PLACES]],
        "paragraph": shorten(_first_paragraph(detail), _PARAGRAPH),
        "detail": cut_markdown(detail, _DETAIL),
        "fix": cut_markdown(public(ticket.fix), _FIX) if shows_fix else "",
        "trial": trial,
        "trial_text": render_template(ledger.exploration.project, "explore/trial.md", trial) if trial else "",
        "proven": bool(ticket.fix_digest) and shows_fix,
        **_said_earlier(ledger, ticket),
    }


def _said_earlier(ledger: Ledger, ticket: Ticket) -> dict[str, object]:
    urls, claims = [], []
    for post in ledger.state.delivered:
        for claim in post.claims:
            if ledger.survivor(claim.ticket) == ticket.number:
                urls.append(post.url)
                claims.append(claim)
    if not claims:
        return {"earlier_url": "", "earlier_severity": "", "fix_changed": False}
    fix_changed = claims[-1].fix not in ("", ticket.fix_digest)
    return {"earlier_url": urls[0], "earlier_severity": claims[-1].severity, "fix_changed": fix_changed}


def _trial(ledger: Ledger, ticket: Ticket) -> dict[str, object] | None:
    """Gives None for a trial of the first release, which recorded neither its command nor its patch."""
    proof = ledger.proof_of(ticket)
    if proof is None or not proof.command:
        return None
    root = ledger.exploration.project.root
    public = partial(publishable, ledger.exploration)
    command = shlex.join(proof.command)
    if proof.folder:
        command = f"cd {shlex.quote(proof.folder)} && {command}"
    patch = ""
    if (root / proof.patch).is_file():
        with open(root / proof.patch, "rb") as file:
            patch = re.sub(_PATCH_NOISE, "", public(decode(file.read(_READ_BYTES))))
    output = []
    if proof.fails_without and (root / proof.log_without).is_file():
        output = head_and_tail(root / proof.log_without)
    return {
        "japanese": ledger.settings.language == "ja",
        "command": shorten(public(command), _COMMAND),
        "head": proof.head[:10],
        "patch": _whole_lines(patch, _PATCH),
        "patch_is_cut": len(patch) > _PATCH,
        "fails_without": proof.fails_without,
        "exit_without": proof.exit_without,
        "keeps_tests": bool(proof.harness),
        "output": "\n".join(public("\n".join(output)).split("\n")[-_OUTPUT_LINES:]).strip(),
    }


def _whole_lines(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[:limit].rpartition("\n")[0]


def _first_paragraph(text: str) -> str:
    lines = text.split("\n")
    for number, line in markdown.unfenced_lines(text):
        if not line.strip():
            return "\n".join(lines[:number])
    return text


def _escape_mentions(text: str) -> str:
    """`@Preview` in prose would notify whoever has that name. A word joiner after the sign is invisible."""
    lines = text.split("\n")
    for number, line in markdown.unfenced_lines(text):
        lines[number] = re.sub(_CODE_OR_MENTION, lambda found: found[1] or "@&#8288;", line)
    return "\n".join(lines)
