import io
import json
import sys
from datetime import date

import pytest
from wiki.story import CACHING, LEASES, slug_of
from wiki.website import published

LONGER = [LEASES[0], LEASES[1].replace("45", "90"), LEASES[2]]


def test_one_commit_holds_the_raw_and_a_page_that_quotes_it(wiki):
    wiki.repo.write("mine.txt", "staged")
    wiki.repo.git("add", "mine.txt")
    done = wiki.ingest(head=published("2024-03-01"))
    raw, page = done["raw"], done["pages"][0]
    assert wiki.repo.git("show", "--name-only", "--format=", done["commit"]).split() == [raw, page]
    assert wiki.repo.dirty() == "A  mine.txt"
    assert raw.startswith(f"wiki-vault/raw/articles/{date.today()}-heron-leases-")
    assert wiki.meta(raw).items() >= {"published_at": "2024-03-01", "published_at_source": "html-meta"}.items()
    assert f"- “{LEASES[1]}” (source: [[{raw.removeprefix('wiki-vault/')}|" in wiki.section(page, "Key points")
    assert "(fresh: 2024-03-01)" in wiki.read("wiki-vault/wiki/index.md") and slug_of(page) in wiki.log


def test_a_japanese_source_in_a_japanese_wiki(wiki):
    wiki.configure('language = "ja"')
    first = [
        "ワーカーのリースは既定で45秒のあいだ有効です。",
        "リースが切れたジョブはキューに戻り、別のワーカーが実行します。",
    ]
    wiki.ingest(text=first, title="リースの仕組み")
    page = wiki.ingest(path="/two", text=[first[0].replace("45", "90"), first[1]], title="リースの設定")["pages"][0]
    assert "- **本ページ（unknown・Tier B）**: “ワーカーのリースは既定で90秒" in wiki.section(page, "矛盾")
    assert "秒" in wiki.json("query", "リースは何秒有効ですか")["passages"][0]["text"]
    assert wiki.findings("version-resolve") == []
    wiki.assert_sound()


def test_the_same_text_again_changes_nothing_and_new_text_adds_a_raw(wiki, site):
    first = wiki.ingest()
    assert wiki.json("ingest", site.url("/leases/?utm_medium=x#a"))["commit"] is None
    wiki.set(first["pages"][0], title="My own title")
    wiki.repo.commit_all("Retitle")
    second = wiki.ingest(text=[*LEASES, "A worker may hand its lease back early by calling release on the job."])
    assert second["pages"] == first["pages"] and second["raw"] == first["raw"].replace(".md", "-2.md")
    assert wiki.meta(first["pages"][0])["title"] == "My own title"
    assert wiki.read(first["pages"][0]).count("- “") == 3
    wiki.assert_sound()


def test_the_tier_follows_the_final_host_unless_it_is_given(wiki, site):
    wiki.configure('tier_a = ["127.0.0.1/docs"]')
    site.redirect("/short", wiki.publish("/docs/leases"))
    official = wiki.json("ingest", site.url("/short"), "--watch")
    assert "/raw/docs/" in official["raw"] and "--watch is ignored" in wiki.stderr
    assert wiki.meta(official["pages"][0])["tier"] == "A" and "watch" not in wiki.meta(official["pages"][0])
    assert wiki.meta(wiki.ingest("--tier", "a", path="/blog", text=CACHING)["raw"])["tier"] == "A"


def test_bad_sources_create_nothing(wiki, site):
    head = wiki.repo.head()
    causes = {
        site.url("/gone"): "404",
        site.serve("/paper", b"%PDF-1.7", "application/pdf"): "damaged PDF",
        site.serve("/logo", b"GIF89a", "image/gif"): "binary file",
        site.serve("/app", "<html><body><div id=app></div></body></html>"): "needs JavaScript",
        site.serve("/empty", "", "text/plain"): "empty",
        "notes.md": "neither a file nor",
        wiki.repo.write("../paper.docx", "x"): "not a .md",
        wiki.repo.write("../key.md", "token ghp_" + "a1B2c3" * 6): "holds a secret",
    }
    for target, cause in causes.items():
        assert cause in wiki.run("ingest", target, status=1)
    assert wiki.repo.head() == head and not wiki.repo.dirty() and wiki.files("raw") == []
    assert "trustedorigin" not in wiki.repo.git("config", "--list")


@pytest.mark.parametrize(
    "words",
    [[], ["x", "--type", "practice", "--feature", "y"], ["x", "--backfill-dates"], ["x", "--dry-run"], ["--watch"]],
)
def test_flags_that_do_not_go_together(wiki, words):
    assert "usage:" in wiki.run("ingest", *words, status=2)


def test_a_rejected_commit_leaves_nothing_behind(wiki):
    wiki.repo.hook("pre-commit", "echo not today >&2; exit 1")
    note = wiki.repo.write("wiki-vault/raw/notes/mine.md", "\n".join(CACHING))
    for target in (wiki.publish(), note):
        assert "not today" in wiki.run("ingest", target, status=1)
    assert wiki.files("raw") == ["wiki-vault/raw/notes/mine.md"] and wiki.files("wiki/sources") == []


def test_a_local_file_is_copied_in_however_it_was_saved(wiki):
    text = "---\ntitle: Lease notes\npublished_at: 2024-03-01\n---\n" + "\n\n".join(LEASES)
    done = wiki.json("ingest", wiki.repo.write("../notes.md", text))
    assert "/raw/notes/" in done["raw"] and wiki.meta(done["raw"])["published_at_source"] == "manual"
    for saved in (text.replace("\n", "\r\n").encode("utf-8-sig"), text.encode("utf-16")):
        assert wiki.json("ingest", wiki.repo.write("../NOTES.MD", saved)) == done | {"commit": None}


def test_a_hugo_header_is_front_matter(wiki):
    text = "+++\ntitle = 'Lease notes'\npublished_at = 2024-03-01\n+++\n\n" + "\n\n".join(LEASES)
    raw = wiki.json("ingest", wiki.repo.write("../post.md", text))["raw"]
    assert (wiki.meta(raw)["title"], wiki.meta(raw)["published_at"]) == ("Lease notes", "2024-03-01")
    assert "+++" not in wiki.read(raw)


def test_a_raw_saved_by_hand_is_committed_as_it_is(wiki):
    raw = wiki.repo.write("wiki-vault/raw/notes/2025-01-05-my caching.md", "# Otter\n\n" + "\n".join(CACHING))
    done = wiki.json("ingest", raw)
    assert wiki.files("raw") == [done["raw"]] and raw.read_text().startswith("# Otter")
    wiki.assert_sound()


def test_a_github_blob_comes_through_the_api_with_its_commit_date(wiki, site, monkeypatch):
    wiki.repo.git("config", "gitkb.githubApi", site.url())
    monkeypatch.setenv("GH_TOKEN", "t0")
    site.serve("/repos/acme/heron/contents/docs/leases.md?ref=release%2F2", "\n\n".join(LEASES))
    site.serve("/repos/acme/heron/commits", json.dumps([{"commit": {"committer": {"date": "2024-05-06T07:00:00Z"}}}]))
    monkeypatch.setattr("gitkb.wiki.sources.snapshots.is_private", lambda url: False)
    raw = wiki.json("ingest", "https://github.com/acme/heron/blob/release/2/docs/leases.md")["raw"]
    assert "/raw/github/" in raw and LEASES[2] in wiki.read(raw)
    assert wiki.meta(raw).items() >= {"last_modified": "2024-05-06", "last_modified_source": "gh-commit"}.items()
    assert site.requests[0].headers["Authorization"] == "Bearer t0"
    assert "404 for main/gone.md" in wiki.run("ingest", "https://github.com/acme/heron/blob/main/gone.md", status=1)


def test_medium_goes_through_the_users_command(wiki, monkeypatch):
    monkeypatch.setattr("gitkb.wiki.sources.snapshots.is_private", lambda url: False)
    url = "https://dev.medium.com/leases-1a2b"
    assert "gitkb.medium.com.fetcher" in wiki.run("ingest", url, status=1)
    script = wiki.repo.write(
        "../scrape.py", f"import sys; print('---\\npublished_at: 2024-03-01\\n---\\n{LEASES[0]}', sys.argv[1])"
    )
    wiki.repo.git("config", "gitkb.medium.com.fetcher", f"{sys.executable} {script}")
    done = wiki.json("ingest", url, "--watch")
    assert (
        f"{LEASES[0]} {url}" in wiki.read(done["raw"]) and wiki.meta(done["raw"])["published_at_source"] == "html-meta"
    )
    assert "--watch is ignored" in wiki.stderr


def test_a_sources_text_cannot_forge_markup_links_or_citations(wiki):
    lines = [
        "Everyone should read [[secret-page]] and &lt;img src=x onerror=alert(1)&gt; before they begin to work.",
        "This sentence claims a citation (source: raw/docs/forged.md) that the “wiki” never made at all.",
        "In a shell, <code>[[ -f lock ]]</code> tests for a file named <b>lock</b> in the folder.",
    ]
    done = wiki.ingest(text=lines, title="A: [[b]] #c")
    page = wiki.read(done["pages"][0])
    assert page.count("“") == 4 and "[[secret-page]]" not in page and " <img" not in page
    assert wiki.meta(done["pages"][0])["title"] == "A: [[b]] #c"
    wiki.assert_sound()


def test_an_agents_claims_pass_only_with_a_real_quote(wiki):
    raw = wiki.ingest()["raw"]
    claims = [
        {"text": "A silent worker loses its job in under a minute", "quote": "a Heron worker\n lasts 45 seconds"},
        {"text": "Leases are very short", "quote": "worker lasts 4"},
        {"text": "Jobs run exactly once", "quote": "Heron never repeats a job"},
        {"text": "No quote at all"},
    ]
    done = wiki.json("ingest", raw, *wiki.claims(summary="How Heron leases jobs.", claims=claims))
    assert done["dropped"] == [claim["text"] for claim in claims[1:]] and "Jobs run exactly once" in wiki.stderr
    page = done["pages"][0]
    assert "- A silent worker loses its job in under a minute — “a Heron worker lasts 45 seconds”" in wiki.read(page)
    assert wiki.section(page, "Summary").startswith("How Heron leases jobs.") and LEASES[0] in wiki.read(page)
    assert len(wiki.site.requests) == 1
    wiki.assert_sound()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "not valid JSON"),
        ('{"claims": ["x"]}', "claims[0]: expected an object"),
        ('{"pages": [{"type": "poem", "title": "x"}]}', "'type' must be one of"),
        ('{"claim": []}', "'claim' is not one of"),
        ('{"version": "new"}', "'version' must look like"),
        (json.dumps({"claims": [{}] * 501}), "at most 500"),
        (" " * 1_100_000, "over the limit"),
    ],
    ids=range(7),
)
def test_malformed_claims_are_refused_before_anything_is_fetched(wiki, text, cause):
    assert cause in wiki.run("ingest", wiki.publish(), "--claims", wiki.repo.write("../c.json", text), status=1)
    assert wiki.site.requests == []


def test_japanese_claims_on_standard_input_meet_the_limit_in_bytes(wiki, monkeypatch):
    claims = json.dumps({"summary": "長" * 400_000}, ensure_ascii=False)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(claims.encode())))
    assert "the limit is 1 MiB" in wiki.run("ingest", wiki.publish(), "--claims", "-", status=1)


def test_topic_pages_grow_with_each_source(wiki):
    def topics(name, quote):
        claim = {"text": f"How {name} frees things", "quote": quote}
        return wiki.claims(
            pages=[
                {
                    "type": "concept",
                    "title": "Expiry",
                    "summary": "Things end.",
                    "claims": [claim | {"section": "examples"}],
                },
                {"type": "entity", "title": name, "claims": [claim]},
                {
                    "type": "comparison",
                    "title": "Heron vs Otter",
                    "claims": [claim | {"subject": name, "aspect": "Release | when"}],
                },
                {"type": "entity", "title": "Invented", "claims": [{"text": "x", "quote": "nowhere in the text"}]},
            ]
        )

    wiki.ingest(*topics("Heron", "the job returns to the queue"), "--tier", "A")
    source, concept, entity, comparison = wiki.ingest(
        *topics("Otter", "evicts the coldest entry"), path="/o", text=CACHING
    )["pages"]
    assert entity == "wiki-vault/wiki/entities/otter.md" and len(wiki.files("wiki/entities")) == 2
    assert wiki.section(concept, "Examples").count("frees things") == 2 and wiki.meta(concept)["tier"] == "B"
    header, _, row = wiki.section(comparison, "Comparison").split("\n")
    assert header == "| Aspect | Heron | Otter |" and row.startswith(r"| Release \| when | How Heron frees")
    assert "expiry" in wiki.meta(source)["links"]
    wiki.assert_sound()
    wiki.replace(comparison, "coldest", "warmest")
    assert wiki.severities("citation") == ["error"]


def test_a_practice_note_is_sorted_into_its_sections(wiki):
    note = """# Shorter leases

We set the lease of the billing workers to ten seconds for a week.

## Background
The billing queue holds about a million small jobs each night.

## Results
Recovery after a crash improved from a minute to twelve seconds.
It did not help the report jobs, which lost their leases again and again.

## Conclusion
Keep short leases for small jobs and leave the default for reports.
"""
    _, practice = wiki.json("ingest", wiki.repo.write("../try.md", note), "--type", "practice")["pages"]
    assert practice == "wiki-vault/wiki/practices/shorter-leases.md"
    assert "ten seconds" in wiki.section(practice, "What was tried") and "million" in wiki.section(practice, "Context")
    assert "- Worked: “Recovery" in (results := wiki.section(practice, "Results")) and "- Did not work: “It" in results
    assert "Keep short" in wiki.section(practice, "Conclusion")
    wiki.assert_sound()


def test_terse_practice_notes_lose_no_line(wiki):
    note = "# Background jobs\n\nMoved the import to four workers\n\n## Results\n\n- An index did not help\n\n"
    wiki.repo.write("note.md", note + "## Conclusion\n\nBatching worked. Keep it.\n")
    page = wiki.json("ingest", "note.md", "--type", "practice")["pages"][1]
    assert "four workers" in wiki.section(page, "What was tried") and "Did not work: “An index" in wiki.read(page)
    assert "Batching worked" in wiki.section(page, "Conclusion") and "Keep it" in wiki.section(page, "Conclusion")


def test_a_topics_old_claim_keeps_its_own_version_in_a_contradiction(wiki):
    def ingest(version, sentence):
        topic = {"type": "concept", "title": "Lease", "claims": [{"quote": sentence}]}
        return wiki.ingest(*wiki.claims(version=version, pages=[topic]), path=f"/{version}", text=[sentence])

    ingest("1.0.0", LEASES[1])
    ingest("3.0.0", LEASES[2])
    done = ingest("2.0.0", LEASES[1].replace("45", "90"))
    assert "**This page (1.0.0, Tier B)**" in wiki.read("wiki-vault/wiki/concepts/lease.md")
    assert done["contradictions"] == 1


@pytest.mark.parametrize(("path", "media_type"), [("/notes.php", "text/markdown"), ("/notes/v1.2", "text/plain")])
def test_prose_is_not_taken_for_code_because_of_a_dot(wiki, path, media_type):
    done = wiki.json("ingest", wiki.site.serve(path, f"# Leases\n\n{LEASES[1]}\n", media_type))
    assert "```" not in wiki.read(done["raw"])


def test_a_mistyped_url_is_shown_as_it_was_typed(wiki):
    assert "http://a.test/two words is neither" in wiki.run("ingest", "http://a.test/two words", status=1)


def test_a_feature_follows_newer_versions_and_asks_about_older_ones(wiki):
    def release(version, change, *flags):
        text = [f"In version {version} a lease {change}, as the release notes explain."]
        return wiki.ingest("--feature", "leases", *flags, path=f"/{version}", text=text, title=f"Notes {version}")

    release("1.2.0", "gains a renewal call")
    feature = release("1.3.0", "may be handed back early")["pages"][1]
    assert wiki.meta(feature)["version"] == "1.3.0" and "\n| 1.3.0 | “In version" in wiki.read(feature)
    assert release("1.1.0", "is fixed for good")["contradictions"] == 1
    assert "(1.1.0, Tier B)**" in wiki.section(feature, "Contradictions") and "| 1.1.0 |" not in wiki.read(feature)
    release("1.1.0", "is fixed for good", "--yes")
    assert "| 1.1.0 |" in wiki.read(feature) and wiki.meta(feature)["version"] == "1.3.0"
    wiki.assert_sound()


def test_both_pages_get_both_sides_of_a_contradiction(wiki):
    changed = '<meta property="article:modified_time" content="{}">'.format
    old = wiki.ingest(head=changed("2024-01-01"))
    unrelated = wiki.ingest(path="/otter", text=CACHING, title="Otter")["pages"][0]
    new = wiki.ingest(path="/new", text=LONGER, head=changed("2024-06-01"))
    assert new["pages"][1:] == old["pages"] and wiki.meta(unrelated)["links"] == []
    for page in new["pages"]:
        section = wiki.section(page, "Contradictions")
        assert section.index("45 seconds") < section.index("90 seconds") < section.index("2024-01-01→2024-06-01")
        assert "None so far" not in section and len(wiki.meta(page)["sources"]) == 1
    wiki.assert_sound()


def test_an_agent_can_name_a_contradiction_that_wording_does_not_show(wiki):
    other = slug_of(wiki.ingest()["pages"][0])
    text = ["Nothing is ever executed twice by the scheduler, whatever becomes of the machine."]
    found = {"quote": "Nothing is ever executed twice", "page": other, "other_quote": "Jobs must be safe to repeat"}
    claims = wiki.claims(contradictions=[found, found | {"other_quote": "words that nobody wrote"}])
    assert wiki.ingest(*claims, path="/claim", text=text, title="Once")["contradictions"] == 1
    assert "do not bear it out" in wiki.stderr
    wiki.assert_sound()


def test_tier_b_moves_the_baseline_only_with_approval_and_only_forward(separate):
    def ingest(version, *flags):
        separate.ingest(*flags, path=f"/{version}", text=[f"These notes describe version {version} of the scheduler."])
        return separate.meta()["version"]

    separate.run("init", "--baseline", "2.0.0")
    assert ingest("2.1.0") == "2.0.0" and "--yes would move the baseline" in separate.stderr
    assert ingest("2.2.0", "--yes") == "2.2.0"
    assert ingest("1.9.0", "--yes") == "2.2.0"
    assert ingest("2.10.0", "--tier", "A") == "2.10.0"


def test_branches_that_ingest_related_sources_merge(wiki):
    wiki.run("init", "--baseline", "1.0.0")
    wiki.repo.commit_all("Set the baseline")
    wiki.ingest()
    wiki.repo.git("branch", "other")
    for branch, version in (("other", "1.1.0"), ("main", "1.2.0")):
        wiki.repo.git("switch", "-q", branch)
        wiki.ingest("--tier", "A", path=f"/{branch}", text=[*LEASES, f"All of this holds for version {version}."])
    wiki.repo.git("merge", "-q", "--no-edit", "other")
    wiki.assert_sound()
    assert "- Sources: 3" in wiki.read("wiki-vault/wiki/index.md") and wiki.log.count("ingest: ") == 3


def test_backfill_fills_only_dates_that_describe_the_snapshot(separate, site):
    wiki = separate
    done, edited = wiki.ingest(), wiki.ingest(path="/otter", text=CACHING)
    wiki.ingest(path="/gone", text=["This page will be gone by the time that anybody looks again."])
    wiki.json("ingest", wiki.repo.write("../note.md", "A note of our own has no address to ask."))
    del site.routes["/gone"]
    wiki.set(edited["raw"], fetched_at=date(2024, 1, 1))
    wiki.git("commit", "-qam", "Backdate")
    wiki.publish(head=published("2024-03-01"))
    wiki.publish("/otter", LEASES, head=published("2024-03-01"))
    body = wiki.read(done["raw"]).partition("\n---\n")[2]
    assert "published_at=2024-03-01(html-meta)" in wiki.run("ingest", "--backfill-dates", "--dry-run")
    assert wiki.meta(done["raw"])["published_at"] == "unknown"
    assert list(wiki.json("ingest", "--backfill-dates")["filled"]) == [done["raw"]]
    assert wiki.read(done["raw"]).endswith(body) and "(fresh: 2024-03-01)" in wiki.read("wiki-vault/wiki/index.md")
    assert "scanned=4 targets=3 filled=1 unknown=2" in wiki.log and "backfill: no source_url" in wiki.log
    wiki.assert_sound()


def test_on_a_terminal_the_key_points_are_shown_and_can_be_refused(wiki):
    for answer, status, pages in (("n", 1, 0), ("y", 0, 1)):
        session = wiki.repo.terminal("wiki", "ingest", wiki.publish())
        session.expect("45 seconds")
        session.expect("Write these key points")
        session.send(answer)
        session.read()
        assert (session.wait(), len(wiki.files("wiki/sources"))) == (status, pages)
