"""Goes through the inbox. Nothing in it is ingested unless the user picks it."""

from collections.abc import Sequence
from datetime import date

from gitkb.errors import GitkbError
from gitkb.wiki.approvals import Approvals
from gitkb.wiki.inbox import read_inbox, remove_from_inbox
from gitkb.wiki.modes.ingest import Options, ingester
from gitkb.wiki.modes.jobs import finish_job, run_job
from gitkb.wiki.modes.queue import Discovered, settled_urls
from gitkb.wiki.sources.snapshots import Snapshot
from gitkb.wiki.storage.vault import Vault
from gitkb.wiki.web.errors import SourceError


def review(
    vault: Vault, approvals: Approvals, *, drop: Sequence[str] = (), dry_run: bool = False, model: str | None = None
) -> Discovered:
    """`queued` lists what still waits. `drop` names URLs to remove without ingesting, or is `all`."""
    normalise, result = vault.settings.normalise, Discovered()
    settled = settled_urls(vault)
    # As typed, since a key that normalising drops may matter to the server.
    typed = {normalise(mention.url): mention.url for mention in reversed(read_inbox(vault.project))}
    waiting = [url for url in reversed(typed) if url not in settled]
    unknown = [url for url in drop if url != "all" and normalise(url) not in typed]
    if unknown:
        raise GitkbError(f"{unknown[0]} is not in the inbox", hint="'gitkb wiki review --dry-run' lists it")
    result.declined = [url for url in waiting if "all" in drop or url in map(normalise, drop)]
    batch = waiting[: vault.settings.offers_per_run]
    if batch and approvals.can_answer and not drop and not dry_run:
        urls = [typed[url] for url in batch]
        result.skipped = run_job(vault, "review", lambda: _offer(vault, urls, approvals, model, result), dry_run=False)
    done = {*settled, *result.ingested, *result.declined}
    if not dry_run:
        remove_from_inbox(vault.project, lambda url: normalise(url) in done)
    result.queued = [url for url in waiting if url not in done]
    result.found, result.waiting = len(waiting), len(result.queued)
    return result


def _offer(vault: Vault, urls: list[str], approvals: Approvals, model: str | None, result: Discovered) -> None:
    log = []
    with ingester(vault, approvals, model) as run:
        fetched = run.sources.fetch_plain(urls)
        labels = [_label(url, fetched.get(url)) for url in urls]
        chosen = approvals.choose("Which of these should the wiki ingest?", labels)
        for url in (urls[index] for index in chosen):
            key = vault.settings.normalise(url)
            try:
                answer = fetched.get(url) or run.sources.fetch(url)
                if isinstance(answer, SourceError):
                    raise answer
                run.take(answer, Options())
                result.ingested.append(key)
            except GitkbError as error:
                log.append(f"review fail {key}: {error.message}")
                result.failed.append(key)
                result.details[key] = error.message
    if chosen:
        taken = len(result.ingested)
        totals = f"review: drained={len(urls)} ingested={taken} skipped={len(urls) - taken} ({date.today()})"
        finish_job(vault, "review", [*log, totals])


def _label(url: str, answer: Snapshot | SourceError | None) -> str:
    return f"{url}  {answer.title}" if isinstance(answer, Snapshot) else url
