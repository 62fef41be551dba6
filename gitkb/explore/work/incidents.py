"""Turns serious tickets into `[INCIDENT]` lessons, with their files and the commit that fixed them."""

from collections.abc import Collection, Iterator
from itertools import groupby

from gitkb.explore.tickets.families import paths_of
from gitkb.explore.tickets.ledger import Ledger
from gitkb.explore.tickets.ticket_format import Ticket, cut_markdown
from gitkb.explore.work.lessons_branch import commit_lesson, read_entries, writing_lessons
from gitkb.explore.workspace.sandboxes import without_sandbox_paths
from gitkb.git.diffs import changed_paths
from gitkb.lessons.model import Mention
from gitkb.lessons.state.stated_commits import COMMIT_KEY
from gitkb.lessons.syntax.details import detail_lines
from gitkb.lessons.syntax.extents import may_start_something
from gitkb.lessons.syntax.squashes import file_lines
from gitkb.text import markdown
from gitkb.text.keys import lesson_id, lesson_key
from gitkb.text.plain import one_line, shorten
from gitkb.text.secrets import redact

_DETAIL, _FIX = 2500, 1200  # Together they stay under what a page takes of an explanation.
_PATHS_IN_TEXT = 3
_TRAILER_WIDTH = 4200  # No linter reads this branch, so no path is cut.


def record_incidents(ledger: Ledger, still_open: Collection[int] = ()) -> list[int]:
    """Commits the resolved P0 and P1 tickets, and the named open ones, unless the branch has them. Gives those."""
    repo, recorded = ledger.exploration.repo, []
    with writing_lessons(repo):
        for ticket in _unrecorded(ledger):
            if ticket.state == "resolved" or ticket.number in still_open:
                _commit_incident(ledger, ticket)
                recorded.append(ticket.number)
    return recorded


def offered_incidents(ledger: Ledger) -> list[int]:
    """Lists the open P0 and P1 tickets that are no lesson yet."""
    return [ticket.number for ticket in _unrecorded(ledger) if ticket.state == "active"]


def _unrecorded(ledger: Ledger) -> list[Ticket]:
    known = {entry.facts.get("Ticket") for entry in read_entries(ledger.exploration.repo)}
    serious = [ticket for ticket in ledger.tickets.values() if ticket.is_serious and ticket.concerns_pr]
    return [ticket for ticket in serious if _key(ledger, ticket) not in known]


def _key(ledger: Ledger, ticket: Ticket) -> str:
    """The start time tells this exploration from an earlier one of the same name."""
    key = f"{ledger.exploration.name}@{int(ledger.state.started.timestamp())}{ticket.id}"
    return f"{key} open" if ticket.state == "active" else key


def _commit_incident(ledger: Ledger, ticket: Ticket) -> None:
    exploration = ledger.exploration
    fields = {"name": exploration.name, "ticket": ticket.id, "severity": ticket.severity}
    default = "Record {severity} ticket {ticket} of {name}"
    subject = exploration.project.config.subject("explore-incident", default, **fields)
    text, fix = _statement(ticket), _fixing_commit(ledger, ticket)
    lesson = Mention(lesson_id("incident", text), "incident", text, spec=exploration.name, role="Reviewer")
    trailers = detail_lines(lesson._replace(severity="high"))
    paths = _existing_paths(ledger, ticket)
    body = _explanation(ledger, ticket)
    if fix:
        trailers.append(f"{COMMIT_KEY}: {fix}")
        if paths[_PATHS_IN_TEXT:]:
            body += f"\n\nFiles: {', '.join(paths)}"
        # One commit may fix several tickets. Each keeps its own files, unless the fix lies elsewhere.
        changed = changed_paths(exploration.repo, [fix])[fix]
        paths = [path for path in paths if path in changed]
    if paths:
        trailers += file_lines(lesson._replace(commit=fix or ledger.state.head), paths, _TRAILER_WIDTH)
    commit_lesson(exploration.repo, subject, lesson, {"Ticket": _key(ledger, ticket)}, body, trailers)


def _fixing_commit(ledger: Ledger, ticket: Ticket) -> str | None:
    """Takes the last commit that says it fixes the ticket, or else the last that changed its lines."""
    if ticket.state != "resolved":
        return None
    state = ledger.state
    claims = [
        each.commit for each in state.citations if each.ticket == ticket.number and each.fixes and not each.dismissed
    ]
    changes = [each.commit for each in state.touches if each.ticket == ticket.number and each.commit]
    commits = claims or changes
    return commits[-1] if commits else None


def _existing_paths(ledger: Ledger, ticket: Ticket) -> list[str]:
    paths = paths_of(ticket)
    sizes = ledger.exploration.repo.blob_sizes([f"{ledger.state.head}:{path}" for path in paths])
    return [path for path, size in zip(paths, sizes, strict=True) if size is not None]


def _statement(ticket: Ticket) -> str:
    paths = [path for path in paths_of(ticket)[:_PATHS_IN_TEXT] if path not in ticket.title and len(path) < 200]
    title = shorten(ticket.title if lesson_key(ticket.title) else f"Ticket {ticket.id}", 1000)
    return redact(f"{title.rstrip('.')}, in {', '.join(paths)}" if paths else title)


def _explanation(ledger: Ledger, ticket: Ticket) -> str:
    fix = ticket.fix if ticket.fix_digest else ""
    pieces = []
    for label, text, limit in (("What happened", ticket.detail, _DETAIL), ("The proposed fix", fix, _FIX)):
        if text:
            public = redact(without_sandbox_paths(ledger.exploration, text))
            first, *rest = _paragraphs(cut_markdown(public, limit)) or [""]
            gap = "\n\n" if first.startswith("```") else " "
            pieces += [f"{label}:{gap}{first}", *rest]
    ending = ", and was still open when the exploration closed" if ticket.state == "active" else ""
    return "\n\n".join([*pieces, f"It was rated {ticket.severity}{ending}."])


def _paragraphs(text: str) -> list[str]:
    """Keeps code blocks whole, and writes prose so that none of it can pass for a lesson or a trailer."""
    lines = markdown.unescaped(markdown.prose(text)).split("\n")
    pieces: list[str] = []
    start = 0
    for block in markdown.fenced_blocks(lines):
        pieces += _prose_paragraphs(lines[start : block.start])
        pieces.append("\n".join(lines[block.start : block.stop]))
        start = block.stop
    return [*pieces, *_prose_paragraphs(lines[start:])]


def _prose_paragraphs(lines: list[str]) -> Iterator[str]:
    for has_text, run in groupby(lines, bool):
        if has_text:
            paragraph = one_line(" ".join(run))
            yield f"· {paragraph}" if may_start_something(paragraph) else paragraph
