import contextlib
import gzip
import json
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from wiki.website import rss, sitemap

from gitkb.wiki.web.dates import Dated, Dates
from gitkb.wiki.web.errors import SourceError
from gitkb.wiki.web.feeds import Entry, kind_of, parse_feed, parse_sitemap, read_feed, read_sitemap
from gitkb.wiki.web.fetch import Fetcher, Limits

BASE = "https://blog.test/feed"
ENTITIES = '<!DOCTYPE rss [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;">]><rss version="2.0"><channel>&b;</channel></rss>'


def test_rss_items_without_the_channels_own_link():
    feed = "\n " + rss(("Q&A", "/one", "Fri, 01 Mar 2024 10:00:00 GMT"), ("Mail", "mailto:dev@blog.test"))
    assert parse_feed(feed, BASE) == [
        Entry("https://blog.test/one", "Q&A", dates=Dates(Dated(date(2024, 3, 1), "feed-pubdate")))
    ]


def test_atom_takes_the_alternate_link():
    (entry,) = parse_feed(
        """<feed xmlns="http://www.w3.org/2005/Atom"><entry><title>One</title><updated>2024-04-02T00:00:00Z</updated>
        <link href="/edit" rel="edit"/><link rel="alternate" href="/one"/></entry></feed>""",
        BASE,
    )
    assert (entry.url, entry.dates) == ("https://blog.test/one", Dates(None, Dated(date(2024, 4, 2), "feed-pubdate")))


def test_feed_dates_are_read_strictly():
    entries = parse_feed(rss(("a", "/a", "2024年3月1日"), ("b", "/b", "2024-02-31")), BASE)
    assert [entry.dates.freshness for entry in entries] == [date(2024, 3, 1), None]


def test_a_feed_in_another_charset(site):
    feed = rss(("期限", "/a")).replace('"1.0"?', '"1.0" encoding="Shift_JIS"?').encode("cp932")
    with Fetcher(trusted=[site.url()]) as fetcher:
        assert read_feed(fetcher, site.serve("/feed", feed, "application/xml"))[0].title == "期限"


@pytest.mark.parametrize("parse", [parse_feed, parse_sitemap])
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (ENTITIES, "declares XML entities"),
        (rss(("a", "/a"))[:-12], "malformed XML"),
        ("<html/>", "not an RSS|no <loc>"),
    ],
)
def test_bad_xml_is_refused(parse, text, cause):
    with pytest.raises(SourceError, match=cause):
        parse(text, BASE)


def test_a_web_page_given_as_a_feed_is_called_that():
    with pytest.raises(SourceError, match="is a web page"):
        parse_feed("<!DOCTYPE html><html><p>News", BASE)


def test_a_sitemap_index_is_followed_past_a_broken_member(site):
    packed = site.serve("/docs.xml.gz", gzip.compress(sitemap("https://a.test/x?a&b", lastmod="2024-03-01").encode()))
    members = "".join(f"<sitemap><loc>{url}</loc></sitemap>" for url in ("/gone.xml", packed, "/sitemap.xml"))
    with Fetcher(Limits(interval=0), trusted=[site.url()]) as fetcher:
        failure, page = read_sitemap(fetcher, site.serve("/sitemap.xml", f"<sitemapindex>{members}</sitemapindex>"))
    assert "404" in failure.message
    assert page == Entry("https://a.test/x?a&b", dates=Dates(None, Dated(date(2024, 3, 1), "sitemap-lastmod")))


@settings(derandomize=True, deadline=None)
@given(st.text("<>&#;/[]a: 0x"), st.sampled_from([parse_feed, parse_sitemap]))
def test_any_link_text_gives_entries_or_a_refusal(text, parse):
    with contextlib.suppress(SourceError):
        assert parse(rss((text, text)) if parse is parse_feed else sitemap(text), BASE) is not None


@pytest.mark.parametrize(
    "title", ["&lt;b&gt;Q&amp;amp;A&lt;/b&gt;", "<![CDATA[<em>Q</em>&amp;A]]>", "Q&amp;\x0bA\x08", "Q&amp;A&#8;"]
)
def test_a_title_is_read_as_plain_text(title):
    assert parse_feed(rss((title, "/a")), BASE)[0].title.replace(" ", "") == "Q&A"


def test_a_year_may_have_two_digits():
    (entry,) = parse_feed(rss(("a", "/a", "Fri, 01 Mar 24 10:00:00 GMT")), BASE)
    assert entry.dates.freshness == date(2024, 3, 1)


def test_a_text_sitemap_lists_one_url_on_each_line():
    pages, _ = parse_sitemap("\n# Pages\nhttps://a.test/x\n\nnonsense\n https://a.test/y \n", BASE)
    assert pages == [Entry("https://a.test/x"), Entry("https://a.test/y")]


def test_a_json_feed_is_told_from_other_json_and_read():
    items = [{"url": "/a", "title": "Q&A", "date_published": "2024-03-01T10:00:00Z"}, {"id": f"{BASE}/b"}, {"id": 3}, 4]
    feed = json.dumps({"items": items, "version": "https://jsonfeed.org/version/1.1"}).replace("/", r"\/")
    assert (kind_of(feed), kind_of('{"version": "1.1", "items": []}')) == ("feed", "")
    assert parse_feed(feed, BASE) == [
        Entry("https://blog.test/a", "Q&A", dates=Dates(Dated(date(2024, 3, 1), "feed-pubdate"))),
        Entry(f"{BASE}/b"),
    ]
    with pytest.raises(SourceError, match="malformed JSON"):
        parse_feed(feed[:-1], BASE)
