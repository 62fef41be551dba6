"""ETags and modification times, for conditional requests. Each is good only for the text that came with it."""

import json
import sqlite3
from typing import TYPE_CHECKING

from gitkb.store.cache import uses_cache
from gitkb.store.project import Project
from gitkb.wiki.storage.raws import Raw, body_hash

if TYPE_CHECKING:
    from gitkb.wiki.sources.snapshots import Snapshot

_SCHEMA = "CREATE TABLE IF NOT EXISTS validators (url TEXT PRIMARY KEY, body TEXT, headers TEXT) WITHOUT ROWID"


@uses_cache
def keep_validators(project: Project, snapshot: "Snapshot") -> None:
    row = (snapshot.url, body_hash(snapshot.text), json.dumps(snapshot.validators))
    _database(project).execute("REPLACE INTO validators VALUES (?, ?, ?)", row)


@uses_cache
def validators_of(project: Project, raw: Raw) -> dict[str, str]:
    query = "SELECT headers FROM validators WHERE url = ? AND body = ?"
    row = _database(project).execute(query, (raw.url, body_hash(raw.body))).fetchone()
    return dict(json.loads(row[0])) if row else {}


def _database(project: Project) -> sqlite3.Connection:
    return project.cache.database("validators", _SCHEMA)
