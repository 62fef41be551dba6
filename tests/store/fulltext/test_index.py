import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitkb.store.fulltext.index import FULLTEXT_SCHEMA, MAX_QUERY_CHARACTERS, FullText

DOCUMENTS = {
    "retry": "Retry idempotent requests with exponential backoff",
    "orm": "Set expireOnCommit to false for async sessions",
    "cache": "キャッシュの無効化はトランザクション確定後に行う",
    "login": "Authentication has a timeout of ten seconds",
    "menu": "The café menu is configured at start",
    "node": "Node.js webhooks need a sign-in to deduplicate, since 5db429ab",
    "c++": "In C++17 a moved vector is valid",
    "c#": "C# swallows the exception",
}


def filled(documents):
    db = sqlite3.connect(":memory:")
    db.executescript(FULLTEXT_SCHEMA)
    index = FullText(db)
    for key, text in documents.items():
        index.add(key, text, "", labels=[key[0]])
    return index


def keys(index, query, **options):
    return [match.key for match in index.search(query, **options)]


@pytest.mark.parametrize(
    ("query", "key"),
    [
        ("why was my request retried?", "retry"),
        ("exponental bakoff", "retry"),
        ("xeponential", "retry"),
        ("expire_on_commit", "orm"),
        ("ｅｘｐｉｒｅ", "orm"),
        ("ｷｬｯｼｭ", "cache"),
        ("無効", "cache"),
        ("auth", "login"),
        ("time out", "login"),
        ("nodejs", "node"),
        ("signin", "node"),
        ("webhok", "node"),
        ("dedupe", "node"),
        ("5db429ab", "node"),
        ("C++", "c++"),
        ("c#で", "c#"),
        ("CAFE", "menu"),
        ("configuration", "menu"),
        ('backoff AND "NEAR(* -title:', "retry"),
    ],
)
def test_a_query_finds_its_document_alone(query, key):
    assert keys(filled(DOCUMENTS), query) == [key]


def test_a_stray_character_or_particle_is_no_match():
    assert keys(filled(DOCUMENTS), "銀行の名前は") == []


def test_the_parts_of_a_hash_are_no_words():
    assert keys(filled(DOCUMENTS), "db 429") == []


def test_feedback_lifts_what_reads_like_the_best_match_and_never_past_it():
    texts = {"best": "pool pool connection proxy", "a": "pool table cue", "b": "pool connection proxy"}
    index = filled(texts | {f"twin{n}": "pool swimming lane" for n in range(3)})
    matches = index.search("pool")
    assert [match.key for match in matches[:3]] == ["best", "a", "b"]
    assert [match.key for match in index.with_feedback(matches)[:2]] == ["best", "b"]


def test_typos_can_be_left_uncorrected():
    assert keys(filled(DOCUMENTS), "bakoff", typos=False) == []


def test_a_match_says_which_words_it_holds_and_how_much_of_the_query_they_are():
    index = filled(DOCUMENTS)
    (whole,), (part,) = index.search("Retrying bakoff"), index.search("backoff zebra giraffe")
    assert (whole.words, whole.coverage) == (["Retrying", "backoff"], 1)
    assert part.words == ["backoff"] and part.coverage < 1 / 3


def test_japanese_matches_are_named_in_whole_stretches():
    (match,) = filled(DOCUMENTS).search("キャッシュが無効です")
    assert match.words == ["キャッシュ", "無効"]


def test_labels_narrow_a_search():
    assert keys(filled(DOCUMENTS), "backoff timeout", labels=["l"]) == ["login"]


def test_an_edited_index_answers_as_a_fresh_one_does():
    edited = filled({"old": "backoff bakoff", **dict(reversed(DOCUMENTS.items())), "orm": "timeout"})
    edited.remove("old")
    edited.add("orm", DOCUMENTS["orm"], "")
    assert edited.search("bakoff timeout sessions") == filled(DOCUMENTS).search("bakoff timeout sessions")


def test_only_the_start_of_a_huge_query_is_read():
    assert keys(filled(DOCUMENTS), "backoff " + "zz " * MAX_QUERY_CHARACTERS + "timeout") == ["retry"]


@given(st.text(st.characters(exclude_categories=())), st.text())
def test_no_query_and_no_document_is_syntax(query, text):
    assert all(match.score > 0 for match in filled({"one": text, "two": query[::2]}).search(query))


def test_documents_of_one_transaction_are_written_as_one_segment():
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript(FULLTEXT_SCHEMA)
        with db:
            for number in range(3):
                FullText(db).add(str(number), "Retry", "with jitter")
        assert db.execute("SELECT count(DISTINCT segid) FROM fulltext_idx").fetchone() == (1,)
