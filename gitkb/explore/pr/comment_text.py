"""Writes a PR comment. It goes to other people, so it holds no secret and notifies nobody."""

import re
import shlex
from collections.abc import Sequence

from gitkb.explore.tickets.ledger import Ledger
from gitkb.explore.tickets.ticket_format import Ticket, cut_markdown
from gitkb.explore.workspace.logs import head_and_tail
from gitkb.explore.workspace.sandboxes import without_sandbox_paths
from gitkb.store.templates import render_template
from gitkb.text import markdown
from gitkb.text.plain import decode, shorten
from gitkb.text.secrets import redact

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
    """The comment, and the tickets that fit into it. The others wait for the next one."""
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
        "note": redact(note),
    }
    return _without_mentions(render_template(ledger.exploration.project, f"explore/{template}.md", values))


def _described(ledger: Ledger, ticket: Ticket) -> dict[str, object]:
    claims = [(post, claim) for post in ledger.state.delivered for claim in post.claims]
    said = [(post, claim) for post, claim in claims if ledger.survivor(claim.ticket) == ticket.number]
    shows_fix = ledger.is_proven(ticket) or not ticket.fix_digest
    trial = _trial(ledger, ticket)
    return {
        "id": ticket.id,
        "title": redact(ticket.title),
        "severity": ticket.severity,
        "withdrawn": not ticket.concerns_pr,
        "locations": [shorten(_public(ledger, place), 200) for place in ticket.locations[:_PLACES]],
        "paragraph": shorten(_first_paragraph(redact(ticket.detail)), _PARAGRAPH),
        "detail": cut_markdown(_public(ledger, ticket.detail), _DETAIL),
        "fix": cut_markdown(_public(ledger, ticket.fix), _FIX) if shows_fix else "",
        "trial": trial,
        "trial_text": render_template(ledger.exploration.project, "explore/trial.md", trial) if trial else "",
        "proven": bool(ticket.fix_digest) and shows_fix,
        "earlier_url": said[0][0].url if said else "",
        "earlier_severity": said[-1][1].severity if said else "",
        "fix_changed": bool(said) and said[-1][1].fix not in ("", ticket.fix_digest),
    }


def _trial(ledger: Ledger, ticket: Ticket) -> dict[str, object] | None:
    """Gives None for a trial of the first release, which recorded neither its command nor its patch."""
    proof = ledger.proof_of(ticket)
    if proof is None or not proof.command:
        return None
    root = ledger.exploration.project.root
    command = shlex.join(proof.command)
    if proof.folder:
        command = f"cd {shlex.quote(proof.folder)} && {command}"
    patch = ""
    if (root / proof.patch).is_file():
        with open(root / proof.patch, "rb") as file:
            patch = re.sub(_PATCH_NOISE, "", _public(ledger, decode(file.read(_READ_BYTES))))
    output = []
    if proof.fails_without and (root / proof.log_without).is_file():
        output = head_and_tail(root / proof.log_without)
    return {
        "japanese": ledger.settings.language == "ja",
        "command": shorten(_public(ledger, command), _COMMAND),
        "head": proof.head[:10],
        "patch": _whole_lines(patch, _PATCH),
        "patch_is_cut": len(patch) > _PATCH,
        "fails_without": proof.fails_without,
        "exit_without": proof.exit_without,
        "keeps_tests": bool(proof.harness),
        "output": "\n".join(_public(ledger, "\n".join(output)).split("\n")[-_OUTPUT_LINES:]).strip(),
    }


def _whole_lines(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[:limit].rpartition("\n")[0]


def _public(ledger: Ledger, text: str) -> str:
    return redact(without_sandbox_paths(ledger.exploration, text))


def _first_paragraph(text: str) -> str:
    lines = text.split("\n")
    fenced = markdown.fenced_numbers(lines)
    return "\n".join(lines[: next((n for n, line in enumerate(lines) if not line.strip() and n not in fenced), None)])


def _without_mentions(text: str) -> str:
    """`@Preview` in prose would notify whoever has that name. A word joiner after the sign is invisible."""
    lines = text.split("\n")
    for number, line in markdown.unfenced_lines(text):
        lines[number] = re.sub(_CODE_OR_MENTION, lambda found: found[1] or "@&#8288;", line)
    return "\n".join(lines)
