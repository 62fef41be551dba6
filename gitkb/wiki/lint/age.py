"""Rules about what may have gone out of date."""

import shlex
from collections.abc import Callable, Iterator

from gitkb.errors import GitkbError
from gitkb.store.lint import Problem, Severity
from gitkb.wiki.lint.survey import Survey
from gitkb.wiki.location import BASELINE
from gitkb.wiki.reading.versions import UNKNOWN, parse_version
from gitkb.wiki.settings import DRIFTS
from gitkb.wiki.storage.baseline import FEED_QUEUE, HEARTBEATS, MIGRATIONS, REGISTRY, TIER_A_QUEUE, Baseline
from gitkb.wiki.storage.pages import iso_day
from gitkb.wiki.storage.vault import INDEX


def updated(survey: Survey) -> Iterator[Problem]:
    for page in survey.pages:
        age = survey.age(page.updated)
        if age > survey.settings.updated_days:
            yield survey.problem(page.name, f"last compiled {age} days ago", page.document.line_of("updated"))


def version(survey: Survey) -> Iterator[Problem]:
    field, depth = survey.settings.version_field, DRIFTS.index(survey.settings.version_drift) + 1
    if survey.baseline is None:
        return
    current = parse_version(survey.baseline.version)
    if not current:
        return
    for page in survey.pages:
        own = parse_version(page.word(field))
        if own and own[:depth] != current[:depth]:
            message = f"describes version {page.version(field)}, and the baseline is {survey.baseline.version}"
            severity: Severity | None = "error" if own[0] != current[0] else None
            yield survey.problem(page.name, message, page.document.line_of(field), severity=severity)


def stale(survey: Survey) -> Iterator[Problem]:
    for page in [*survey.pages, *([survey.baseline.page] if survey.baseline else [])]:
        if page.flag("stale"):
            hint = "check it against its source, then set 'stale: false'"
            yield survey.problem(page.name, "is marked stale", page.document.line_of("stale"), hint)


def confidence(survey: Survey) -> Iterator[Problem]:
    for page in survey.pages:
        if page.confidence is not None and page.confidence < survey.settings.min_confidence:
            line = page.document.line_of("confidence")
            yield survey.problem(page.name, f"confidence is only {page.confidence:g}", line)


def baseline(survey: Survey) -> Iterator[Problem]:
    try:
        found = survey.baseline or Baseline.read(survey.vault)
        for field in (MIGRATIONS, TIER_A_QUEUE, FEED_QUEUE, REGISTRY):
            found.entries(field)
    except GitkbError as error:
        yield survey.problem(BASELINE, error.message, hint=error.hint)
        return
    page, line = found.page, found.page.document.line_of("updated")
    age = survey.age(page.updated)
    if page.updated is None and found.version != UNKNOWN:
        yield survey.problem(BASELINE, "'updated' must be a date such as 2025-03-01", line)
    elif page.updated and age >= survey.settings.baseline_warning_days:
        severity: Severity = "error" if age > survey.settings.baseline_error_days else "warning"
        hint = "confirm the version with 'gitkb wiki init --baseline VERSION'"
        yield survey.problem(BASELINE, f"the baseline is {age} days old", line, hint, severity)


def synthesis_stale(survey: Survey) -> Iterator[Problem]:
    syntheses = [page for page in survey.pages if page.type == "synthesis" and page.sources]
    source_pages = {raw: page for page in survey.pages if syntheses and page.type == "source" for raw in page.sources}
    for page in syntheses:
        reached = filter(None, [*map(source_pages.get, page.sources), *map(survey.by_slug.get, page.links)])
        newer = sorted(
            {other.slug for other in reached if other.updated and page.updated and other.updated > page.updated}
        )
        if newer:
            hint = f"run: gitkb wiki synthesize {shlex.quote(page.text('theme') or page.title)}"
            if page.is_judged:
                hint = f"a judge wrote it, so have one {hint} --claims FILE"
            yield survey.problem(page.name, f"is older than {', '.join(newer)}", page.document.line_of("updated"), hint)


def heartbeat(mode: str) -> Callable[[Survey], Iterator[Problem]]:
    def check(survey: Survey) -> Iterator[Problem]:
        if survey.baseline is None:
            return
        page, field, settings = survey.baseline.page, HEARTBEATS[mode], survey.settings
        line = page.document.line_of(field)
        hint = f"run 'gitkb wiki {mode}'; 'gitkb wiki schedule' helps to do so daily"
        limit = settings.refresh_days if mode.startswith("refresh") else settings.discover_days
        day = iso_day(page.text(field))
        if page.meta.get(field) is None or page.word(field) == "never":
            if _has_work(survey, mode):
                yield survey.problem(BASELINE, f"{mode} has never run", line, hint, "info")
        elif day is None:
            yield survey.problem(BASELINE, f"'{field}' must be a date, or never", line, severity="error")
        elif survey.age(day) > limit:
            yield survey.problem(BASELINE, f"{mode} last ran {survey.age(day)} days ago", line, hint)

    return check


def _has_work(survey: Survey, mode: str) -> bool:
    sources = (page for page in survey.pages if page.type == "source")
    if mode == "refresh-tier-a":
        return any(page.tier == "A" for page in sources)
    if mode == "refresh-watchlist":
        return any(page.flag("watch") and page.tier == "B" for page in sources)
    if mode == "discover-tier-a":
        return bool(survey.settings.sitemaps or survey.settings.github_files)
    is_registered = survey.baseline is not None and bool(survey.baseline.page.meta.get(REGISTRY))
    return is_registered or any(page.text("feed_url") for page in sources)


def watch_fetch_failed(survey: Survey) -> Iterator[Problem]:
    for page in survey.pages:
        if page.word("fetch_status") == "failed" and page.type == "source":
            hint = "if the source has gone for good, remove 'watch' and 'fetch_status'"
            yield survey.problem(page.name, "its last refresh failed", page.document.line_of("fetch_status"), hint)


def source_date_stale(survey: Survey) -> Iterator[Problem]:
    for line in survey.index:
        age = survey.age(iso_day(line.freshness))
        if age > survey.settings.old_source_days:
            page = survey.by_slug.get(line.slug)
            message = f"the newest source of [[{line.slug}]] dates from {line.freshness}, {age} days ago"
            yield survey.problem(page.name, message) if page else survey.problem(INDEX, message, line.number + 1)
