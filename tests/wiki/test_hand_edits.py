"""Files as people save them: other letter case, a byte order mark, CRLF and stray space."""

import json

from wiki.story import BASELINE, LEASES
from wiki.website import sitemap


def resave(wiki, path, *shouted):
    text = wiki.read(path)
    for words in shouted:
        assert words in text
        text = text.replace(words, words.upper())
    wiki.repo.write(path, "\ufeff" + text.replace("\n", "\r\n") + "\r\n")


def test_a_page_and_the_baseline_read_the_same(wiki):
    page = wiki.ingest("--watch")["pages"][0]
    wiki.set(page, fetch_status="failed")
    before = wiki.findings()
    resave(
        wiki, page, "type: source", "unknown", "watch: true", "failed", "(source:", "None so far", "## Contradictions"
    )
    resave(wiki, BASELINE, ": never", ": unknown")
    assert wiki.findings() == before
    wiki.repo.commit_all("Edit by hand")
    wiki.publish(text=[LEASES[0], LEASES[1].replace("45", "90")])
    assert wiki.json("refresh-watchlist")["recovered"] and "SO FAR" not in wiki.read(page)
    wiki.assert_sound()


def test_the_registry_and_a_queue(wiki):
    new, refused = wiki.site.url("/new"), wiki.site.url("/refused")
    wiki.run("ingest", "--feed", f"Sitemap:{wiki.site.serve('/map.xml', sitemap(new, refused))}")
    wiki.set(pending_feed_discoveries=[{"url": refused, "declined": True}])
    resave(wiki, BASELINE, "source: sitemap", "selector:", "url:", "declined: true")
    found = wiki.json("discover-watchlist", "--dry-run")
    assert (found["queued"], found["waiting"]) == ([new], 1)


def test_a_claims_file(wiki, tmp_path):
    claim = {"Text": "It may run twice", "QUOTE": "Jobs must be safe to repeat", "Section": "Why"}
    digest = {"Version": "V1.2.0", "Pages": [{"Type": "Concept", "Title": "Lease", "Claims": [claim]}]}
    (tmp_path / "claims.json").write_text(json.dumps(digest, indent=1), encoding="utf-8-sig", newline="\r\n")
    concept = wiki.ingest("--claims", tmp_path / "claims.json")["pages"][1]
    assert "It may run twice" in wiki.section(concept, "Why it matters") and wiki.meta(concept)["version"] == "1.2.0"


def test_the_inbox(wiki):
    wiki.repo.write(".llm-wiki-inbox.jsonl", '\ufeff{"URL": " https://a.test/guide "}\r\n\r\n')
    assert wiki.json("review", "--dry-run")["queued"] == ["https://a.test/guide"]


def test_a_new_index_line_stays_above_the_rule_that_ends_its_section(separate):
    separate.repo.write("wiki-vault/wiki/index.md", "# Index\n\n## Sources\n\n- [[mine]]\n\n---\n\n## Questions\n")
    separate.git("commit", "-qam", "Lay out the index")
    separate.ingest()
    lines = separate.section("wiki-vault/wiki/index.md", "Sources").split("\n")
    assert [line[:5] for line in lines] == ["- [[m", "- [[h", "", "---"]
