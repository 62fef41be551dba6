import shutil

import pytest

RECORD = """\
# 4. Queue outgoing mail

Date: 2025-03-01

## Status

Accepted

## Context

Sending from [the view](../../shop/views.py) timed checkouts out. See https://example.org/smtp/limits.html and/or ask.

```sh
# Not a heading
```

## Decision

Hand every message to the outbox, which `mailer.py` drains.
"""
KNOWLEDGE = """\
entries:
  - id: "K1"
    status: "active"
    severity: "H"
    summary: "Tags need a reinstall"
    detail: "The version in shop/views.py is cached by an editable install."
  - id: "K2"
    status: "superseded"
    summary: "Parallel writers are refused"
    detail: "Write one after another."
"""
PATH = "docs/adr/0004-mail.md"


@pytest.fixture
def team(repo):
    repo.configure('[recall]\ndocuments = ["docs/adr", ".sdd/session/knowledge.yaml"]')
    repo.commit("docs", files={PATH: RECORD, "shop/views.py": "v = 1\n", "shop/mail/mailer.py": "m = 1\n"})
    return repo


def titles(repo, *command):
    return sorted(hit["title"] for hit in repo.json(*command)["hits"])


def test_a_record_is_found_by_section_and_is_no_lesson(team):
    (hit,) = team.json("search", "outbox")["hits"]
    assert (hit["type"], hit["path"], hit["source"]) == ("document", PATH, f"{PATH}:17")
    assert team.json("show", hit["id"])["body"] == "Hand every message to the outbox, which `mailer.py` drains."
    assert "timed checkouts out" in team.json("show", PATH)["body"]
    assert titles(team, "list", "--type", "document") == [
        "4. Queue outgoing mail › Context",
        "4. Queue outgoing mail › Decision",
    ]
    assert titles(team, "list") == titles(team, "context") == team.pages() == []
    assert team.gitkb("lint").stdout == ""


def test_a_decision_belongs_to_every_file_that_its_record_names(team):
    (hit,) = team.json("context", "shop/mail/mailer.py")["hits"]
    assert team.json("show", hit["id"])["anchors"] == ["shop/views.py", "shop/mail/mailer.py"]
    assert len(titles(team, "context", "shop/views.py")) == 2


def test_a_large_folder_anchors_nothing(team):
    team.commit("many", files={f"lib/{number}.c": "" for number in range(101)})
    team.write("docs/adr/build.md", "# Build\n\nCompile all of lib/ and shop/mail/.\n")
    assert titles(team, "context", "lib/1.c") == []
    assert "Build" in titles(team, "context", "shop/mail/mailer.py")


def test_anchors_follow_a_rename_with_or_without_the_cache(team):
    before = titles(team, "context", "shop/views.py")
    team.git("mv", "shop/views.py", "shop/pages.py")
    team.commit("rename")
    assert titles(team, "context", "shop/pages.py") == before
    shutil.rmtree(team.path / ".git/gitkb")
    assert titles(team, "context", "shop/pages.py") == before


def test_an_edit_a_new_file_and_a_removal_count_at_once(team):
    assert titles(team, "search", "carrier pigeons") == []
    team.write(PATH, b"\xef\xbb\xbf" + RECORD.replace("outbox", "pigeons").replace("\n", "\r\n").encode())
    team.write("docs/adr/new.MD", "Pigeons\n=======\n\nThey are slow.\n")
    team.write("docs/adr/template.md", "# Pigeons\n\nFill this in.\n")
    assert titles(team, "search", "pigeons") == ["4. Queue outgoing mail › Decision", "Pigeons"]
    team.write(".gitkb/config.toml", "format = 1\n")
    assert titles(team, "search", "pigeons") == []


@pytest.mark.parametrize(
    "text",
    [
        RECORD.replace("Accepted", "Accepted\n\nSuperseded by [5. Send at once](0005.md)"),
        "---\nstatus: deprecated\n---\n# Mail\n\nUse the outbox.\n",
        "# Mail\n\n* **Status:** rejected\n\n## Decision\n\nUse the outbox.\n",
    ],
)
def test_a_retired_record_is_doubted(team, text):
    team.write(PATH, text)
    assert [hit["doubts"] for hit in team.json("search", "outbox")["hits"]] == [["superseded"]]
    assert team.gitkb("lint").stdout == ""


def test_sdd_knowledge_is_read_by_entry_even_where_git_ignores_it(team):
    team.commit("ignore", files={".gitignore": ".sdd/\ndocs/adr/draft.md\n"})
    team.write(".sdd/session/knowledge.yaml", KNOWLEDGE)
    team.write("docs/adr/draft.md", "# Parallel writers\n\nPrivate.\n")
    assert "Tags need a reinstall" in titles(team, "context", "shop/views.py")
    assert [hit["doubts"] for hit in team.json("search", "parallel writers")["hits"]] == [["superseded"]]


def test_entries_with_mixed_indents_are_read_and_a_broken_one_is_named(team):
    appended = '- id: "K3"\n  summary: "say "no""\n- id: "K4"\n    summary: "Quote the query string"\n'
    team.write(".sdd/session/knowledge.yaml", KNOWLEDGE + appended)
    assert "knowledge.yaml:11: left out this entry" in team.gitkb("search", "query").stderr
    assert titles(team, "search", "query string reinstall") == ["Quote the query string", "Tags need a reinstall"]


def test_a_broken_file_costs_a_warning_and_a_link_is_not_followed(team, tmp_path):
    team.write(".sdd/session/knowledge.yaml", 'entries: [{"')
    (tmp_path / "private.md").write_text("# The outbox\n\nPrivate.\n")
    (team.path / "docs/adr/link.md").symlink_to(tmp_path / "private.md")
    said = team.gitkb("search", "outbox")
    assert "left out the document .sdd/session/knowledge.yaml" in said.stderr
    assert PATH in said.stdout and "Private" not in said.stdout


def test_a_place_outside_the_repository_is_refused(repo):
    repo.configure('[recall]\ndocuments = ["../notes"]')
    assert "must be a path inside the repository" in repo.gitkb("search", "x", status=1).stderr


def test_the_site_shows_a_record_whole_and_an_entry_alone(team):
    team.write(".sdd/session/knowledge.yaml", KNOWLEDGE)
    assert team.json("site")["documents"] == 3
    pages = [path.read_text() for path in (team.path / ".gitkb/site").glob("*/doc-*.html")]
    assert sum("timed checkouts out" in page and "drains" in page for page in pages) == 1
    assert sum("Write one after another" in page for page in pages) == 1


def test_init_offers_the_usual_folders_and_takes_sdd_knowledge(plain):
    files = {PATH: RECORD, "vendor/x/adr/1.md": RECORD, ".sdd/session/knowledge.yaml": KNOWLEDGE}
    plain.commit("docs", files=files)
    first = plain.json("init")
    assert (first["documents"], first["offered"]) == ([".sdd/session/knowledge.yaml"], ["docs/adr"])
    assert titles(plain, "search", "outbox") == []
    plain.gitkb("init", "--documents")
    assert titles(plain, "search", "outbox") and titles(plain, "search", "reinstall")
    assert plain.json("init")["offered"] == []


@pytest.mark.parametrize(
    ("status", "is_retired"),
    [
        ("## Status\n\n~~Accepted~~ Superseded by 5", True),
        ("Status: ~~Accepted~~ **Deprecated**", True),
        ("## Status: Rejected", True),
        ("## 1. ステータス\n\n非推奨", True),
        ("## Status\n\n~~Rejected~~ Accepted", False),
        ("## Status codes\n\nRejected mail gives 550.", False),
    ],
)
def test_a_status_and_a_decision_are_known_however_they_are_marked_up(team, status, is_retired):
    team.write(
        PATH, f"# Mail\n\n{status}\n\n## 2. Context\n\nshop/views.py is slow.\n\n## 3. Decision:\n\nUse an outbox.\n"
    )
    (hit,) = team.json("search", "outbox")["hits"]
    assert bool(hit["doubts"]) == is_retired
    assert team.json("show", hit["id"])["anchors"] == ["shop/views.py"]


@pytest.mark.parametrize("name", ["shop/台帳.py", "shop/[id]/page.tsx"])
def test_a_file_in_backticks_is_not_taken_for_its_folder(team, name):
    team.commit("docs", files={name: "a = 1\n", PATH: f"# Ledger\n\nNever update rows in `{name}`.\n"})
    assert titles(team, "context", name) == ["Ledger"] and titles(team, "context", "shop/views.py") == []
