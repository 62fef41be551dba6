import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gitkb.wiki.web.urls import is_medium, is_web_url, matches, normalise, origin_of


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://Example.COM/Docs/?utm_source=a&b=2&a=1#top", "https://example.com/Docs?b=2&a=1"),
        ("https://example.com/", "https://example.com/"),
        ("https://example.com", "https://example.com/"),
        ("http://www.example.com:8080/a?source=x&resource=y", "http://www.example.com:8080/a?resource=y"),
        ("https://dev:hunter2@example.com/a", "https://example.com/a"),
    ],
)
def test_normalising(url, expected):
    assert normalise(url) == expected


def test_the_dropped_keys_and_moved_prefixes_are_the_callers():
    assert normalise("https://a.test/x?ref=v2", dropped_keys=[]) == "https://a.test/x?ref=v2"
    moved = {"old.test/en/api": "new.test/docs"}
    assert normalise("https://old.test/en/api/errors", moved=moved) == "https://new.test/docs/errors"
    assert normalise("https://old.test/en/apiary", moved=moved) == "https://old.test/en/apiary"


def test_a_place_matches_whole_hosts_and_folders():
    places = ["docs.example.com", "github.com/acme/"]
    assert matches("https://DOCS.example.com/x", places) and matches("https://github.com/Acme/tool", places)
    assert not matches("https://docs.example.com.other.test/x", places)
    assert not matches("https://github.com/acme-fans/tool", places)
    assert not matches("https://github.com/acme/../other/tool", places)
    assert is_medium("https://dev.medium.com/x") and not is_medium("https://notmedium.com/x")


def test_an_origin_has_one_spelling():
    assert origin_of("https://Example.com/a") == origin_of("https://example.com:443") == "https://example.com:443"


@pytest.mark.parametrize(
    "text", ["ftp://a.test/x", "file:///x", "http://", "http://a.test:x/", "http://[", 3, "a.test"]
)
def test_what_is_no_web_url(text):
    assert not is_web_url(text)


@settings(derandomize=True, deadline=None)
@given(st.text("aB./?&=#@:[]%-_ref"))
def test_normalising_twice_changes_nothing_more(rest):
    once = normalise(f"https://{rest}")
    assert normalise(once) == once
