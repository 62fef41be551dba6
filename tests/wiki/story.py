"""Drives `gitkb wiki` in the test's own process, since importing its libraries anew for each command is slow."""

import json
import re
from datetime import date, timedelta

from wiki.website import html

from gitkb.cli.main import main
from gitkb.store import frontmatter

BASELINE = "wiki-vault/wiki/current-baseline.md"
LEASES = [
    "Heron hands every job to one worker under a lease, which the worker renews while it runs.",
    "The default lease of a Heron worker lasts 45 seconds, after which the job returns to the queue.",
    "Jobs must be safe to repeat, because a worker that loses its lease may still finish the job.",
]
CACHING = [
    "Otter evicts the coldest entry of a shard when that shard reaches its memory budget.",
    "An entry written with a deadline disappears at that moment, even if the shard has room.",
]


def days_ago(days):
    return date.today() - timedelta(days=days)


class Wiki:
    def __init__(self, repo, site, capsys):
        self.repo, self.site, self._capsys = repo, site, capsys
        self.path = repo.path / "wiki-vault"

    def run(self, *args, status=0):
        """Gives stdout and stderr together."""
        self._capsys.readouterr()
        try:
            exited = main(["wiki", *map(str, args)])
        except SystemExit as usage:
            exited = usage.code
        self.stdout, self.stderr = self._capsys.readouterr()
        assert "this is a bug" not in self.stderr, self.stderr
        assert status in (None, exited), f"{args} exited {exited}\n{self.stdout}{self.stderr}"
        return self.stdout + self.stderr

    def json(self, *args, status=0):
        self.run(*args, "--json", status=status)
        return json.loads(self.stdout)

    def configure(self, *settings):
        self.repo.configure("\n".join(["[wiki]", "host_interval_seconds = 0", *settings]))

    def trust(self, site=None):
        self.repo.git("config", "--add", "gitkb.trustedOrigin", (site or self.site).url())

    def publish(self, path="/leases", text=LEASES, title="Heron leases", head=""):
        return self.site.serve(path, html(title, *text, head=head))

    def ingest(self, *flags, **page):
        return self.json("ingest", self.publish(**page), *flags)

    def claims(self, **digest):
        file = self.repo.path.parent / "claims.json"
        file.write_text(json.dumps(digest))
        return "--claims", file

    def read(self, path):
        return self.repo.read(path)

    def meta(self, path=BASELINE):
        return frontmatter.parse(self.read(path)).meta

    def section(self, path, heading):
        return self.read(path).partition(f"\n## {heading}\n")[2].partition("\n## ")[0].strip()

    def set(self, path=BASELINE, **fields):
        file = self.repo.path / path
        file.write_bytes(frontmatter.edit(file.read_bytes(), fields))

    def replace(self, path, old, new):
        assert old in self.read(path)
        self.repo.write(path, self.read(path).replace(old, new))

    def files(self, folder):
        return sorted(str(path.relative_to(self.repo.path)) for path in (self.path / folder).rglob("*.md"))

    def findings(self, check=None):
        found = self.json("lint", *(["--check", check] if check else []), status=None)["findings"]
        return [(each["severity"], each["message"]) for each in found]

    def severities(self, check):
        return [severity for severity, _ in self.findings(check)]

    def assert_sound(self):
        assert self.findings("frontmatter,citation,links,raw-changed,index") == []
        assert not self.git("status", "--porcelain")

    def git(self, *args):
        """In whichever repository holds the vault."""
        return self.repo.git("-C", self.path, *args)

    def subjects(self, count):
        return [
            re.sub(r"\d{4}-\d\d-\d\d", "DATE", line) for line in self.git("log", f"-{count}", "--format=%s").split("\n")
        ]

    @property
    def log(self):
        return self.read("wiki-vault/wiki/log.md")


def slug_of(path):
    return path.rpartition("/")[2].removesuffix(".md")
