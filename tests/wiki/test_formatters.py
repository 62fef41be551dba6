"""The user's hooks run on the wiki's commits, and a raw still holds what its page said."""

import shutil
from pathlib import Path

import pytest
from wiki.story import LEASES

from gitkb.wiki.storage.log_trailers import log_trailer, logged_lines

TABLE = "<table><tr><th>Quota</th></tr><tr><td>10</td></tr></table>"
REWRITE = """
changed=0
for file in $(git diff --cached --name-only); do
    sed '{edit}' "$file" > .git/edited
    cmp -s .git/edited "$file" || {{ cp .git/edited "$file"; changed=1; {then}; }}
done
exit {status}
"""


HOOK_STYLES = pytest.mark.parametrize(
    ("then", "status"), [('git add "$file"', 0), (":", "$changed")], ids=["adds", "fails"]
)


@HOOK_STYLES
def test_a_raw_that_a_formatter_rewrites_is_not_committed(wiki, then, status):
    wiki.repo.hook("pre-commit", REWRITE.format(edit="s/|---|/| --- |/", then=then, status=status))
    wiki.repo.write("mine.txt", "staged\n")
    wiki.repo.git("add", "mine.txt")
    head = wiki.repo.head()
    assert "skip wiki-vault/raw/" in wiki.run("ingest", wiki.publish(text=[*LEASES, TABLE]), status=1)
    assert wiki.repo.head() == head and wiki.repo.dirty() == "A  mine.txt"


@pytest.mark.parametrize("code", ["x = 1 \ny = 2", "Title\n=======\ntext", "if x:\n \ty = 2"])
@pytest.mark.parametrize("vault", ["wiki", "separate"])
def test_a_hook_that_checks_white_space_lets_a_verbatim_raw_through(request, vault, code):
    wiki = request.getfixturevalue(vault)
    hook = Path(wiki.repo.git("-C", "wiki-vault", "rev-parse", "--absolute-git-dir"), "hooks/pre-commit")
    hook.parent.mkdir(exist_ok=True)
    hook.write_text("#!/bin/sh\nexec git diff-index --check --cached HEAD --\n")
    hook.chmod(0o755)
    assert code in wiki.read(wiki.json("ingest", wiki.publish(text=[*LEASES, f"<pre>{code}</pre>"]))["raw"])
    wiki.assert_sound()


def test_init_adds_a_line_for_a_folder_with_a_space_only_once(bare):
    bare.repo.write(".llm-wiki.json", '{"vault_relative": "team wiki"}')
    bare.repo.write(".prettierignore", "dist\r\n")
    bare.run("init")
    bare.run("init")
    assert (bare.repo.path / ".prettierignore").read_bytes() == b"dist\r\nteam wiki/raw/\r\n"


def test_init_keeps_prettier_off_the_raws_where_it_is_used(wiki):
    assert not (wiki.repo.path / ".prettierignore").exists()
    wiki.repo.write("package.json", '{"devDependencies": {"prettier": "3"}}')
    assert ".prettierignore" in wiki.json("init")["created"]
    assert wiki.json("init")["created"] == [] and wiki.read(".prettierignore") == "wiki-vault/raw/\n"


@HOOK_STYLES
def test_a_formatter_may_restyle_front_matter(wiki, then, status):
    wiki.repo.hook("pre-commit", REWRITE.format(edit='s/^tier: B$/tier: "B"/', then=then, status=status))
    assert 'tier: "B"' in wiki.read(wiki.ingest()["raw"])
    wiki.assert_sound()


@pytest.mark.parametrize(
    "line", ["short", "a few words " * 30 + "end", "see https://example.com/" + "a-b/" * 80, "長い文" * 90]
)
def test_a_log_line_is_folded_and_read_back(line):
    rows = log_trailer(line).split("\n")
    assert max(map(len, rows)) <= 100
    for indent in ("", "    "):
        assert logged_lines("\n".join(indent + row for row in [*rows, *rows, "Other: text"])) == [line, line]


@pytest.mark.skipif(not shutil.which("commitlint"), reason="commitlint is not installed")
def test_commitlint_passes_the_wikis_commits(wiki):
    wiki.configure(
        "[subjects]", 'wiki-refresh = "chore: refresh {slug}"', 'wiki-heartbeat = "chore: note the run of {mode}"'
    )
    base = wiki.repo.head()
    page = {"path": "/docs" + "/a-long-folder" * 9, "title": "How a worker of Heron takes, renews and gives up a lease"}
    wiki.ingest("--watch", **page)
    wiki.publish(text=LEASES[:2], **page)
    assert wiki.json("refresh-watchlist")["updated"]
    wiki.run("ingest", "--feed", wiki.site.serve(page["path"] + "/feed", "<rss><channel/></rss>", "text/xml"))
    wiki.run("synthesize", "lease")
    wiki.run("lint", "--log", status=None)
    assert page["path"] in wiki.log
    rules = Path(shutil.which("commitlint")).resolve().parents[1] / "config-conventional/lib/index.js"
    wiki.repo.run("commitlint", "--config", rules, "--from", base, env={})
