import gzip
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat

import pytest

from gitkb.wiki.web import guard
from gitkb.wiki.web.errors import SourceError
from gitkb.wiki.web.fetch import Fetcher, Limits


def get(site, url, discovered=False, headers=None, **limits):
    with Fetcher(Limits(**{"interval": 0} | limits), trusted=[site.url()]) as fetcher:
        return fetcher.get(url, discovered=discovered, headers=headers)


def test_a_compressed_page_arrives_unpacked(site):
    url = site.serve("/a", gzip.compress(b"hello"), headers={"Content-Encoding": "gzip"})
    assert get(site, url).body == b"hello"
    assert site.requests[0].headers["User-Agent"].startswith("gitkb/")


def test_only_the_leading_permanent_redirects_count_as_a_move(site):
    site.serve("/end", "here")
    site.redirect("/new", "/end", 302)
    answer = get(site, site.redirect("/old", "/new", 301))
    assert (answer.url, answer.moved_to) == (site.url("/end"), site.url("/new"))
    assert get(site, site.url("/new")).moved_to is None


def test_failures_name_their_cause(site):
    packed = {"Content-Encoding": "gzip"}
    causes = {
        site.url("/missing"): "HTTP 404 Not Found",
        site.redirect("/loop", "/loop"): "redirects in a loop",
        site.redirect("/ftp", f"ftp{site.url()[4:]}/"): "only http and https",
        site.serve("/big", "x" * 5001): "too large",
        site.serve("/endless", repeat(b"x" * 1000)): "too large",
        site.serve("/swollen", gzip.compress(b"x" * 1_000_000), headers=packed): "too large",
        site.serve("/torn", gzip.compress(b"hello")[:-9], headers=packed): "broken compressed body",
        site.serve("/brotli", b"x", headers={"Content-Encoding": "br"}): "compressed with 'br'",
        site.serve("/short", iter([b"x"]), headers={"Content-Length": 9}): "cannot fetch",
    }
    for url, cause in causes.items():
        with pytest.raises(SourceError, match=cause):
            get(site, url, size=5000)


def test_a_server_that_drips_runs_out_of_time(site):
    drip = (time.sleep(0.02) or b"x" for _ in range(2000))
    with pytest.raises(SourceError, match=r"timed out after 0\.3 s"):
        get(site, site.serve("/drip", drip), seconds=0.3)


def test_a_redirect_cannot_reach_a_second_private_origin(site, other_site):
    with pytest.raises(SourceError, match="private address") as refusal:
        get(site, site.redirect("/hop", other_site.serve("/inner", "private")))
    assert other_site.requests == [] and other_site.url() in refusal.value.hint


def test_a_name_that_turns_private_after_the_check_is_sent_nothing(site, other_site, monkeypatch):
    monkeypatch.setattr(guard, "is_private", lambda url: False)
    with pytest.raises(SourceError, match="private address"):
        get(site, other_site.serve("/inner", "private"))
    assert other_site.requests == []


def test_which_addresses_are_public():
    private = [
        "10.1.2.3",
        "100.64.0.1",
        "169.254.1.1",
        "0.0.0.0",
        "::1",
        "fe80::1%lo",
        "::ffff:10.0.0.1",
        "64:ff9b::a00:1",
    ]
    assert not any(map(guard.is_public, private))
    assert guard.is_public("93.184.216.34")


def test_credentials_stay_on_their_origin(site, other_site):
    with Fetcher(Limits(interval=0), trusted=[site.url(), other_site.url()]) as fetcher:
        fetcher.get(site.redirect("/a", other_site.serve("/b", "x")), headers={"Authorization": "Bearer t"})
    assert "Authorization" in site.requests[0].headers and "Authorization" not in other_site.requests[0].headers


def test_a_conditional_request_may_end_in_304(site):
    url = site.handle(
        "/a", lambda r: (304, {}, "") if r.headers.get("If-None-Match") == '"1"' else (200, {"ETag": '"1"'}, "x")
    )
    assert get(site, url, headers=get(site, url).validators).status == 304


def test_a_short_retry_after_is_waited_out_and_a_long_one_is_not(site):
    answers = iter([(429, {"Retry-After": "0"}, ""), (200, {}, "now")])
    assert get(site, site.handle("/busy", lambda _: next(answers))).body == b"now"
    with pytest.raises(SourceError, match="Retry-After"):
        get(site, site.serve("/closed", status=503, headers={"Retry-After": "3600"}))
    assert site.paths.count("/closed") == 1


def test_robots_txt_binds_discovered_urls_only(site):
    site.serve("/robots.txt", "User-agent: gitkb\nDisallow: /members", "text/plain")
    url = site.serve("/members/a", "x")
    assert get(site, url).body == b"x"
    for discovered in (url, site.redirect("/open", url)):
        with pytest.raises(SourceError, match=r"robots\.txt forbids"):
            get(site, discovered, discovered=True)
    assert site.paths.count("/members/a") == 1


def test_a_missing_robots_txt_allows_and_a_broken_one_does_not(site):
    url = site.serve("/a", "x")
    assert get(site, url, discovered=True).body == b"x"
    site.serve("/robots.txt", status=500)
    with pytest.raises(SourceError, match=r"robots\.txt answered HTTP 500"):
        get(site, url, discovered=True)


def test_a_host_gets_one_request_at_a_time(site):
    site.latency = 0.02
    urls = [site.serve(f"/{number}", "x") for number in range(5)]
    with Fetcher(Limits(interval=0), trusted=urls) as fetcher, ThreadPoolExecutor(5) as pool:
        list(pool.map(fetcher.get, urls))
    assert site.most_at_once == 1
