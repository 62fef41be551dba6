import pytest

from gitkb.text.urls import find_urls, without_urls


@pytest.mark.parametrize(
    "sentence", ["See {}.", "(see {})", "**{}**", "{}を参照", "[it]({})", "<{}>", "`{}`", "'{}'", "「{}」", "{}、次"]
)
@pytest.mark.parametrize(
    "url",
    [
        "https://example.com/a?b=1#c",
        "https://example.com/a?tags[]=git",
        "http://[2001:db8::1]:8080/a",
        "https://example.com/wiki/Git_(software)",
        "https://example.com/wiki/冪等",
        "https://example.com/wiki/C言語",
        "https://example.com/wiki/書き込み_(計算機)",
        "https://example.com/wiki/Café#Größe",
    ],
)
def test_a_url_ends_where_a_reader_would_end_it(sentence, url):
    assert find_urls(sentence.format(url)) == [url]


@pytest.mark.parametrize("url", ["https://example.com/", "https://example.com/docs", "https://example.com/API"])
@pytest.mark.parametrize("words", ["にある", "の説明", "から引用", "(公式)", "（公式）", "[1]"])
def test_the_words_that_follow_without_a_space_are_left(url, words):
    assert find_urls(url + words) == [url]
    assert without_urls(url + words) == f" {words}"


def test_each_url_is_given_once_in_order():
    prose = "[https://b.test/y](https://b.test/y), https://a.test/x or https://b.test/y. Not https://..."
    assert find_urls(prose) == ["https://b.test/y", "https://a.test/x"]
