import json
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from wiki.website import html, published

from gitkb.wiki.formats.bylines import page_dates
from gitkb.wiki.formats.extract import parse_html
from gitkb.wiki.web.dates import parse_date


def dates_of(*blocks, head=""):
    found = page_dates(parse_html(html("Title", *blocks, head=head), "page"))
    return tuple(each and f"{each.day} {each.origin}" for each in (found.published, found.modified))


def linked_data(**data):
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


@pytest.mark.parametrize(
    "text",
    [
        *("2024-03-01", "2024-03-01T23:30:00-08:00", "2024/3/1", "20240301", "2024年3月1日", "March 1, 2024"),
        *("Mar. 1st 2024", "1 March 2024", "Fri, 01 Mar 2024 10:00:00 GMT", "Friday, March 1, 2024 at noon"),
    ],
)
def test_the_forms_of_a_date(text):
    assert parse_date(text) == date(2024, 3, 1)


@pytest.mark.parametrize(
    "text", ["2024-02-31", "03/01/2024", "March 2024", "1970-01-01", "2999-01-01", "Marc 1, 2024", ""]
)
def test_what_is_no_date(text):
    assert parse_date(text) is None


@settings(derandomize=True, deadline=None)
@given(st.dates(date(1991, 1, 1), date(2024, 12, 31)), st.text())
def test_any_day_is_read_back_and_no_text_crashes(day, text):
    assert parse_date(f"{day} {text}") == day
    assert parse_date(text) is None or any(character.isdigit() for character in text)


@pytest.mark.parametrize(
    ("head", "block"),
    [
        (published("2024-03-01T09:00:00+09:00"), "Text"),
        ('<meta name="DC.date.issued" content="2024-03-01">', "Text"),
        (linked_data(**{"@graph": [{"@type": "BlogPosting", "datePublished": "2024-03-01"}]}), "Text"),
        ("", '<span itemprop="datePublished" content="2024-03-01">Spring</span>'),
        ("", '<p>By Dev <time datetime="2024-03-01">Friday</time></p>'),
        (published("2024-03-01T23:00:00-08:00"), '<p><time datetime="2024-03-02T07:00:00Z"></time></p>'),
        (published("2024-03-01"), '<div class="comments"><time datetime="2024-05-05"></time></div>'),
    ],
)
def test_structured_metadata(head, block):
    assert dates_of(block, head=head) == ("2024-03-01 html-meta", None)


def test_labelled_bylines():
    expected = ("2024-03-01 html-body", "2024-04-02 html-body")
    assert dates_of("Posted on March 1, 2024 · Last updated: 2 April 2024") == expected
    assert dates_of("公開日：2024年3月1日", "更新 2024年4月2日") == expected
    assert dates_of('<p>Updated <time datetime="2024-04-02">today</time></p>') == (None, "2024-04-02 html-meta")


@pytest.mark.parametrize(
    ("head", "block"),
    [
        (published("2024-03-01") + linked_data(**{"@type": "Article", "datePublished": "2023-01-05"}), "Text"),
        (published("2024-03-01"), "Published: June 9, 2021"),
        ("", "The standard was published on March 1, 2024."),
        ("", '<ul><li><time datetime="2024-03-01"></time></li><li><time datetime="2024-01-09"></time></li></ul>'),
        (linked_data(**{"@type": "Comment", "datePublished": "2024-03-01"}), "Text"),
        ('<script type="application/ld+json">{broken</script>', "Text"),
    ],
)
def test_a_doubtful_date_is_unknown(head, block):
    assert dates_of(block, head=head) == (None, None)
