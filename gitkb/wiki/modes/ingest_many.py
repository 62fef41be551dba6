"""Ingests several targets, or folders: one commit for each source, and one that fails stops no other."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from gitkb.errors import GitkbError
from gitkb.wiki.approvals import Approvals
from gitkb.wiki.modes.ingest import Ingested, Options, ingester
from gitkb.wiki.sources.local_files import documents_in
from gitkb.wiki.storage.vault import Vault
from gitkb.wiki.web.urls import is_web_url, without_password
from gitkb.wiki.writing.change import writing


@dataclass
class Batch:
    """`raw`, `pages` and `commit` read as they do for one target."""

    raw: str | None = None  # the last one
    pages: list[str] = field(default_factory=list)
    commit: str | None = None  # the last one made
    sources: dict[str, Ingested] = field(default_factory=dict)  # by target
    failed: dict[str, str] = field(default_factory=dict)  # the reason, by target

    def add(self, target: str, done: Ingested) -> None:
        self.sources[target] = done
        self.raw = done.raw
        self.pages += [page for page in done.pages if page not in self.pages]
        self.commit = done.commit or self.commit


def is_folder(target: str) -> bool:
    return not is_web_url(target) and os.path.isdir(target)


def ingest_many(vault: Vault, targets: Sequence[str], options: Options, *, yes: bool, model: str | None) -> Batch:
    """Asks nothing, since the user has named them all."""
    options.check()
    if options.claims:
        raise GitkbError("claims are about one source", hint="name one URL or file with --claims")
    named: list[str] = []
    for target in targets:
        named += map(str, documents_in(vault, Path(target))) if is_folder(target) else [target]
    named = list(dict.fromkeys(named))
    batch = Batch()
    with writing(vault, "ingest"), ingester(vault, Approvals(yes=yes), model) as run:
        run.offer_migrations()
        for target in vault.reporter.track(named, "Ingesting", len(named)):
            shown = without_password(target) if is_web_url(target) else target
            try:
                batch.add(shown, run.from_user(target, options))
            except (GitkbError, OSError) as error:
                batch.failed[shown] = str(error)
    return batch
