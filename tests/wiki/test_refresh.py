from datetime import date

from wiki.story import BASELINE, CACHING, LEASES, slug_of
from wiki.website import html

MORE = [*LEASES, "A worker may hand its lease back early by calling release on the job."]


def test_only_a_change_of_text_makes_a_new_raw(wiki):
    page = wiki.ingest("--tier", "A")["pages"][0]
    wiki.ingest(path="/blog", text=CACHING)
    wiki.publish(head="<script>nonce = 2</script>")
    assert wiki.json("refresh-tier-a")["unchanged"] == [slug_of(page)] and len(wiki.files("raw")) == 2
    assert wiki.meta()["last_tier_a_refresh"] == str(date.today()) and "ok=0 skip=1 fail=0" in wiki.log
    wiki.set(page, confidence=0.9)
    head = wiki.repo.commit_all("Trust it more")
    wiki.publish(text=MORE)
    assert f"would-update {slug_of(page)}" in wiki.run("refresh-tier-a", "--dry-run") and wiki.repo.head() == head
    assert wiki.json("refresh-tier-a")["updated"] == [slug_of(page)]
    assert wiki.subjects(2) == [f"refresh(tier-a): {slug_of(page)} at DATE", "Trust it more"]
    assert "hand its lease back" in wiki.read(page) and wiki.meta(page)["confidence"] == "0.9"
    wiki.assert_sound()


def test_tier_a_moves_the_baseline_forward_and_the_watchlist_never_does(wiki):
    def publish(path, version):
        return {"path": path, "text": [f"The page at {path} describes version {version} of the scheduler."]}

    wiki.run("init", "--baseline", "2.0.0")
    wiki.repo.commit_all("Set the baseline")
    wiki.ingest("--tier", "A", **publish("/a", "2.0.0"))
    wiki.ingest("--watch", **publish("/b", "2.0.0"))
    for mode, path, version in (("tier-a", "/a", "2.1.0"), ("tier-a", "/a", "1.0.0"), ("watchlist", "/b", "3.0.0")):
        wiki.publish(**publish(path, version))
        assert len(wiki.json(f"refresh-{mode}")["updated"]) == 1 and wiki.meta()["version"] == "2.1.0"


def test_a_known_etag_spares_the_download(wiki, site):
    def route(request):
        is_current = request.headers.get("If-None-Match") == '"v1"'
        return (304, {}, "") if is_current else (200, {"ETag": '"v1"'}, html("Leases", *LEASES))

    wiki.run("ingest", site.handle("/leases", route), "--watch")
    assert len(wiki.json("refresh-watchlist")["unchanged"]) == 1 and "If-None-Match" in site.requests[-1].headers


def test_a_failure_is_marked_stops_nothing_and_is_cleared(wiki, site):
    broken = wiki.ingest("--watch", title="A page")["pages"][0]
    wiki.ingest("--watch", path="/otter", text=CACHING, title="Otter")
    site.serve("/leases", status=500)
    wiki.publish("/otter", [*CACHING, "A shard never shares its memory budget with another shard."], "Otter")
    result = wiki.json("refresh-watchlist", status=1)
    assert (result["failed"], len(result["updated"])) == ([slug_of(broken)], 1)
    assert wiki.meta(broken).items() >= {"fetch_status": "failed", "watch": "true"}.items()
    assert f"refresh-watchlist: fail {slug_of(broken)}: " in wiki.log
    wiki.publish(title="A page")
    assert "would-recover" in wiki.run("refresh-watchlist", "--dry-run")
    assert wiki.json("refresh-watchlist")["recovered"] == [slug_of(broken)] and "fetch_status" not in wiki.meta(broken)
    wiki.assert_sound()


def test_a_moved_source_waits_for_approval_and_keeps_its_page(wiki, site):
    page = wiki.ingest("--tier", "A")["pages"][0]
    site.redirect("/leases", wiki.publish("/v2/leases", MORE), 301)
    for _ in range(2):
        assert wiki.json("refresh-tier-a")["moved"] == [slug_of(page)]
    (move,) = wiki.meta()["migration_pending"]
    assert move["new_url"] == site.url("/v2/leases") and len(wiki.files("raw")) == 1
    wiki.run("lint")
    assert wiki.meta()["migration_pending"] == [move]
    wiki.run("lint", "--yes")
    assert wiki.subjects(1)[0].startswith("chore: migrate source_url") and wiki.meta()["migration_pending"] == []
    assert wiki.json("refresh-tier-a")["unchanged"] == [slug_of(page)] and wiki.meta(page)["tier"] == "A"
    assert wiki.json("ingest", site.url("/leases"))["pages"] == [page]


def test_a_move_that_the_redirect_map_foresaw_is_settled_too(wiki, site):
    host = site.url().removeprefix("http://")
    wiki.configure(f'moved = {{"{host}/old" = "{host}/new"}}')
    page = wiki.ingest("--tier", "A", path="/old/leases")["pages"][0]
    site.redirect("/old/leases", wiki.publish("/new/leases"), 301)
    wiki.run("refresh-tier-a")
    assert wiki.json("ingest", site.url("/new/leases"))["pages"] == [page] and wiki.meta()["migration_pending"] == []


def test_a_clone_does_not_fetch_the_private_urls_in_its_vault(wiki, site):
    wiki.ingest("--watch")
    clone = wiki.repo.clone("clone")
    assert "gitkb.trustedOrigin" in clone.gitkb("wiki", "refresh-watchlist", status=1).output
    assert len(site.requests) == 1


def test_a_dirty_vault_is_skipped_and_other_dirt_is_not_in_the_way(separate):
    page = separate.ingest("--watch")["pages"][0]
    separate.repo.write("wiki-vault/.obsidian/app.json", "{}")
    assert separate.json("refresh-watchlist")["skipped"] is None
    separate.set(page, confidence=0.1)
    assert "uncommitted" in separate.json("refresh-watchlist")["skipped"] and "vault dirty, skipped" in separate.log
    assert separate.git("show", "--name-only", "--format=") == "wiki/log.md"


def test_an_idle_run_still_beats_and_a_broken_baseline_stops_it(wiki):
    wiki.json("ingest", wiki.repo.write("../note.md", LEASES[0]), "--tier", "A")
    assert len(wiki.json("refresh-tier-a")["passed_over"]) == 1 and "no source_url" in wiki.log
    wiki.run("refresh-watchlist")
    assert "no watched sources" in wiki.log and wiki.meta()["last_refresh_watchlist_run"] == str(date.today())
    wiki.repo.commit("Break it", files={BASELINE: "---\na: [\n---\n"})
    assert "current-baseline.md:2: the front matter is not valid YAML" in wiki.run("refresh-tier-a", status=1)
