"""Rules that keep a page true to its raws. All but `claim_gone` also run on staged files."""

from collections.abc import Iterator
from contextlib import suppress

from gitkb.errors import GitkbError
from gitkb.store.lint import Problem
from gitkb.text.plain import shorten
from gitkb.wiki.lint.survey import Survey
from gitkb.wiki.markup.claims import plain
from gitkb.wiki.markup.language import FOLDERS
from gitkb.wiki.reading.versions import UNKNOWN, parse_version
from gitkb.wiki.storage.pages import Page
from gitkb.wiki.storage.raws import HASH_FIELD, Raw, body_hash
from gitkb.wiki.web.urls import is_web_url

_BOOLEANS = ("true", "false", "yes", "no")
_RESTORE = "restore it with git; to follow a change of the source, ingest the source again"


def front_matter(survey: Survey) -> Iterator[Problem]:
    version_field = survey.settings.version_field
    required = ("type", "title", "tier", version_field, "updated", "stale", "confidence", "sources", "links")
    for page in survey.pages:
        missing = [key for key in required if page.meta.get(key) is None]
        if missing:
            yield survey.problem(page.name, f"the front matter lacks {', '.join(missing)}")
        for key, is_valid, wanted in _fields(page, version_field):
            if not is_valid and page.meta.get(key) is not None:
                yield survey.problem(page.name, f"'{key}' must be {wanted}", page.document.line_of(key))
    yield from survey.unreadable
    for raw in survey.raws.values():
        if raw.tier == "A" and not raw.url and raw.meta.get("fetched_via") != "local file":
            yield survey.problem(raw.name, "a Tier A raw needs an http or https 'source_url'")


def _fields(page: Page, version_field: str) -> Iterator[tuple[str, bool, str]]:
    meta, version = page.meta, page.word(version_field)
    yield "type", page.word("type") in FOLDERS, f"one of {', '.join(FOLDERS)}"
    yield "title", bool(page.text("title")), "text"
    yield "tier", page.text("tier").upper() in ("A", "B"), "A or B"
    yield version_field, version == UNKNOWN or bool(parse_version(version)), "a version such as 2.1.0, or unknown"
    yield "updated", bool(page.updated), "a date such as 2025-03-01"
    yield "stale", page.word("stale") in _BOOLEANS, "true or false"
    yield "watch", page.word("watch") in _BOOLEANS, "true or false"
    yield "confidence", page.confidence is not None and 0 <= page.confidence <= 1, "a number from 0 to 1"
    yield "sources", bool(page.sources) and meta.get("sources") == page.sources, "a list of at least one raw/ path"
    yield "links", meta.get("links") == page.texts("links"), "a list of slugs"
    yield "feed_url", "feed_url" not in meta or is_web_url(page.text("feed_url")), "an http or https URL"


def citation(survey: Survey) -> Iterator[Problem]:
    raws = survey.raws
    for page in survey.pages:
        listed_at = page.document.line_of("sources")
        for name in page.sources:
            if name not in raws:
                yield survey.problem(
                    page.name, f"{shorten(name, 200)} is in 'sources' but is no raw of this vault", listed_at
                )
            elif name not in page.body:
                yield survey.problem(page.name, f"{name} is in 'sources' but the page never cites it", listed_at)
        for claim in page.citations:
            line, raw = page.document.body_line + claim.line, raws.get(claim.raw)
            if raw is None:
                if claim.raw not in page.sources:
                    yield survey.problem(page.name, f"the cited {claim.raw} does not exist", line)
            elif claim.quote and not raw.evidence.holds(claim.quote):
                message = f"{claim.raw} does not say “{shorten(claim.quote, 80)}”"
                yield survey.problem(page.name, message, line, "copy the quote from the raw, letter for letter")
            elif claim.raw not in page.sources and claim.section != "contradictions":
                yield survey.problem(page.name, f"{claim.raw} is cited but is not in 'sources'", line)
            elif not claim.quote and HASH_FIELD in raw.meta and page.body.split("\n")[claim.line].startswith("- "):
                hint = "write it as: - statement — “quote” (source: raw/...)"
                yield survey.problem(page.name, "this claim has no quote to check", line, hint, "warning")


def claim_gone(survey: Survey) -> Iterator[Problem]:
    """Goes by the raws and not by the marks, so that it also finds a claim that was added by hand."""
    sources = [page for page in survey.pages if page.type == "source"]
    newest_of = {name: page.sources[-1] for page in sources for name in page.sources[:-1]}
    for page in survey.pages if newest_of else ():
        for claim in page.citations:
            raw, newest = survey.raws.get(claim.raw), survey.raws.get(newest_of.get(claim.raw, ""))
            if raw and newest and claim.section != "contradictions" and raw.has_lost(claim, newest):
                message = f"its source no longer says “{shorten(plain(claim.quote), 80)}”"
                hint = f"replace or retract it: gitkb wiki ingest {survey.vault.shown(newest.name)} --claims FILE"
                yield survey.problem(page.name, message, page.document.body_line + claim.line, hint)


def links(survey: Survey) -> Iterator[Problem]:
    for page in survey.pages:
        in_body = {slug: line for line, _, slug in reversed(survey.body_links[page.name]) if slug != page.slug}
        for slug, line in in_body.items():
            if slug not in page.links:
                yield survey.problem(page.name, f"[[{slug}]] is not in 'links'", page.document.body_line + line)
        for slug in page.links:
            if slug not in in_body and slug != page.slug:
                message = f"'{slug}' is in 'links' but the page never links to it"
                yield survey.problem(page.name, message, page.document.line_of("links"))
        twin = survey.by_slug[page.slug]
        if twin is not page:
            yield survey.problem(page.name, f"[[{page.slug}]] could also mean {twin.name}", hint="rename one of them")


def raw_changed(survey: Survey) -> Iterator[Problem]:
    """The hash tells of a change however long ago. HEAD tells of one to a raw that has no hash, or whose hash went."""
    raws = survey.raws
    changed = {
        raw.name for raw in raws.values() if HASH_FIELD in raw.meta and raw.meta[HASH_FIELD] != body_hash(raw.body)
    }
    for name, before in survey.edited("raw/"):
        old = Raw.parse(name, before)
        was_damaged = old.meta.get(HASH_FIELD, body_hash(old.body)) != body_hash(old.body)
        if name in raws and not was_damaged and not raws[name].has_text(old.body):
            changed.add(name)
    yield from (survey.problem(name, "the raw's text has changed", hint=_RESTORE) for name in sorted(changed))
    pages = {page.name: page for page in survey.pages}
    deleted = {name for name, change in survey.changes.items() if change == "D"}
    for name in sorted(deleted.intersection(name for page in pages.values() for name in page.sources)):
        yield survey.problem(name, "the raw is deleted, and a page still cites it", hint="restore it with git")
    for name, before in survey.edited("wiki/"):
        page = pages.get(name)
        if page and page.type == "source":
            with suppress(GitkbError):
                kept = [raw for raw in Page.parse(name, before).sources if raw in page.sources]
                if page.sources[: len(kept)] != kept:
                    message = "'sources' has changed its order: the newest raw comes last"
                    yield survey.problem(name, message, page.document.line_of("sources"))
