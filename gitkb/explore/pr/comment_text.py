"""Writes a PR comment. It goes to other people, so it holds no secret and notifies nobody."""

import re
from collections.abc import Sequence

from gitkb.explore.tickets.ledger import Ledger
from gitkb.explore.tickets.ticket_format import Ticket
from gitkb.store.templates import render_template
from gitkb.text import markdown
from gitkb.text.plain import shorten
from gitkb.text.secrets import redact

# GitHub takes 65,536 characters. The rest is room for the marker.
MAX_COMMENT = 65_000
MAX_CORRECTION = 4000
MOST_TICKETS = 50
_PARAGRAPH, _FIX, _PLACES = 1500, 3000, 5
_CODE_OR_MENTION = r"((?<![`\\])(`++).{1,1000}?(?<!`)\2(?!`))|(?<![\w/])@(?=[A-Za-z0-9])"


def findings_comment(ledger: Ledger, tickets: Sequence[Ticket]) -> tuple[str, list[Ticket]]:
    """The comment, and the tickets that fit into it. The others wait for the next one."""
    fitting = [_described(ledger, ticket) for ticket in tickets[:MOST_TICKETS]]
    while len(body := _rendered(ledger, "comment", fitting)) > MAX_COMMENT and len(fitting) > 1:
        fitting.pop()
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
    said = [(post, c) for post in ledger.state.delivered for c in post.claims if c.ticket == ticket.number]
    shows_fix = ledger.is_proven(ticket) or not ticket.fix_digest
    return {
        "id": ticket.id,
        "title": redact(ticket.title),
        "severity": ticket.severity,
        "withdrawn": not ticket.concerns_pr,
        "locations": [shorten(redact(place), 200) for place in ticket.locations[:_PLACES]],
        "paragraph": shorten(_first_paragraph(redact(ticket.detail)), _PARAGRAPH),
        "fix": shorten(redact(ticket.fix), _FIX) if shows_fix else "",
        "proven": bool(ticket.fix_digest) and shows_fix,
        "earlier_url": said[0][0].url if said else "",
        "earlier_severity": said[-1][1].severity if said else "",
        "fix_changed": bool(said) and said[-1][1].fix not in ("", ticket.fix_digest),
    }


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
