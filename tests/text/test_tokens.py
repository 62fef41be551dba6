import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gitkb.text.tokens import keywords, slug, split_identifier, split_words, stem, terms


def test_words_keep_identifiers_whole_and_cut_japanese_at_each_script():
    assert split_words("Don't share an AsyncSession") == ["Do", "not", "share", "an", "AsyncSession"]
    assert split_words("ＵＴＣでｷｬｯｼｭを無効化する") == ["UTC", "で", "キャッシュ", "を", "無効化", "する"]


@pytest.mark.parametrize(
    ("word", "parts"),
    [
        ("parseHTTPHeader_v2", "parse http header v 2"),
        ("JWTs", "jwts"),
        ("__init__", "init"),
        ("größe_max", "grösse max"),
    ],
)
def test_identifiers_split_at_case_digits_and_underscores(word, parts):
    assert split_identifier(word) == parts.split()


@pytest.mark.parametrize(
    "forms",
    ["retry retries retried retrying", "cache caches cached caching", "commit commits committed", "class classes"],
)
def test_inflections_share_a_stem(forms):
    assert len({stem(form) for form in forms.split()}) == 1


def test_short_roots_are_not_mistaken_for_inflections():
    assert [stem(word) for word in ("string", "status", "need", "bus")] == ["string", "status", "need", "bus"]


def test_an_identifier_meets_its_parts_and_its_lower_case_spelling():
    assert set(terms("sqlite session")) <= set(terms("The SQLite AsyncSession"))


def test_keywords_are_readable_and_favour_names():
    text = "Always send an Idempotency-Key with every retried POST, see https://example.com/why"
    assert keywords(text, 3) == ["Idempotency-Key", "retried", "POST"]
    assert keywords("キャッシュの無効化はコミット後に行う") == ["キャッシュ", "無効化", "コミット"]
    assert keywords("Keep __init__.py empty") == ["__init__.py", "empty"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don't cache the café's menu!", "do-not-cache-cafe-menu"),
        ("Retrying a POST to the billing service on a gateway timeout is not safe", "not-safe"),
        ("POSTを自動で再送しない", "not-post"),
    ],
)
def test_a_slug_never_says_the_opposite(text, expected):
    assert slug(text).endswith(expected)


def test_a_text_with_no_ascii_word_has_no_slug():
    assert slug("日時は保存する") == ""


@settings(derandomize=True, deadline=None)
@given(
    st.text() | st.lists(st.sampled_from(["not", "of", "x" * 30, "cache", "キー"])).map(" ".join), st.integers(8, 60)
)
def test_any_text_gives_a_valid_slug_and_keywords(text, limit):
    name = slug(text, limit)
    assert len(name) <= limit and re.fullmatch("([a-z0-9]+(-[a-z0-9]+)*)?", name)
    assert len(keywords(text)) <= 6 and all(terms(text))
