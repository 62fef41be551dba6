import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitkb import GitkbError, KnowledgeBase
from gitkb.recall.browse import all_entries
from gitkb.recall.indexing.documents import wiki_document
from gitkb.recall.words.passages import best_passage, marked
from gitkb.store.fulltext.index import MAX_QUERY_CHARACTERS

PAGE = "---\ntype: reference\ncategory: data\ntitle: Backups\n---\n\nThey run nightly.\n\n{}\n"
TOKEN = "ghp_" + "aB3dE5" * 6


def search(repo, query, **options):
    return KnowledgeBase.open(repo.path).search(query, **options)


def texts(repo, query, **options):
    return [hit.text for hit in search(repo, query, **options)]


def flush(repo):
    return KnowledgeBase.open(repo.path).flush()


def test_a_lesson_is_found_while_pending_and_once_it_is_a_page(plain):
    plain.learn("Retry idempotent requests with jitter")
    (pending,) = search(plain, "why was the request retried?")
    (path,) = flush(plain).pages
    (page,) = search(plain, "why was the request retried?")
    assert (pending.path, page.path) == (None, path)
    assert (page.id, page.text, page.why) == (pending.id, pending.text, "matches request, retried")


def test_the_explanation_of_a_commit_is_searched_and_the_template_is_not(plain):
    plain.commit("fix: pool\n\nThe log said ECONNRESET.\n\nKnowledge: [PATTERN] Ping a connection before using it\n")
    flush(plain)
    assert [hit.passage for hit in search(plain, "econnreset")] == ["The log said ECONNRESET."]
    assert search(plain, "metadata summary references field") == []


def test_a_hand_edit_and_a_branch_switch_are_seen_at_once(plain):
    plain.write("knowledge/reference-data-backups.md", PAGE.format("Copies go to Glacier."))
    plain.commit_all("Add a page")
    assert texts(plain, "glacier") == ["Copies go to Glacier."]
    plain.git("switch", "-qc", "other")
    plain.write("knowledge/reference-data-backups.md", PAGE.format("Copies go to Tarsnap."))
    assert texts(plain, "glacier") == [] and texts(plain, "tarsnap") == ["Copies go to Tarsnap."]
    plain.commit_all("Edit it\n\nKnowledge: [PATTERN] Rotate the Tarsnap key")
    assert len(search(plain, "tarsnap")) == 2
    plain.git("switch", "-q", "main")
    assert texts(plain, "tarsnap") == [] and texts(plain, "glacier")


@pytest.mark.parametrize("place", ["title: ", "# "])
def test_a_lesson_corrected_on_its_page_is_told_as_corrected(plain, place):
    plain.learn("Allow 30 seconds of clock skew")
    (path,) = flush(plain).pages
    plain.write(path, plain.read(path).replace(f"{place}Allow 30", f"{place}Allow 90"))
    (hit,) = search(plain, "skew")
    assert hit.text == hit.statement == "Allow 90 seconds of clock skew"


@pytest.mark.parametrize("place", ["title: ", "# ", "**"])
def test_a_long_lesson_is_corrected_and_keeps_what_its_title_leaves_out(plain, place):
    rest = ". The tokens of the other region " + "are often late and " * 6 + "get refused"
    plain.learn(f"Allow 30 seconds of clock skew{rest}")
    (path,) = flush(plain).pages
    plain.write(path, plain.read(path).replace(f"{place}Allow 30", f"{place}Allow 90"))
    assert texts(plain, "skew") == [f"Allow 90 seconds of clock skew{rest}"]


def test_a_corrected_heading_brings_no_control_characters(plain):
    plain.learn("Allow 30 seconds of clock skew")
    (path,) = flush(plain).pages
    plain.write(path, plain.read(path).replace("# Allow 30", "# Allow \x1b[1m90\0\u202e"))
    (hit,) = search(plain, "skew")
    assert hit.title == hit.statement == "Allow 90 seconds of clock skew"


def test_a_title_that_is_only_a_label_keeps_the_lesson(plain):
    plain.learn("Allow 30 seconds of clock skew")
    (path,) = flush(plain).pages
    plain.write(path, plain.read(path).replace("title: Allow 30 seconds of clock skew", "title: Tokens"))
    (hit,) = search(plain, "skew")
    assert (hit.title, hit.text) == ("Tokens", "Allow 30 seconds of clock skew")


def test_a_page_saved_on_windows_reads_as_any_other(plain):
    plain.write("knowledge/reference-data-a.md", PAGE.format("Copies go to Glacier."))
    (clean,) = search(plain, "glacier")
    plain.write(
        "knowledge/reference-data-a.md", "\ufeff\n" + PAGE.format("Copies go to Glacier.").replace("\n", "\r\n")
    )
    assert search(plain, "glacier") == [clean]


def test_a_line_added_to_the_buffer_is_found_and_a_discarded_lesson_is_not(plain):
    plain.learn("Vacuum the queue table weekly")
    flush(plain)
    plain.write(".gitkb/buffer.md", "## Knowledge Buffer\n- [INCIDENT] The queue stalled overnight\n")
    hits = {hit.type: hit for hit in search(plain, "queue")}
    assert hits.keys() == {"pattern", "incident"}
    plain.write(f".gitkb/discarded/{hits['pattern'].id}.md", "No longer true.\n")
    assert texts(plain, "queue") == ["The queue stalled overnight"]


def test_twin_pages_give_one_hit(plain):
    plain.learn("Vacuum the queue table weekly")
    (path,) = flush(plain).pages
    plain.write("knowledge/pattern-data-twin.md", plain.read(path))
    assert len(search(plain, "vacuum")) == 1


def test_filters_narrow_a_search_and_name_their_choices(plain):
    plain.plant(
        "a\n\n[PATTERN:api] Cache tokens", "b\n\n[INCIDENT:api] Tokens expired", "c\n\n[INCIDENT:data] Lost tokens"
    )
    assert texts(plain, "token", type="Incident", category="api") == ["Tokens expired"]
    assert len(search(plain, "token", limit=2)) == 2
    assert "pattern, incident, reference, wiki" in plain.gitkb("search", "x", "--type", "note", status=1).stderr
    with pytest.raises(GitkbError, match="over the limit"):
        search(plain, "x" * (MAX_QUERY_CHARACTERS + 1))


def test_a_secret_in_a_pending_lesson_is_never_shown(plain):
    plain.commit(f"fix: deploy {TOKEN}\n\nIt was {TOKEN}.\n\nKnowledge: [INCIDENT] The deploy used {TOKEN} in a URL\n")
    (hit,) = search(plain, "deploy")
    for command in (["search", "deploy"], ["list"], ["show", hit.id], ["context"]):
        printed = plain.gitkb(*command).output + plain.gitkb(*command, "--json").output
        assert "[redacted]" in printed and TOKEN[:12] not in printed


def test_wiki_pages_are_searched_whatever_their_schema(plain):
    body = "# Hot cache\n\nSee [[Index|the index]] for **recent** work. (source: raw/a.md)\n"
    page = f"---\naliases: [Warm start]\n---\n{body}"
    plain.write("wiki-vault/wiki/concepts/Hot Cache.md", page)
    plain.write("wiki-vault/wiki/notes/broken.md", "---\ntitle: a: b\n---\nEviction is lazy.\n")
    plain.write("wiki-vault/wiki/log.md", "Ingested the hot cache.\n")
    (hit,) = search(plain, "warm start")
    assert (hit.type, hit.path) == ("wiki", "wiki-vault/wiki/concepts/Hot Cache.md")
    assert hit.text == "See the index for recent work." and search(plain, "eviction") and not search(plain, "ingested")
    assert "**recent**" in plain.json("show", hit.id)["body"]
    plain.configure("[recall]\nwiki = false")
    assert search(plain, "warm start") == []
    plain.configure("")
    assert search(plain, "warm start") == [hit]
    shutil.rmtree(plain.path / "wiki-vault")
    assert search(plain, "warm start") == []


def test_a_deleted_or_damaged_cache_changes_no_answer(plain):
    for number in range(4):
        plain.learn(f"Index column {number} of the orders table", files={f"{number}.sql": "create index;\n"})
        search(plain, "orders")
    flush(plain)
    plain.git("rm", "-q", "1.sql")
    plain.git("commit", "-qm", "Remove")
    before = search(plain, "index the ordrs")
    (cache,) = (plain.path / ".git/gitkb").glob("recall-*.sqlite")
    cache.write_bytes(b"not a database" * 1000)
    assert search(plain, "index the ordrs") == before and len(before) == 4
    shutil.rmtree(plain.path / ".git/gitkb")
    assert search(plain, "index the ordrs") == before


def test_the_terminal_shows_the_passage_and_the_source(plain):
    commit = plain.commit("fix: pool\n\nThe \x1b[2Jproxy drops idle sockets.\n\nKnowledge: [PATTERN:api] Ping first\n")
    lines = plain.gitkb("search", "idle", "socket").stdout.splitlines()
    assert lines[:2] == ["[pattern:api] Ping first", "  The proxy drops idle sockets."]
    assert "pending" in lines[2] and f"commit {commit[:7]}, Dev" in lines[2]
    assert plain.gitkb("search", "zebra").stdout == "Nothing matches.\n"


def test_a_repository_with_no_commit_can_be_searched(tmp_path, plain):
    empty = type(plain).create(tmp_path / "empty")
    empty.write("knowledge/reference-data-a.md", PAGE.format("Copies go to Glacier."))
    assert texts(empty, "glacier") == ["Copies go to Glacier."]


def test_a_warm_search_imports_nothing_heavy(plain):
    plain.learn("Retry with jitter")
    flush(plain)
    search(plain, "jitter")
    imported = plain.gitkb("search", "jitter", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr.split()
    assert {"pygit2", "yaml", "rich", "filelock", "jinja2", "rapidfuzz", "dataclasses"}.isdisjoint(imported)


def test_the_passage_of_a_long_line_is_the_part_that_matches():
    passage = best_passage("filler " * 500 + "retried twice " + "filler " * 500, ["retry"])
    assert len(passage) < 250 and [piece for piece, is_match in marked(passage, ["retry"]) if is_match] == ["retried"]


@given(st.text("#|`*[]()^!<->\\ \nab", max_size=200))
def test_any_markdown_can_be_indexed(text):
    assert "\n" not in wiki_document("wiki", "notes/a.md", text.encode()).entry.text


def test_lessons_come_and_go_with_the_commits_that_hold_them(plain):
    plain.learn("Vacuum the queue weekly")
    flush(plain)
    assert len(search(plain, "queue")) == 1
    plain.learn("Drain the queue before a deploy")
    plain.learn("Vacuum the queue weekly")
    assert [plain.json("show", hit.id)["occurrences"] for hit in search(plain, "vacuum queue")] == [2, 1]
    plain.git("reset", "-q", "--hard", "HEAD~2")
    assert [plain.json("show", hit.id)["occurrences"] for hit in search(plain, "vacuum queue")] == [1]


def test_a_search_in_the_middle_of_a_flush_leaves_no_pending_twin(plain):
    plain.learn("Vacuum the queue weekly")
    plain.hook("pre-commit", "gitkb search queue")
    flush(plain)
    assert [found.entry.path is None for found in all_entries(plain.project())] == [False]


def test_an_id_or_a_file_name_finds_its_lesson_alone(plain):
    plain.commit("Add\n\n[PATTERN] Round amounts once", files={"pay.py": "a = 1\n"})
    plain.commit("Add\n\n" + "".join(f"[PATTERN] Rule {n}\n" for n in range(20)), files={"other.py": "b = 1\n"})
    base = KnowledgeBase.open(plain.path)
    (hit,) = base.search("pay.py")
    assert [found.text for found in base.search(hit.id)] == ["Round amounts once"]
