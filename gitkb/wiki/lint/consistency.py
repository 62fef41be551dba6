"""Rules about how pages, the index and the settings fit together."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gitkb.store.lint import Problem, Severity
from gitkb.store.templates import override_of
from gitkb.text.plain import shorten
from gitkb.wiki.lint.survey import Survey
from gitkb.wiki.location import BASELINE, POINTER, read_pointer
from gitkb.wiki.markup.claims import plain
from gitkb.wiki.markup.contradictions import Conflict, Side
from gitkb.wiki.reading.conflicts import disagree, likely_partners
from gitkb.wiki.reading.quotes import Evidence
from gitkb.wiki.reading.versions import UNKNOWN, parse_version
from gitkb.wiki.settings import SCHEMA_VERSION
from gitkb.wiki.storage.index import IndexLine
from gitkb.wiki.storage.pages import Page, slug_of
from gitkb.wiki.storage.vault import INDEX
from gitkb.wiki.writing.drafts import PAGE_TEMPLATE

_TEMPLATES = (PAGE_TEMPLATE, "wiki/overview.md", "wiki/current-baseline.md")
_MAX_SUMMARIES_FOR_A_MODEL = 200


class Supersession(NamedTuple):
    """A contradiction in which the newer version's side is trusted at least as much as the older one's."""

    page: Page
    conflict: Conflict
    old: Side
    new: Side


def orphan(survey: Survey) -> Iterator[Problem]:
    """A generated index lists every page, and so proves nothing."""
    has_views = survey.vault.has_views
    linked = set() if has_views else {slug for line in survey.index for slug in (line.slug, *line.others)}
    for page in survey.pages:
        in_body = (slug for _, _, slug in survey.body_links[page.name])
        linked.update(slug for slug in (*page.links, *in_body) if slug != page.slug)
    severity: Severity | None = "info" if has_views else None
    for page in survey.pages:
        if page.slug not in linked:
            yield survey.problem(page.name, "no other page links to this one", severity=severity)


def index(survey: Survey) -> Iterator[Problem]:
    listed = {slug: line for line in survey.index for slug in (line.slug, *line.others)}
    for page in survey.pages:
        if page.slug not in listed:
            yield survey.problem(page.name, "is not in the index", hint=f"add a line with [[{page.slug}]] to {INDEX}")
    unknown = listed.keys() - survey.by_slug.keys()
    if unknown:
        files = {slug_of(path.name) for path in (survey.vault.path / "wiki").rglob("*.md")}
        for slug in sorted(unknown - files - {""}):
            yield survey.problem(INDEX, f"[[{slug}]] has no page", listed[slug].number + 1, severity="warning")


def cross_topic(survey: Survey) -> Iterator[Problem]:
    lines = list({line.slug: line for line in survey.index if line.summary and line.slug in survey.by_slug}.values())
    reported = set()
    for one, other in (*_opposed_by_wording(lines), *_opposed_by_judgement(survey, lines)):
        page, pair = survey.by_slug[one.slug], frozenset((one.slug, other.slug))
        noted = any(section == "contradictions" and to == other.slug for _, section, to in survey.body_links[page.name])
        if not noted and pair not in reported:
            reported.add(pair)
            message = f"“{shorten(one.summary, 100)}” may contradict [[{other.slug}]]: “{shorten(other.summary, 100)}”"
            yield survey.problem(page.name, message)


def _opposed_by_wording(lines: list[IndexLine]) -> Iterator[tuple[IndexLine, IndexLine]]:
    texts = [plain(line.summary) if "\\" in line.summary else line.summary for line in lines]
    for one, partners in likely_partners(texts, texts):
        opposed = (other for other in partners if texts[one] != texts[other] and disagree(texts[one], texts[other]))
        other = next(opposed, None)
        if other is not None:
            yield lines[one], lines[other]


def _opposed_by_judgement(survey: Survey, lines: list[IndexLine]) -> Iterator[tuple[IndexLine, IndexLine]]:
    if survey.reader is None or len(lines) < 2:
        return
    if len(lines) > _MAX_SUMMARIES_FOR_A_MODEL:
        survey.vault.reporter.warn(f"the model compares only the first {_MAX_SUMMARIES_FOR_A_MODEL} summaries")
    shown = {line.slug: line for line in lines[:_MAX_SUMMARIES_FOR_A_MODEL]}
    pages = {slug: [line.summary] for slug, line in shown.items()}
    for dispute in survey.reader.ask(lambda model: model.disputes([text for (text,) in pages.values()], pages)) or ():
        other = shown.get(dispute.page)
        one = next(
            (line for line in shown.values() if line != other and Evidence(line.summary).locate(dispute.quote)), None
        )
        if one and other and Evidence(other.summary).locate(dispute.other_quote):
            yield one, other


def three_way(survey: Survey) -> Iterator[Problem]:
    project, field = survey.vault.project, survey.settings.version_field
    stated = {}
    pointer = read_pointer(project)
    if pointer:
        stated[POINTER] = str(pointer.get("schema_version", "none"))
    if survey.baseline:
        stated[survey.vault.shown(BASELINE)] = survey.baseline.page.text("schema_version") or "none"
        if field not in survey.baseline.page.meta:
            yield survey.problem(BASELINE, f"the config names the version field '{field}', which the baseline lacks")
    for name in _TEMPLATES:
        path, source = f"{project.config.templates_dir}/{name}", override_of(project, name)
        marker = re.search(r"\{# schema (\S{1,20}) #\}", source or "")
        if marker:
            stated[path] = marker[1]
        if source and name == PAGE_TEMPLATE and "headings" not in source:
            yield Problem(path, "the template does not use 'headings', so its sections may not be the schema's")
    for path, version in stated.items():
        if version != SCHEMA_VERSION:
            hint = "'gitkb wiki init' upgrades an older vault; a template is yours to bring up to date"
            yield Problem(path, f"is of schema {version}, and this gitkb writes {SCHEMA_VERSION}", hint=hint)


def version_resolve(survey: Survey) -> Iterator[Problem]:
    for page in survey.pages:
        found, malformed = survey.conflicts[page.name]
        start = page.document.body_line
        for line in malformed:
            hint = "a contradiction is two lines such as: - **This page (2.1.0, Tier A)**: claim (source: raw/...)"
            yield survey.problem(page.name, "this is no side of a contradiction", start + line, hint, "error")
        for conflict in filter(_is_open, found):
            line, (old, new) = start + conflict.one.line, _by_version(conflict)
            sides = f"{old.version} (Tier {old.tier}) and {new.version} (Tier {new.tier})"
            if _supersedes(new, old):
                is_current = survey.baseline and parse_version(new.version) == parse_version(survey.baseline.version)
                remark = ", and is the baseline" if is_current else ""
                message = f"of {sides}, the newer can supersede the older{remark}"
                yield survey.problem(page.name, message, line, "'gitkb wiki lint --yes' records that")
            else:
                hint = "decide, and add a line that starts '**Resolved (DATE)**:'"
                yield survey.problem(page.name, f"{sides} disagree, and a person must decide", line, hint, "error")


def supersessions(survey: Survey) -> list[Supersession]:
    """Puts the widest gap between versions first."""
    found = []
    for page in survey.pages:
        for conflict in filter(_is_open, survey.conflicts[page.name][0]):
            old, new = _by_version(conflict)
            if _supersedes(new, old):
                found.append(Supersession(page, conflict, old, new))
    return sorted(found, key=lambda each: [a - b for a, b in zip(_number(each.old), _number(each.new), strict=True)])


def _is_open(conflict: Conflict) -> bool:
    return not conflict.resolved and UNKNOWN not in (conflict.one.version, conflict.other.version)


def _by_version(conflict: Conflict) -> tuple[Side, Side]:
    old, new = sorted((conflict.one, conflict.other), key=_number)
    return old, new


def _supersedes(new: Side, old: Side) -> bool:
    return _number(new) > _number(old) and new.tier <= old.tier


def _number(side: Side) -> tuple[int, ...]:
    return parse_version(side.version) or ()
