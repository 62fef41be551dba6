from datetime import date

import pytest
from wiki.story import BASELINE, CACHING, LEASES, days_ago, slug_of
from wiki.website import published

from gitkb.wiki.lint import RULES
from support import CHECKOUT

INDEX = "wiki-vault/wiki/index.md"


@pytest.fixture
def done(wiki):
    return wiki.ingest()


@pytest.fixture
def page(done):
    return done["pages"][0]


def dispute(wiki, page, *sides):
    raw = wiki.meta(page)["sources"][0]
    lines = [f"- **This page ({side})**: “{LEASES[0]}” (source: {raw})" for side in sides]
    wiki.replace(page, "None so far.", "\n".join(lines))


def test_every_check_is_documented_and_an_unknown_one_lists_them(wiki):
    listed, documented = (
        wiki.run("lint", "--check", "nonsense", status=1),
        (CHECKOUT / "docs/wiki-checks.md").read_text(),
    )
    assert len(RULES) == 22 and all(rule.name in listed and f"| `{rule.name}` |" in documented for rule in RULES)


@pytest.mark.parametrize(
    ("check", "field", "quiet", "firing", "severity"),
    [
        ("updated", "updated", days_ago(30), days_ago(31), "warning"),
        ("stale", "stale", False, True, "error"),
        ("confidence", "confidence", 0.7, 0.5, "info"),
        ("watch-fetch-failed", "fetch_status", "ok", "failed", "warning"),
        ("frontmatter", "tier", "A", "C", "error"),
        ("frontmatter", "version", "1.10", "soon", "error"),
        ("frontmatter", "confidence", 1, 7, "error"),
        ("frontmatter", "title", "Mine", None, "error"),
        ("frontmatter", "feed_url", "https://a.test/feed", "file:///feed", "error"),
        ("links", "links", [], ["never-mentioned"], "error"),
    ],
)
def test_checks_of_a_pages_field(wiki, page, check, field, quiet, firing, severity):
    for value, expected in ((quiet, []), (firing, [severity])):
        wiki.set(page, **{field: value})
        assert wiki.severities(check) == expected


def test_version(wiki, page):
    wiki.set(version="2.1.143", updated=date.today())
    for version, expected in (("unknown", []), ("2.1.9", []), ("2.0.5", ["warning"]), ("3.1.143", ["error"])):
        wiki.set(page, version=version)
        assert wiki.severities("version") == expected
    wiki.set(page, version="2.1.9")
    wiki.configure('version_drift = "patch"')
    assert wiki.severities("version") == ["warning"]


def test_baseline(wiki):
    for age, expected in ((59, []), (60, ["warning"]), (90, ["warning"]), (91, ["error"])):
        wiki.set(updated=days_ago(age))
        assert wiki.severities("baseline") == expected
    wiki.set(updated=date.today(), migration_pending="oops")
    assert wiki.severities("baseline") == ["error"]
    (wiki.repo.path / BASELINE).unlink()
    assert [severity for severity, _ in wiki.findings()] == ["error"]


@pytest.mark.parametrize(
    ("check", "limit", "work"),
    [
        ("last-tier-a-refresh", 7, {"tier": "A"}),
        ("last-discover-tier-a-run", 14, {}),
        ("last-refresh-watchlist-run", 7, {"watch": True}),
        ("last-discover-watchlist-run", 14, {"feed_url": "https://a.test/feed"}),
    ],
)
def test_heartbeats(wiki, page, check, limit, work):
    assert wiki.severities(check) == []
    wiki.set(page, **work)
    wiki.configure('sitemaps = ["https://a.test/sitemap.xml"]')
    assert wiki.severities(check) == ["info"]
    for value, expected in ((days_ago(limit), []), (days_ago(limit + 1), ["warning"]), ("lately", ["error"])):
        wiki.set(**{check.replace("-", "_"): value})
        assert wiki.severities(check) == expected


def test_orphan_reads_whole_bodies(wiki, page):
    assert wiki.severities("orphan") == ["info"]
    link = f"[[sources/{slug_of(page)}#Summary|the leases]] and [[self]]"
    wiki.repo.write("wiki-vault/wiki/concepts/self.md", "text\n" * 99 + link)
    assert [each["path"] for each in wiki.json("lint", "--check", "orphan")["findings"]] == [
        "wiki-vault/wiki/concepts/self.md"
    ]


def test_a_tracked_index(separate):
    page = separate.ingest()["pages"][0]
    assert separate.findings("index,orphan") == []
    separate.replace(INDEX, slug_of(page), "elsewhere]] beside the [[overview")
    assert separate.severities("index") == ["warning", "error"] and separate.severities("orphan") == ["warning"]


def test_source_date_stale(wiki):
    wiki.ingest(head=published(days_ago(180)))
    wiki.ingest(path="/undated", text=CACHING[:1])
    assert wiki.severities("source-date-stale") == []
    wiki.ingest(path="/old", text=CACHING[1:], head=published(days_ago(181)))
    assert wiki.severities("source-date-stale") == ["info"]


def test_cross_topic(wiki):
    def summarise(name, text):
        wiki.repo.write(f"wiki-vault/wiki/concepts/{name}.md", f"# {name}\n\n{text}\n")

    summarise("a", "Commit generated lock files to the repository.")
    summarise("b", "Commit generated documentation to the website.")
    assert wiki.severities("cross-topic") == []
    summarise("c", "Never commit generated lock files to the repository.")
    ((severity, message),) = wiki.findings("cross-topic")
    assert severity == "info" and "[[c]]" in message


def test_synthesis_stale(wiki, page):
    synthesis = wiki.json("synthesize", "Heron lease")["pages"][0]
    assert wiki.severities("synthesis-stale") == []
    wiki.set(synthesis, updated=days_ago(1), links=[])
    assert "gitkb wiki synthesize 'Heron lease'" in wiki.run("lint", "--check", "synthesis-stale")


def test_three_way(wiki):
    shipped = (CHECKOUT / "templates/wiki/page.md").read_text()
    wiki.repo.write(".gitkb/templates/wiki/page.md", shipped + "\n## Our questions\n")
    assert wiki.severities("three-way") == [] and "## Our questions" in wiki.read(wiki.ingest()["pages"][0])
    wiki.repo.write(".gitkb/templates/wiki/page.md", shipped.replace("1.11.0", "1.9.0"))
    wiki.set(schema_version="1.10.0")
    wiki.configure('version_field = "cc_version"')
    assert wiki.severities("three-way") == ["warning"] * 3


@pytest.mark.parametrize(
    ("sides", "expected"),
    [
        (("2.0.5, Tier B", "2.1.143, Tier A"), ["info"]),
        (("2.10.0, Tier B", "2.9.0, Tier B"), ["info"]),
        (("2.0.5, Tier A", "2.1.0, Tier B"), ["error"]),
        (("2.1.0, Tier A", "2.1.0, Tier A"), ["error"]),
        (("unknown, Tier A", "2.1.0, Tier A"), []),
        (("last week", "2.1.0, Tier A"), ["error"]),
    ],
)
def test_version_resolve(wiki, page, sides, expected):
    dispute(wiki, page, *sides)
    assert wiki.severities("version-resolve") == expected


def test_a_resolution_needs_approval_and_settles_only_its_own_contradiction(wiki, page):
    dispute(wiki, page, "1.0.0, Tier B", "2.0.0, Tier A", "2.0.0, Tier A", "2.0.0, Tier B")
    wiki.set(page, updated=days_ago(3))
    head, meta = wiki.repo.commit_all("Dispute"), wiki.meta(page)
    assert wiki.severities("version-resolve") == ["info", "error"] and wiki.repo.head() == head
    wiki.run("lint", "--yes", status=1)
    assert f"**Resolved ({date.today()})**: superseded (1.0.0→2.0.0, Tier A is newer)" in wiki.read(page)
    assert wiki.meta(page) == meta and wiki.subjects(1) == ["chore: llm-wiki lint resolve (DATE)"]
    assert wiki.severities("version-resolve") == ["error"] and f"Resolved: `{slug_of(page)}`" in wiki.log


def test_japanese_sides_are_read_and_resolved_on_a_terminal(wiki, page):
    raw = wiki.meta(page)["sources"][0]
    sides = (f"- **本ページ（{side}）**: 主張（出典: {raw}）。" for side in ("2.0.5・Tier B", "2.1.143・Tier A"))
    wiki.replace(page, "## Contradictions\n\nNone so far.", "## 矛盾\n\n" + "\n".join(sides) + "\n- 評価: 未定")
    wiki.configure('language = "ja"')
    session = wiki.repo.terminal("wiki", "lint")
    session.expect("v_old=2.0.5 Tier B")
    session.send(" \r")
    session.read()
    assert wiki.section(page, "矛盾").endswith("時系列解決（2.0.5→2.1.143、Tier A が新）")


def test_citation(wiki, page):
    raw, other = wiki.meta(page)["sources"][0], wiki.ingest(path="/o", text=CACHING)["raw"].removeprefix("wiki-vault/")
    sound = wiki.read(page)
    edits = [
        (sound.replace("45 seconds", "45  seconds").replace("\n", "\r\n"), []),
        (sound + "\n```\n- “Not a claim” (source: raw/x.md)\n```\n", []),
        (sound.replace("45 seconds", "46 seconds"), ["error"]),
        (sound + "- A claim (source: raw/../../README.md)\n", ["error"]),
        (sound + f"- “{CACHING[0]}” (source: {other})\n", ["error"]),
        (sound.replace(f"sources: [{raw}]", f"sources: [{raw}, {other}]"), ["error"]),
        (sound + f"- A claim without a quote (source: {raw})\n", ["warning"]),
    ]
    for text, expected in edits:
        wiki.repo.write(page, text)
        assert wiki.severities("citation") == expected, text


def test_links_in_the_body_must_be_listed_but_need_not_exist(wiki, page):
    wiki.replace(page, "None so far.", "See [[Not-Yet|this]], but not `[[ -f x ]]` or ![[chart.png]].")
    assert wiki.severities("links") == ["error"]
    wiki.set(page, links=["not-yet"])
    assert wiki.severities("links") == []


def test_raw_changed(wiki, done):
    raw = done["raw"]
    wiki.set(raw, published_at=date(2024, 3, 1))
    wiki.repo.write(raw, wiki.read(raw).replace("\n", " \r\n"))
    assert wiki.severities("raw-changed") == []
    wiki.replace(raw, "45 seconds", "46 seconds")
    wiki.repo.commit_all("Tamper")
    assert wiki.severities("raw-changed") == ["error"]
    wiki.replace(raw, "46 seconds", "45 seconds")
    assert wiki.severities("raw-changed") == []


def test_files_of_another_schema_are_reported_without_a_crash(wiki):
    files = {
        "Hot Cache.md": "---\ntype: idea\nsources:\nlinks: {a: b}\ntitle: [x]\nupdated: 2026-13-45\n---\n",
        "broken.md": "---\ntitle: a: b\n---\n",
        "binary.md": b"\xff\x00\xfe",
        "huge.md": "x" * 1_100_000,
    }
    for name, contents in files.items():
        wiki.repo.write(f"wiki-vault/wiki/concepts/{name}", contents)
    found = wiki.json("lint", status=1)["findings"]
    assert {each["path"].rpartition("/")[2] for each in found if each["check"] == "frontmatter"} == set(files)
    assert not wiki.json("query", "lease")["covered"] and wiki.ingest()["commit"]


def test_lint_commits_only_with_log(wiki, page):
    wiki.set(page, stale=True)
    head = wiki.repo.head()
    wiki.run("lint", status=1)
    assert wiki.repo.head() == head
    wiki.run("lint", "--log", status=1)
    assert (
        "error 1 / warning 0 / info 1" in wiki.log and "By check: orphan=1, updated=0, version=0, stale=1" in wiki.log
    )
    assert wiki.repo.dirty() == f" M {page}"


def test_pre_commit_checks_what_is_staged(wiki, done, page):
    repo = wiki.repo.adopt()

    def refusal():
        repo.git("add", "-A")
        output = repo.run("git", "commit", "-qm", "Edit", status=1).output
        repo.git("reset", "-q", "--hard")
        return output

    wiki.replace(page, "45 seconds", "46 seconds")
    assert "[citation]" in refusal()
    wiki.set(done["raw"], body_sha256=None)
    wiki.replace(done["raw"], "# Heron", "# Egret")
    assert "[raw-changed]" in refusal()
    (repo.path / done["raw"]).unlink()
    assert "still cites it" in refusal()
    wiki.set(page, confidence=0.9)
    repo.git("add", page)
    wiki.replace(page, "45 seconds", "46 seconds")
    assert repo.json("lint", "--staged", "--check", "citation")["findings"] == []
    repo.git("reset", "-q", "--hard")
    repo.git("rm", "-q", page, done["raw"])
    repo.git("commit", "-qm", "Remove the source whole")
