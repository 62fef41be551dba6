"""Writes the page of a synthesis, and adds to one that a judge wrote."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from itertools import takewhile
from typing import NamedTuple

from gitkb.text.plain import counted
from gitkb.wiki.answers.candidates import Candidate
from gitkb.wiki.markup import sections
from gitkb.wiki.markup.claims import as_text, citations, cited
from gitkb.wiki.markup.editing import below
from gitkb.wiki.markup.language import PHRASES
from gitkb.wiki.reading.digest import Claim, Digest
from gitkb.wiki.reading.quotes import squeeze
from gitkb.wiki.storage.catalog import Catalog
from gitkb.wiki.storage.vault import Vault
from gitkb.wiki.writing.change import Change
from gitkb.wiki.writing.drafts import Draft
from gitkb.wiki.writing.retiring import Retired, mark_gone

_UNJUDGED_HEADINGS = [f"### {heading}" for heading in PHRASES["unjudged"]]


class Finding(NamedTuple):
    claim: Claim
    origin: Candidate | None  # None for what is from outside the wiki.


def write_synthesis(
    change: Change, slug: str, theme: str, digest: Digest, findings: Sequence[Finding], missing: Sequence[str]
) -> None:
    vault, language = change.vault, change.vault.language
    page = Draft.create(vault, "synthesis", slug, theme, language.say("synthesis", theme))
    page.fields |= {"theme": theme, "judged": bool(digest.claims or digest.summary or digest.gaps)}
    heading, _, rest = page.body.partition("\n")
    page.body = f"{heading}\n\n{language.say('generated', date.today())}\n{rest}"
    _add_findings(vault, page, findings)
    page.add("summary", [as_text(digest.summary or language.say("gathered", theme, len(page.sources)), digest.links)])
    page.link_all(digest.links)
    gaps = [*map(as_text, digest.gaps), *(language.say("uncovered", as_text(word)) for word in missing)]
    if gaps:
        page.add("gaps", [f"- {gap}" for gap in gaps])
    old = change.open(page.name)
    if old is None:
        _mark_gone(change, change.add(page))
        return
    if old.page.is_judged:
        left_out = {squeeze(claim.quote) for claim in old.page.citations}
        left_out -= {squeeze(claim.quote) for claim in citations(page.body)}
        if left_out:
            vault.reporter.warn(f"the page is written anew, without {counted(len(left_out), 'claim')} that it held")
    # What somebody set by hand, such as the title, stays.
    old.fields = {key: value for key, value in page.fields.items() if key not in ("title", "confidence")}
    old.body = "\n" + sections.without_empty_sections(page.body)
    _mark_gone(change, old)


def add_unjudged(change: Change, page: Draft, digest: Digest, gathered: Sequence[Finding]) -> None:
    """Leaves a judge's claims as they are, and lists under them what the raws that they do not cite have to say."""
    page.put("body", _judged_lines(page.lines("body")))
    page.fields["sources"] = [raw for raw in page.sources if raw in page.body] or page.sources
    heading = change.vault.language.say("unjudged")
    unread = [each for each in gathered if each.claim.raw not in page.sources and not page.states(each.claim.quote)]
    _add_findings(change.vault, page, [Finding(replace(claim, section=heading), origin) for claim, origin in unread])
    if digest.summary:
        page.put("summary", [as_text(digest.summary, digest.links)])
        page.link_all(digest.links)
    if digest.gaps:
        page.put("gaps", [f"- {as_text(gap)}" for gap in digest.gaps])
    _mark_gone(change, page)
    page.is_compiled = False  # Lint goes on asking for a judge.


def _judged_lines(lines: list[str]) -> list[str]:
    before = list(takewhile(lambda line: line not in _UNJUDGED_HEADINGS, lines))
    rest = lines[len(before) + 1 :]
    unjudged = list(takewhile(lambda line: not line.startswith("### "), rest))
    return "\n".join([*before, *rest[len(unjudged) :]]).rstrip("\n").split("\n")


def _add_findings(vault: Vault, page: Draft, findings: Sequence[Finding]) -> None:
    by_subtopic: dict[str, list[str]] = {}
    for claim, origin in sorted(findings, key=_freshness, reverse=True):
        if origin:
            page.draw_on(origin.raw, origin.page.version(vault.settings.version_field))
            page.link(origin.page.slug, section="cited")
        subtopic = claim.section or (origin.page.title if origin else vault.language.say("outside"))
        by_subtopic.setdefault(subtopic, []).extend([_line(vault, claim, origin), *below(claim.code)])
    for subtopic, lines in by_subtopic.items():
        page.add("body", [f"### {as_text(subtopic)}", "", *lines], apart=True)
    page.link_all([slug for each in findings for slug in each.claim.links])


def _freshness(finding: Finding) -> date:
    return (finding.origin and finding.origin.raw.dates.freshness) or date.min


def _line(vault: Vault, claim: Claim, origin: Candidate | None) -> str:
    language = vault.language
    if origin is None:
        return f"- {language.say('outside')}: {as_text(claim.text, claim.links)}"
    line = f"- {cited(claim.text, claim.quote, claim.raw, language, claim.links)}"
    fresh = origin.raw.dates.freshness
    if fresh and (date.today() - fresh).days > vault.settings.old_source_days:
        line += f" {language.say('old', fresh)}"
    return f"{line} {language.say('disputed', origin.page.slug)}" if origin.is_disputed else line


def _mark_gone(change: Change, page: Draft) -> None:
    for listed in map(Catalog(change.vault).source_of, page.sources):
        source = change.open(listed.name) if listed else None
        if source:
            mark_gone(change, page, source, Retired())
