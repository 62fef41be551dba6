"""What each parser promises of any bytes at all, with a sample for a fuzzer to start from."""

from contextlib import suppress

from gitkb.errors import GitkbError
from gitkb.explore.tickets.editor import Editor
from gitkb.explore.tickets.ticket_format import Malformed, parse_ticket
from gitkb.lessons.syntax.buffer import own_entries, render_buffer
from gitkb.lessons.syntax.message import parse_message
from gitkb.lessons.syntax.near_misses import near_misses
from gitkb.lessons.syntax.reports import parse_reports
from gitkb.lessons.syntax.tags import trailer_line
from gitkb.store import frontmatter
from gitkb.store.config import parse_config
from gitkb.store.pages import read_page
from gitkb.text.keys import lesson_id
from gitkb.text.markdown import unfenced_lines
from gitkb.text.plain import decode, one_line
from gitkb.wiki.markup.claims import wikilinks
from gitkb.wiki.markup.contradictions import conflicts
from gitkb.wiki.storage.pages import Page

PROMISES = {}


def promise(sample):
    def register(check):
        PROMISES[check.__name__] = (check, sample.encode())
        return check

    return register


def ids_in(message):
    return [mention.id for mention in parse_message(message).mentions]


def assert_each_survives(mentions):
    for mention in mentions:
        assert mention.text == one_line(mention.text) and mention.id == lesson_id(mention.type, mention.text)
        assert ids_in(f"Subject\n\n{trailer_line(mention)}") == [mention.id]
        assert not any(entry.mention for entry in own_entries(render_buffer([mention], {}, [], "now")))


@promise(
    "fix(api): [PATTERN] Retry (#12)\n\n* feat: two\n\nWhy.\n```\n[INCIDENT] no\n```\n- **[Reference:data]** A fact\n"
    "  wrapped (source: cart Builder, task 1.2)\n【INCIDENT】落ちた。\n\ncommit 0a1b\nAuthor: Dev\n\n"
    "    Pattern: Pin it\nKnowledge: [PATERN] Oops\nSpec: cart\nRole: Builder\nTask: 1\nSigned-off-by: Dev\n"
)
def message(data):
    text = decode(data)
    parsed = parse_message(text)
    assert_each_survives(parsed.mentions)
    assert all(hint for _, hint in near_misses(parsed.unread))
    assert parse_message("\ufeff" + text.replace("\n", "\r\n")).mentions == parsed.mentions


@promise(
    "# Handover Buffer\n**Updated**: now\n\n## Knowledge Buffer\n- [PATTERN] Pin it (source: cart Dev, task 1)\n"
    "- [incident] Mine\n  wrapped\nA note\n```\n## Skill Candidates\n```\n\n## Skill Candidates\n"
    "- **pin**: Detected in cart (2 occurrences)\n\n## Notes\n\n<!-- From git: k0123456789ab skill:pin -->\n"
)
def buffer(data):
    entries = own_entries(decode(data, "surrogateescape"))
    rewritten = render_buffer([], {}, entries, "now")
    assert all(line in rewritten for entry in entries for line in entry.lines if line.strip())
    if any("```" in line or "~~~" in line for _, line in unfenced_lines(decode(data))):
        return  # Two unclosed fences can meet when their sections are put in order, and quote what is between them.
    lessons = {entry.mention.id for entry in entries if entry.mention}
    assert lessons <= {entry.mention.id for entry in own_entries(rewritten) if entry.mention}


@promise(
    "```\nBUILDER_BLOCKED\nFeature: cart\nBlocker: The lock is held\nTasks affected: [1.2]\nAttempted: waiting\n```\n"
    "BUILDER_COMPLETE\n**Feature**: cart\nFiles: a.py\nTags:\n- [PATTERN] Pin it\n\nVERDICT: GO\nSCOPE: cart\n"
)
def report(data):
    with suppress(GitkbError):
        for found in parse_reports(decode(data)):
            assert_each_survives(found.mentions)


@promise(
    "# 0007. It falls\n\n## Severity: **P1**\n\n## 担当\n\ncat4\n\n## Detail\n\n```\n## Fix\n```\n\n## Fix\n\nNo fix\n"
)
def ticket(data):
    try:
        before = parse_ticket(decode(data), 7, "active", "0007.md")
    except Malformed as error:
        assert error.line > 0
        return
    editor = Editor(data)
    editor.rate("P3")
    editor.renumber(12)
    after = parse_ticket(decode(editor.to_bytes()), 12, "active", "0012.md")
    assert (after.severity, after.title, after.detail, after.fix) == ("P3", before.title, before.detail, before.fix)


@promise(
    "---\ntype: concept\ntitle: 'Leases'\nlinks: ['[[a]]', b]\nupdated: 2026-01-02\nconfidence: 0.5\n---\n# Leases\n\n"
    "- It ends — “it ends” (source: raw/docs/a.md)\n\n| x | raw/docs/a.md |\n\n## Contradictions\n\n- [[b|B]] “no”\n"
)
def wiki_page(data):
    with suppress(frontmatter.FrontMatterError):
        page = Page.parse("wiki/concepts/leases.md", decode(data))
        lines = range(page.body.count("\n") + 1)
        assert all(citation.line in lines and citation.raw.startswith("raw/") for citation in page.citations)
        assert all(line in lines and slug for line, _, slug in wikilinks(page.body))
        assert all(line in lines for line in conflicts(page.body)[1])
        assert page.title and page.type and "\n" not in page.summary
        _ = page.links, page.updated, page.confidence, page.version("version")


@promise(
    '---\ntype: pattern  # why\ncategory: api\ntitle: "Pin: it"\nlessons: [k0123456789ab]\npaths:\n  - a.py\n'
    "sources:\n  - id: k0123456789ab\n    text: |\n      Pin it\n---\n\n# Pin it\n\n| Category | api |\n"
)
def page(data):
    if read_page("pattern-api-x.md", data).problem:
        return
    with suppress(frontmatter.FrontMatterError):
        before = frontmatter.parse(decode(data))
        after = frontmatter.parse(decode(frontmatter.edit(data, {"paths": ["b.py"]})))
        assert after.meta == (before.meta or {}) | {"paths": ["b.py"]}
        assert after.body.strip() == before.body.strip()


@promise('format = 1\npages_dir = "docs/kb"\ncategories = ["ui"]\nexcerpts = false\n[trailers]\nTIL = "reference"\n')
def config(data):
    with suppress(GitkbError):
        settings = parse_config(decode(data))
        assert not settings.pages_dir.startswith("/") and ".." not in settings.pages_dir.split("/")
