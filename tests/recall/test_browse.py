from gitkb import KnowledgeBase
from gitkb.recall.browse import all_entries
from gitkb.recall.related import related


def stock(repo):
    repo.learn("Send an idempotency key with every retried payment", tag="PATTERN:api", files={"pay.py": "a = 1\n"})
    repo.learn("Round once, at the end", tag="PATTERN:data", files={"pay.py": "a = 1\nb = 2\n"})
    repo.learn("Pin the timezone in tests", tag="REFERENCE:data")
    KnowledgeBase.open(repo.path).flush()
    repo.learn("A retried payment without an idempotency key billed twice", tag="INCIDENT:api")


def test_list_groups_pages_and_pending_lessons(plain):
    assert plain.gitkb("list").stdout == "Nothing to list.\n"
    stock(plain)
    lines = plain.gitkb("list").stdout.splitlines()
    assert lines[::2] == ["[incident:api]", "[pattern:api]", "[pattern:data]", "[reference:data]"]
    assert lines[1].endswith("billed twice  (pending)")
    assert len(plain.json("list", "--category", "data")["hits"]) == 2 and not plain.json("list", "--doubted")["hits"]


def test_show_takes_a_prefix_or_a_path_and_names_what_is_related(plain):
    stock(plain)
    (hit,) = KnowledgeBase.open(plain.path).search("send")
    shown = plain.json("show", hit.id[:7])
    assert shown == plain.json("show", hit.path) and shown["anchors"] == ["pay.py"]
    assert {other["title"][:9] for other in shown["related"]} == {"A retried", "Round onc"}
    assert "## Metadata" in plain.gitkb("show", hit.id).stdout
    assert "could be any of" in plain.gitkb("show", "k", status=1).stderr
    assert "no page or lesson has the id" in plain.gitkb("show", "../README.md", status=1).stderr


def test_related_entries_are_the_same_for_one_as_for_all(plain):
    stock(plain)
    entries = [found.entry for found in all_entries(plain.project())]
    everything = related(entries)
    assert all(related(entries, [entry.key]) == {entry.key: everything[entry.key]} for entry in entries)
    assert sorted(map(len, everything.values())) == [0, 1, 1, 2]
