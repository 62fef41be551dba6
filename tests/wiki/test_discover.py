import json
import sys

import pytest
from wiki.story import CACHING, LEASES
from wiki.website import published, rss, sitemap

from gitkb.wiki.inbox import INBOX, note_urls

QUEUE = "pending_feed_discoveries"


def post(wiki, name, **page):
    return wiki.publish(f"/{name}", [f"This article, called {name}, is all about its own subject."], name, **page)


def subscribe(wiki, *items):
    feed = wiki.site.serve("/feed.xml", rss(*items), "application/rss+xml")
    wiki.ingest("--feed", feed)


def declined(wiki, field=QUEUE):
    return {entry["url"]: entry.get("declined_reason") for entry in wiki.meta()[field] if entry.get("declined")}


def test_official_pages_are_queued_then_ingested_as_tier_a(wiki, site):
    known, new = wiki.publish("/docs/leases"), post(wiki, "docs/new")
    wiki.run("ingest", known)
    map_url = site.serve("/sitemap.xml", sitemap(known, f"{new}/", site.url("/shop/x"), lastmod="2024-03-01"))
    wiki.configure(f'sitemaps = ["{map_url}"]', f'sitemap_prefixes = ["{site.url("/docs/")}"]')
    head = wiki.repo.head()
    assert f"would-append {new}" in wiki.run("discover-tier-a", "--dry-run", "--yes") and wiki.repo.head() == head
    assert wiki.json("discover-tier-a", "--no-prompt")["queued"] == [new]
    assert wiki.json("discover-tier-a").items() >= {"queued": [], "ingested": [], "waiting": 1}.items()
    assert wiki.json("discover-tier-a", "--yes")["ingested"] == [new] and wiki.meta()["pending_discoveries"] == []
    (raw,) = wiki.files("raw/docs")
    assert wiki.meta(raw).items() >= {"tier": "A", "last_modified_source": "sitemap-lastmod"}.items()
    wiki.assert_sound()


def test_github_is_searched_although_the_sitemap_fails(wiki, site):
    wiki.repo.git("config", "gitkb.githubApi", site.url())
    tree = [{"path": path, "type": "blob"} for path in ("README.md", "setup.py")]
    site.serve("/repos/acme/heron/git/trees/main", json.dumps({"tree": tree}))
    wiki.configure(
        f'sitemaps = ["{site.url("/gone.xml")}"]', 'github_files = ["https://github.com/acme/heron/blob/main/*.md"]'
    )
    result = wiki.json("discover-tier-a", "--no-prompt", status=1)
    assert result["queued"] == ["https://github.com/acme/heron/blob/main/README.md"]
    assert "discover-tier-a: sitemap fetch failed" in wiki.log


def test_an_old_queue_is_renormalised_and_a_decline_holds(wiki, site):
    url = post(wiki, "one")
    wiki.trust()
    wiki.set(pending_discoveries=[{"url": f"{url}/?ref=x", "detected_on": "2024-01-01", "declined": True}])
    wiki.configure(f'sitemaps = ["{site.serve("/sitemap.xml", sitemap(url))}"]')
    assert f"would-renormalize {url}/?ref=x -> {url}" in wiki.run("discover-tier-a", "--dry-run")
    assert wiki.json("discover-tier-a", "--yes")["ingested"] == []
    assert wiki.meta()["pending_discoveries"] == [{"url": url, "detected_on": "2024-01-01", "declined": "true"}]


def test_keywords_are_whole_words_and_the_text_must_bear_them_out(wiki):
    wiki.configure('keywords = ["rag", "tool use"]')
    good, bait = post(wiki, "tool-use"), post(wiki, "bait")
    subscribe(wiki, ("Tool-use tips", good), ("Cheap storage", post(wiki, "storage")), ("RAG!", bait))
    result = wiki.json("discover-watchlist", "--yes")
    assert (result["ingested"], declined(wiki)) == ([good], {bait: "relevance"})
    assert f"auto-declined: {bait}" in wiki.log and "/storage" not in wiki.site.paths


def test_a_feeds_date_is_carried_unless_the_page_denies_it(wiki):
    day = "Fri, 01 Mar 2024 10:00:00 GMT"
    subscribe(wiki, ("a", post(wiki, "agrees"), day), ("b", post(wiki, "denies", head=published("2020-01-01")), day))
    wiki.run("discover-watchlist", "--yes")
    agrees, denies, _ = (wiki.meta(raw) for raw in wiki.files("raw"))
    assert (agrees["published_at"], agrees["published_at_source"]) == ("2024-03-01", "feed-pubdate")
    assert denies["published_at"] == "unknown"


def test_a_page_is_fetched_with_the_slash_that_its_sitemap_gives(wiki):
    url = wiki.publish("/guide/")
    wiki.run("ingest", "--feed", f"sitemap:{wiki.site.serve('/map.xml', sitemap(url))}")
    assert wiki.json("discover-watchlist", "--no-prompt")["queued"] == [url.rstrip("/")]
    assert wiki.json("discover-watchlist", "--yes")["ingested"] == [url.rstrip("/")]


def test_bad_entries_stay_queued_and_block_nothing(wiki, site, other_site):
    wiki.configure("offers_per_run = 3")
    site.serve("/robots.txt", "User-agent: *\nDisallow: /a-members", "text/plain")
    bad = [other_site.serve("/inner", "x"), site.url("/a-gone"), post(wiki, "a-members")]
    subscribe(wiki, *(("x", url) for url in bad))
    assert sorted(wiki.json("discover-watchlist", "--yes", status=1)["failed"]) == sorted(bad)
    assert other_site.requests == [] and "/a-members" not in site.paths
    site.serve("/feed.xml", rss(("x", good := post(wiki, "z-good"))))
    assert wiki.json("discover-watchlist", "--yes", status=1)["ingested"] == [good] and len(wiki.meta()[QUEUE]) == 3


def test_a_broken_feed_does_not_stop_another(wiki, site):
    subscribe(wiki, ("x", url := post(wiki, "one")))
    wiki.ingest("--feed", broken := site.serve("/broken.xml", "<rss><channel>"), path="/otter", text=CACHING)
    result = wiki.json("discover-watchlist", "--no-prompt", status=1)
    assert (result["queued"], result["failed"]) == ([url], [broken]) and "feed fetch failed" in wiki.log


@pytest.mark.parametrize("cap", ["feed_cap = 2", "queue_cap = 2"])
def test_a_cap_evicts_the_oldest_but_spares_a_sitemap(wiki, site, cap):
    wiki.configure(cap)
    subscribe(wiki, *((name, site.url(f"/{name}")) for name in ("newest", "middle", "oldest")))
    wiki.run("ingest", "--feed", "sitemap:" + site.serve("/map.xml", sitemap(*(site.url(f"/p{n}") for n in range(4)))))
    assert "would-evict 1 entries for feed" in wiki.run("discover-watchlist", "--dry-run")
    assert wiki.json("discover-watchlist", "--no-prompt")["waiting"] == 6
    assert declined(wiki) == {site.url("/oldest"): "cap"} and "cap evict 1 entries" in wiki.log


def test_a_named_sitemap_offers_only_articles_whose_slug_fits(wiki, site):
    paths = ("/blog/", "/blog/new-hooks", "/blog/hiring", "/ja/blog/new-hooks", "/blog/hooks/page-2")
    url = site.serve("/map.xml", sitemap(*map(site.url, paths)))
    folders = f'feed_sitemap_folders = {{blog = "{site.url("/blog/")}"}}'
    wiki.configure(f'feed_sitemaps = {{blog = "{url}"}}', folders, 'slug_keywords = ["hook"]')
    wiki.trust()
    assert wiki.json("ingest", "--feed", "blog:default")["commit"] and wiki.subjects(1) == [
        "chore: register feed blog:default"
    ]
    assert wiki.json("ingest", "--feed", "blog:default")["commit"] is None
    assert wiki.json("discover-watchlist", "--no-prompt")["queued"] == [site.url("/blog/new-hooks")]


@pytest.mark.parametrize("feed", ["nonsense:x", "notion-medium-db:--exec", "sitemap:x", "https://blog.test/feed"])
def test_a_bad_registration_is_refused(wiki, feed):
    wiki.run("ingest", "--feed", feed, status=1)
    assert wiki.meta()["feed_registry"] == []


def test_an_external_discoverer_and_its_cap(wiki):
    wiki.configure("external_ingests_per_run = 1")
    wiki.run("ingest", "--feed", "notion-medium-db:abc123")
    assert "discoverer" in wiki.run("discover-watchlist") and wiki.meta()[QUEUE] == []
    items = "[{'url': f'https://medium.com/p/{n}', 'title': 'T', 'summary': ' '.join(sys.argv[1:])} for n in 'ab']"
    script = wiki.repo.write("../list.py", f"import json, sys; print(json.dumps({items}))")
    wiki.repo.git("config", "gitkb.notion-medium-db.discoverer", f"{sys.executable} {script} --days 14")
    wiki.repo.git("config", "gitkb.medium.com.fetcher", f"echo '{LEASES[0]}'")
    assert wiki.json("discover-watchlist", "--yes")["ingested"] == ["https://medium.com/p/a"]
    assert [entry["summary"] for entry in wiki.meta()[QUEUE]] == ["--days 14 --database-id abc123"]
    assert "capped at K=1" in wiki.log


def test_with_no_feeds_it_only_beats(wiki):
    wiki.run("discover-watchlist")
    assert "no registered feeds" in wiki.log and wiki.meta()["last_discover_watchlist_run"] != "never"


def test_on_a_terminal_ticked_entries_are_declined_and_no_answer_changes_nothing(wiki):
    first, second = post(wiki, "a"), post(wiki, "b")
    subscribe(wiki, ("a", first), ("b", second))
    for keys, waiting in (("\r", 2), (" j \r", 1)):
        session = wiki.repo.terminal("wiki", "discover-watchlist")
        session.expect("Take all")
        session.send(keys)
        session.read()
        assert session.wait() == 0 and len(wiki.meta()[QUEUE]) == waiting
    assert declined(wiki) == {first: None} and len(wiki.files("wiki/sources")) == 2


def test_the_prompt_hook_notes_public_urls_once(wiki):
    for _ in range(2):
        note_urls(
            wiki.repo.project(),
            "See <https://a.test/X/?utm_source=m>, http://localhost:3000/ and https://dev:pw@b.test/y.",
        )
    lines = [json.loads(line) for line in wiki.read(INBOX).splitlines()]
    assert [line["url"] for line in lines] == ["https://a.test/X/?utm_source=m", "https://b.test/y"]
    assert not wiki.repo.dirty()


def test_without_a_vault_the_prompt_hook_does_nothing(plain):
    note_urls(plain.project(), "https://a.test/x")
    assert not (plain.path / INBOX).exists()


def test_review_ingests_what_is_chosen_and_tidies_the_inbox(wiki, site, other_site):
    assert "inbox is empty" in wiki.run("review")
    wiki.ingest()
    new, private = post(wiki, "new"), other_site.serve("/inner", "x")
    urls = [site.url("/leases#known"), f"{new}?utm_source=x", new, private]
    inbox = "not json\n" + "".join(json.dumps({"url": url, "detected_on": "2025-01-01"}) + "\n" for url in urls)
    wiki.repo.write(INBOX, inbox)
    assert sorted(wiki.json("review", "--dry-run", "--yes")["queued"]) == sorted([new, private])
    assert wiki.read(INBOX) == inbox and "malformed inbox line skipped" in wiki.stderr
    assert wiki.json("review")["ingested"] == []
    result = wiki.json("review", "--yes", status=1)
    assert (result["ingested"], result["failed"], other_site.requests) == ([new], [private], [])
    assert wiki.json("review", "--drop", private)["declined"] == [private] and wiki.read(INBOX) == "not json\n"
