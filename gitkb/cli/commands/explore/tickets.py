"""Defines ticket new, rate, edit, move, merge, list and clusters."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from gitkb.cli.commands.explore.arguments import (
    Commands,
    ExploreParser,
    add_category,
    add_command,
    cited,
    exploration_of,
    long_text,
    shown,
    ticket_number,
)
from gitkb.cli.output import Line, Output, styled

_SEVERITIES = ("P0", "P1", "P2", "P3")
_STATES = ("active", "resolved", "methodology", "non-pr")


def configure(commands: Commands) -> None:
    group = commands.add_parser("ticket", help="file, rate, edit, move, merge, list and cluster tickets")
    actions = group.add_subparsers(required=True, metavar="COMMAND", title="commands")

    parser = add_command(actions, "new", new)
    parser.add_argument("title", metavar="TITLE", help="the fault, in one line")
    parser.add_argument("--severity", required=True, type=str.upper, choices=_SEVERITIES, help="P0 is the gravest")
    add_category(parser)
    parser.add_argument("--location", action="append", default=[], metavar="PATH:LINE", help="may be repeated")
    _add_sections(parser)

    _numbered(add_command(actions, "rate", rate)).add_argument("severity", type=str.upper, choices=_SEVERITIES)
    parser = _numbered(add_command(actions, "edit", edit))
    parser.add_argument("--title", metavar="TEXT", help="a new title; the file keeps its name")
    parser.add_argument("--location", action="append", metavar="PATH:LINE", help="replaces them all; may be repeated")
    _add_sections(parser)
    parser.add_argument("--evidence", type=long_text, metavar="TEXT", help="a log's excerpt to add; - reads stdin")
    _numbered(add_command(actions, "move", move)).add_argument("state", type=str.lower, choices=_STATES)
    parser = _numbered(add_command(actions, "merge", merge))
    parser.add_argument("into", type=ticket_number, metavar="INTO", help="the ticket that stays")

    parser = add_command(actions, "list", list_)
    parser.add_argument("--state", type=str.lower, choices=_STATES)
    parser.add_argument("--severity", type=str.upper, choices=_SEVERITIES)
    add_command(actions, "clusters", clusters)


def _numbered(parser: ExploreParser) -> ExploreParser:
    parser.add_argument("number", type=ticket_number, metavar="N", help="the ticket's number")
    return parser


def _add_sections(parser: ArgumentParser) -> None:
    parser.add_argument("--detail", type=long_text, metavar="TEXT", help="how to reproduce it; - reads stdin")
    parser.add_argument("--fix", type=long_text, metavar="TEXT", help="a fix proposal; it needs a passing 'poc'")
    parser.add_argument("--family", metavar="C-N", help="its family, such as C-3")


def new(args: Namespace, out: Output) -> None:
    """File a ticket under a number that nobody else gets."""
    from gitkb.explore.work.filing import new_ticket

    exploration = exploration_of(args, out)
    sections = {"locations": args.location, "detail": args.detail or "", "fix": args.fix or "", "family": args.family}
    filed = new_ticket(exploration, args.title, args.severity, args.cat, **sections)
    out.show(filed, lambda _: [f"Filed {cited([filed.number])}: {shown(exploration, filed.path)}"])


def rate(args: Namespace, out: Output) -> None:
    """Change a ticket's severity."""
    from gitkb.explore.work.filing import rate_ticket

    ticket = rate_ticket(exploration_of(args, out), args.number, args.severity)
    out.show(ticket, lambda _: [f"{ticket.id} is now {ticket.severity}."])


def edit(args: Namespace, out: Output) -> None:
    """Replace a ticket's title, locations, detail, fix or family, or add evidence."""
    from gitkb.explore.work.filing import edit_ticket

    exploration = exploration_of(args, out)
    sections = {key: getattr(args, key) for key in ("title", "detail", "fix", "family", "evidence")}
    ticket = edit_ticket(exploration, args.number, locations=args.location, **sections)
    out.show(ticket, lambda _: [f"Edited {ticket.id}: {shown(exploration, ticket.path)}"])


def move(args: Namespace, out: Output) -> None:
    """Move a ticket to another state.

    A methodology ticket is about this process, and a non-pr one has a cause outside the PR.
    Moving it to active says that it still holds, after a commit claimed to fix it or changed its lines.
    """
    from gitkb.explore.work.filing import move_ticket

    exploration = exploration_of(args, out)
    ticket = move_ticket(exploration, args.number, args.state)
    out.show(ticket, lambda _: [f"{ticket.id} is now {ticket.state}: {shown(exploration, ticket.path)}"])


def merge(args: Namespace, out: Output) -> None:
    """Merge a duplicate into another ticket.

    INTO gets all the text of N, its locations and trials, and the higher severity of the two.
    """
    from gitkb.explore.work.merging import merge_ticket

    exploration = exploration_of(args, out)
    ticket = merge_ticket(exploration, args.number, args.into)
    out.show(ticket, lambda _: [f"Merged {cited([args.number])} into {ticket.id}: {shown(exploration, ticket.path)}"])


def list_(args: Namespace, out: Output) -> None:
    """List the tickets."""
    from gitkb.explore.books.bookkeeping import read_ledger

    ledger = read_ledger(exploration_of(args, out))
    tickets = [
        t for t in ledger.tickets.values() if args.state in (None, t.state) and args.severity in (None, t.severity)
    ]

    def lines(_: object) -> Iterator[Line]:
        for ticket in tickets:
            severity = styled(ticket.severity, "red") if ticket.is_serious else ticket.severity
            yield [f"{ticket.id}  ", severity, f"  {ticket.state:<12}{ticket.family or '':<6}{ticket.title}"]
        if not tickets:
            yield "No tickets."

    out.show({"tickets": tickets, "malformed": ledger.malformed}, lines)


def clusters(args: Namespace, out: Output) -> None:
    """Group the active tickets by family, by what their titles say, and by line."""
    from gitkb.explore.books.bookkeeping import read_ledger
    from gitkb.explore.tickets.families import alike_groups, family_clusters, same_line_groups

    ledger = read_ledger(exploration_of(args, out))
    families, alike = family_clusters(ledger), alike_groups(ledger)
    lines = []
    for each in families:
        label = f"{each.family or ''} {each.name}".strip()
        lines.append(f"{label}: {cited(each.tickets)}")
    lines += [f"Alike: {cited(group)}" for group in alike]
    same_line = same_line_groups(ledger.active)
    lines += [f"On the same line: {cited(group)}" for group in same_line]
    out.show({"families": families, "alike": alike, "same_line": same_line}, lambda _: lines or ["No active tickets."])
