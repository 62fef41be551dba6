"""Turns serious tickets into `[INCIDENT]` lessons, with their files and the commit that fixed them."""

import re
import textwrap
from collections.abc import Collection, Iterator
from itertools import groupby

from gitkb.explore.books.lessons_branch import commit_lesson, read_entries, writing_lessons
from gitkb.explore.tickets.families import paths_of
from gitkb.explore.tickets.ledger import Ledger
from gitkb.explore.tickets.ticket_format import Ticket, cut_markdown
from gitkb.explore.workspace.exploration import Exploration
from gitkb.explore.workspace.sandboxes import publishable
from gitkb.git.diffs import changed_paths
from gitkb.lessons.model import Mention
from gitkb.lessons.state.catalog import pages_holding
from gitkb.lessons.state.stated_commits import COMMIT_KEY
from gitkb.lessons.syntax.details import detail_lines
from gitkb.lessons.syntax.extents import may_start_something
from gitkb.lessons.syntax.squashes import file_lines
from gitkb.lessons.syntax.tags import BULLET
from gitkb.text import markdown
from gitkb.text.keys import lesson_id, lesson_key
from gitkb.text.plain import decode, one_line, shorten
from gitkb.text.quoting import is_safe_to_quote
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
    return [ticket for ticket in serious if known.isdisjoint([_key(ledger, ticket), _staged_key(ledger, ticket)])]


def _key(ledger: Ledger, ticket: Ticket) -> str:
    """The start time tells this exploration from an earlier one of the same name."""
    return f"{ledger.exploration.name}@{int(ledger.state.started.timestamp())}{ticket.id}"


def _staged_key(ledger: Ledger, ticket: Ticket) -> str:
    """Marks a record that lacks the fix, so that another follows once that is known."""
    key = _key(ledger, ticket)
    if ticket.state == "active":
        return f"{key} open"
    return key if _fixing_commit(ledger, ticket) else f"{key} without fix"


def _commit_incident(ledger: Ledger, ticket: Ticket) -> None:
    exploration = ledger.exploration
    fields = {"name": exploration.name, "ticket": ticket.id, "severity": ticket.severity}
    default = "Record {severity} ticket {ticket} of {name}"
    subject = exploration.project.config.subject("explore-incident", default, **fields)
    text, fix = _statement(ticket), _fixing_commit(ledger, ticket)
    if fix:
        text = _apart_from_pages(exploration, ticket, text, fix)
    lesson = Mention(lesson_id("incident", text), "incident", text, spec=exploration.name, role="Reviewer")
    trailers = detail_lines(lesson._replace(severity="high"))
    paths = _existing_paths(ledger, ticket)
    body = _explanation(ledger, ticket)
    if fix:
        trailers.append(f"{COMMIT_KEY}: {fix}")
        if len(paths) > _PATHS_IN_TEXT:
            body += f"\n\nFiles: {', '.join(paths)}"
        # One commit may fix several tickets. Each keeps its own files, unless the fix lies elsewhere.
        changed = changed_paths(exploration.repo, [fix])[fix]
        paths = [path for path in paths if path in changed]
    if paths:
        trailers += file_lines(lesson._replace(commit=fix or ledger.state.head), paths, _TRAILER_WIDTH)
    commit_lesson(exploration.repo, subject, lesson, {"Ticket": _staged_key(ledger, ticket)}, body, trailers)


def _apart_from_pages(exploration: Exploration, ticket: Ticket, text: str, fix: str) -> str:
    """A flush passes over a lesson that has a page, which would leave this fix unguarded."""
    id_ = lesson_id("incident", text)
    pages = pages_holding(exploration.project, [id_]).get(id_)
    if not pages:
        return text
    advice = "the next flush gives its fix another, and 'gitkb fold' joins the two"
    exploration.reporter.warn(f"{ticket.id} has the page {pages[0]}; {advice}")
    return f"{text} (fixed in {fix[:10]})"


def _fixing_commit(ledger: Ledger, ticket: Ticket) -> str | None:
    """Takes the last commit that says it fixes the ticket, or else the last that changed its lines."""
    if ticket.state != "resolved":
        return None
    state = ledger.state
    claims = [
        each.commit for each in state.citations if each.ticket == ticket.number and each.fixes and not each.dismissed
    ]
    changes = [each.commit for each in state.touches if each.ticket == ticket.number and each.commit]
    # The PR's first commit brought the fault in, so a fix that was squashed into it is lost among the rest.
    own_commits = [each for each in claims if ledger.exploration.repo.resolve(f"{each}~") != state.fork_point]
    commits = own_commits or changes or claims
    return commits[-1] if commits else None


def _existing_paths(ledger: Ledger, ticket: Ticket) -> list[str]:
    paths = paths_of(ticket)
    sizes = ledger.exploration.repo.blob_sizes([f"{ledger.state.head}:{path}" for path in paths])
    return [path for path, size in zip(paths, sizes, strict=True) if size is not None]


def _statement(ticket: Ticket) -> str:
    paths = [path for path in paths_of(ticket)[:_PATHS_IN_TEXT] if path not in ticket.title and len(path) < 200]
    title = shorten(ticket.title, 1000) if lesson_key(ticket.title) else f"Ticket {ticket.id}"
    return redact(f"{title.rstrip('.')}, in {', '.join(paths)}" if paths else title)


def _explanation(ledger: Ledger, ticket: Ticket) -> str:
    fix = ticket.fix if ticket.fix_digest else ""
    pieces = []
    for label, text, limit in (("What happened", ticket.detail, _DETAIL), ("The proposed fix", fix, _FIX)):
        if text:
            first, *rest = _paragraphs(cut_markdown(_quotable(ledger, text), limit)) or [""]
            gap = "\n\n" if re.match(rf"```|~~~|\||{BULLET}", first) else " "
            pieces += [f"{label}:{gap}{first}", *rest]
    ending = ", and was still open when the exploration closed" if ticket.state == "active" else ""
    pieces.append(f"It was rated {ticket.severity}{ending}.")
    explanation = "\n\n".join(pieces)
    return "\n\n".join([explanation, *_other_code_blocks(ledger, ticket, explanation)])


def _other_code_blocks(ledger: Ledger, ticket: Ticket, explanation: str) -> list[str]:
    """Gives those that fit, from the evidence, from merged tickets, and from past a cut."""
    lines = decode(ledger.read(ticket)).split("\n")
    room, blocks = _DETAIL + _FIX - len(explanation), []
    for extent in markdown.fenced_blocks(lines):
        written = "\n".join(lines[extent.start : extent.stop])
        if len(written) < room:
            for block in _paragraphs(_quotable(ledger, written)):
                if block not in explanation and block not in blocks:
                    blocks.append(block)
                    room -= len(block) + 2
    return ["Also in the ticket:", *blocks] if blocks else []


def _quotable(ledger: Ledger, text: str) -> str:
    """A page drops a whole explanation over one line that may hold a secret, be it only a long hash."""
    text = publishable(ledger.exploration, text)
    if is_safe_to_quote(text):
        return text
    lines = re.sub(r"\b([0-9a-f]{10})[0-9a-f]{30}\b", r"\1", text).split("\n")
    return "\n".join(line if is_safe_to_quote(line) else "(a line that may hold a secret)" for line in lines)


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
        paragraph = list(run)
        if has_text and all(line.startswith(("    ", "\t")) for line in paragraph):
            yield markdown.code_block(textwrap.dedent("\n".join(paragraph)))
        elif has_text:
            yield "\n".join(map(_prose_line, paragraph))


def _prose_line(line: str) -> str:
    """Keeps a list a list, but with no star, which marks a commit in a squash."""
    line = re.sub(r"^\* ", "- ", line)
    words = re.sub(rf"^{BULLET}", "", one_line(line))
    return f"· {words}" if may_start_something(words) else line
