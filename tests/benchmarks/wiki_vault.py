"""Builds large vaults quickly, for the wiki's benchmarks."""

import os
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from gitkb.wiki.reader import Reader
from gitkb.wiki.sources.snapshots import Snapshot
from gitkb.wiki.storage.vault import Vault
from gitkb.wiki.web.dates import Dates
from gitkb.wiki.writing.change import Change
from gitkb.wiki.writing.compiler import Compiler, open_source, store
from support import Repo


def new_wiki(path, settings=""):
    repo = Repo.create(path)
    os.environ.update(repo.env)
    repo.commit("Start", files={"README.md": "hello\n"})
    repo.adopt()
    repo.configure(f"[wiki]\n{settings}")
    repo.gitkb("wiki", "init")
    repo.commit_all("Start the wiki")
    return repo


def fill(repo, sources, **fields):
    """Compiles each (slug, title, text, url) as ingest would, but with no links between them and in one commit."""
    vault = Vault.open(repo.project())
    vault.settings = vault.settings._replace(links_per_source=0)
    reader = Reader(vault, "none")
    for slug, title, text, url in sources:
        change = Change(vault)
        page = open_source(change, slug, title, "B")
        page.fields |= fields
        Compiler(change, reader).compile(page, store(change, Snapshot(title, text, Dates(), "http", url), slug))
        for name, contents in change.files().items():
            (vault.path / name).write_bytes(contents)
    repo.commit_all("Fill the wiki")
