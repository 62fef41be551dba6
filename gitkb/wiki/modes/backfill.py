"""Fills in the dates that raws lack. Their bodies are not touched."""

from contextlib import nullcontext
from dataclasses import dataclass, field
from datetime import date

from gitkb.store import frontmatter
from gitkb.wiki.sources.snapshots import Snapshot, Sources
from gitkb.wiki.storage.catalog import Catalog
from gitkb.wiki.storage.raws import Raw, date_fields
from gitkb.wiki.storage.vault import Vault
from gitkb.wiki.web.dates import Dates
from gitkb.wiki.web.errors import SourceError
from gitkb.wiki.writing.change import Change, commit_log, writing

_SUBJECT = "chore: backfill raw date metadata ({date})"


@dataclass
class Backfilled:
    scanned: int = 0
    filled: dict[str, dict[str, object]] = field(default_factory=dict)
    unknown: list[str] = field(default_factory=list)
    commit: str | None = None


def backfill_dates(vault: Vault, *, dry_run: bool = False) -> Backfilled:
    with nullcontext() if dry_run else writing(vault, "ingest"), Sources(vault) as sources:
        change, catalog = Change(vault), Catalog(vault)
        raws = list(filter(None, map(vault.raw, catalog.raws())))
        result = Backfilled(scanned=len(raws))
        lacking = [raw for raw in raws if not (raw.dates.published and raw.dates.modified)]
        targets = [raw for raw in lacking if _can_fetch(change, sources, raw)]
        fetched = sources.fetch_plain(raw.url for raw in targets)
        for raw in targets:
            fields = _new_fields(vault, raw, fetched[raw.url])
            if fields:
                change.write(raw.name, frontmatter.edit(vault.data(raw.name) or b"", fields))
                result.filled[vault.shown(raw.name)] = fields
                for page in catalog.citing(raw.name):
                    change.open(page.name)  # its line in the index shows the freshness
            else:
                result.unknown.append(vault.shown(raw.name))
        if not dry_run:
            counts = (
                f"scanned={len(raws)} targets={len(targets)} filled={len(result.filled)} unknown={len(result.unknown)}"
            )
            line = f"backfill-dates: {counts} ({date.today()})"
            change.log(line)
            result.commit = change.commit("backfill", _SUBJECT)
            if result.commit is None:
                commit_log(vault, "backfill-dates", _SUBJECT, line)
    return result


def _can_fetch(change: Change, sources: Sources, raw: Raw) -> bool:
    if not raw.url:
        change.log(f"backfill: no source_url {raw.name}")
    elif sources.is_external(raw.url):
        change.log(f"backfill: medium skipped (needs Playwright re-ingest) {raw.name}")
    return bool(raw.url) and not sources.is_external(raw.url)


def _new_fields(vault: Vault, raw: Raw, answer: Snapshot | SourceError) -> dict[str, object]:
    if isinstance(answer, SourceError):
        vault.reporter.warn(f"{vault.shown(raw.name)}: {answer.message}")
        return {}
    # A change made after the snapshot was taken says nothing of the text in it.
    latest = date.max if raw.has_text(answer.text) else raw.fetched or date.max
    days = (answer.dates.published, answer.dates.modified)
    found = Dates(*(each if each and each.day <= latest else None for each in days))
    old, new = date_fields(raw.dates), date_fields(raw.dates.completed_by(found))
    return {key: value for key, value in new.items() if value != old[key]}
