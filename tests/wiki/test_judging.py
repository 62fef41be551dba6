from wiki.story import BASELINE, CACHING, LEASES, slug_of

REPEAT = {"text": "Write idempotent jobs", "quote": "Jobs must be safe to repeat"}
SAMPLE = "<pre><code>import heron\nif job.lost:\n    heron.retry(job)\nheron.close()</code></pre>"


def concept(title, *claims, **more):
    return {"type": "concept", "title": title, "claims": list(claims), **more}


def test_a_judge_supersedes_the_automatic_quotes(wiki):
    done = wiki.ingest()
    wiki.run("ingest", done["raw"], *wiki.claims(summary="On leases.", claims=[REPEAT], supersede=True))
    assert wiki.read(done["pages"][0]).count("“") == 1
    wiki.run("ingest", done["raw"], *wiki.claims(summary="On jobs."))
    assert wiki.read(done["pages"][0]).count("“") == 1 and "On leases" not in wiki.read(done["pages"][0])
    wiki.assert_sound()


def test_a_correction_that_is_unclear_or_unproven_changes_nothing(wiki):
    done = wiki.ingest(*wiki.claims(claims=[REPEAT, {"quote": LEASES[0]}, {"quote": LEASES[1]}]))
    other = wiki.ingest(path="/otter", text=CACHING, title="Otter")["pages"][0]
    unproven = {"text": "Jobs run once", "quote": "exactly once", "replaces": REPEAT["text"]}
    result = wiki.json("ingest", done["raw"], *wiki.claims(claims=[unproven], retract=["worker", CACHING[0], ""]))
    assert len(result["dropped"]) == 4 and result["commit"] is None and CACHING[0] in wiki.read(other)


def test_topics_link_to_each_other_by_slug_or_title(wiki):
    wiki.ingest(*wiki.claims(pages=[concept("Idempotent job", REPEAT)]))
    text = "Unlike an [[idempotent job|idempotent one]], see [[Shard]], not [[Nowhere]] or `[[ -f shard ]]`"
    evicts = {"text": text, "quote": "evicts the coldest entry"}
    pages = [concept("Eviction", evicts), concept("Shard", {"quote": CACHING[1]}, links=["Eviction"])]
    _, eviction, shard = wiki.ingest(*wiki.claims(pages=pages), path="/otter", text=CACHING, title="Otter")["pages"]
    assert "[[Nowhere]] names no page" in wiki.stderr
    assert "an [[idempotent-job|idempotent one]], see [[shard|Shard]], not [\\[Nowhere]]" in wiki.read(eviction)
    assert wiki.meta(eviction)["links"][:2] == ["idempotent-job", "shard"] and "eviction" in wiki.meta(shard)["links"]
    assert wiki.json("query", "unlike idempotent")["passages"][0]["text"].startswith("Unlike an idempotent one, see")
    wiki.assert_sound()


def test_a_claim_keeps_the_sources_code(wiki):
    coded = REPEAT | {"code": "if job.lost: heron.retry(job)"}
    invented = {"text": "Drop it", "quote": LEASES[0], "code": "heron.drop(job)"}
    done = wiki.ingest(*wiki.claims(summary="On jobs.", claims=[coded, invented]), text=[*LEASES, SAMPLE])
    page = done["pages"][0]
    assert wiki.section(page, "Key points").endswith("\n  ```\n  if job.lost:\n      heron.retry(job)\n  ```")
    assert done["dropped"] == ["Drop it"]
    assert "\n    heron.retry(job)\n" in wiki.json("query", "idempotent jobs")["passages"][0]["text"]
    raw = wiki.ingest(text=[*LEASES, SAMPLE.replace("retry", "requeue")])["raw"]
    assert len(wiki.findings("claim-gone")) == 1
    wiki.run("ingest", raw, *wiki.claims(retract=[REPEAT["text"]]))
    assert "```" not in wiki.read(page)
    wiki.assert_sound()


def test_pending_lists_what_is_new_or_changed_since_it_was_judged(wiki):
    def states():
        return [(each["state"], each["raw"], each["judged_raw"]) for each in wiki.json("pending")["sources"]]

    first = wiki.ingest()["raw"]
    assert states() == [("new", first, None)]
    wiki.run("ingest", first, *wiki.claims(claims=[REPEAT]))
    assert "Every source is judged" in wiki.run("pending")
    second = wiki.ingest(text=[*LEASES, CACHING[0]])["raw"]
    assert states() == [("changed", second, first)]
    wiki.run("ingest", second, *wiki.claims(summary="Much the same."))
    assert states() == []


def test_a_declined_url_is_not_offered_again(wiki, site):
    urls = [site.url("/a"), site.url("/b")]
    entries = "".join(f"<url><loc>{url}</loc></url>" for url in urls)
    wiki.configure(f'sitemaps = ["{site.serve("/sitemap.xml", f"<urlset>{entries}</urlset>")}"]')
    wiki.trust()
    wiki.run("discover-tier-a", "--no-prompt")
    assert "does not wait" in wiki.run("decline", urls[0], site.url("/c"), status=1)
    assert [each["url"] for each in wiki.json("pending")["urls"]] == urls
    assert wiki.json("decline", f"{urls[0]}#top")["commit"] == wiki.repo.head()
    wiki.run("discover-tier-a", "--no-prompt")
    assert wiki.json("pending")["urls"] == [{"url": urls[1], "found_by": "discover-tier-a"}]
    assert wiki.meta(BASELINE)["pending_discoveries"][0]["declined"] == "true"


def test_a_judges_synthesis_outlasts_a_plain_renewal(wiki):
    wiki.ingest()
    wiki.ingest(path="/otter", text=CACHING, title="Otter")
    claims = [
        REPEAT,
        {"text": "Caches forget", "quote": "evicts the coldest entry"},
        {"text": "Celery does this too", "outside": True},
        {"text": "⚠️ Outside the wiki: so does SQS"},
    ]
    (page,) = wiki.json("synthesize", "Heron lease", *wiki.claims(summary="In short.", claims=claims))["pages"]
    written = wiki.section(page, "Findings")
    assert "- ⚠️ Outside the wiki: Celery does this too\n- ⚠️ Outside the wiki: so does SQS" in written
    assert "Caches forget" in written and wiki.json("synthesize", "Heron lease")["commit"] is None
    more = wiki.ingest(path="/more", text=["A Heron lease can be handed back early by its worker."])["pages"][0]
    assert "stands" in wiki.run("synthesize", "Heron lease") and slug_of(more) in wiki.meta(page)["links"]
    assert wiki.section(page, "Findings").startswith(f"{written}\n\n### Not yet judged\n\n- “A Heron lease can be")
    assert wiki.json("synthesize", "Heron lease")["commit"] is None and wiki.section(page, "Summary") == "In short."
    unproven = wiki.claims(claims=[{"text": "x", "quote": "made up"}])
    assert "nothing was written" in wiki.run("synthesize", "Heron lease", *unproven, status=1)
    wiki.assert_sound()
    wiki.set(page, updated="2020-01-01")
    (finding,) = wiki.json("lint", "--check", "synthesis-stale")["findings"]
    assert finding["hint"].endswith("--claims FILE")


def test_what_a_judge_sends_in_vain_is_reported(wiki):
    page = concept("Job", REPEAT | {"replace": "old words"}, links=["Dead letter queue"], tags=[])
    wiki.ingest(*wiki.claims(pages=[page]))
    assert all(words in wiki.stderr for words in ("key 'replace'", "key 'tags'", "'Dead letter queue' names no page"))
    wiki.ingest(*wiki.claims(pages=[concept("Job", REPEAT | {"section": "why"}, summary="Work.", links=["queue"])]))
    assert wiki.stderr == ""


def test_a_contradiction_may_name_its_page_by_title(wiki):
    wiki.ingest()
    dispute = {"quote": CACHING[0], "page": "Heron leases", "other_quote": LEASES[0]}
    done = wiki.ingest(*wiki.claims(contradictions=[dispute]), path="/otter", text=CACHING, title="Otter")
    assert done["contradictions"] == 1


def test_code_is_kept_beside_a_comparisons_cell_and_from_outside_the_wiki(wiki):
    cell = REPEAT | {"code": "heron.close()", "subject": "Heron", "aspect": "Safety"}
    pages = [{"type": "comparison", "title": "Queues", "claims": [cell]}]
    page = wiki.ingest(*wiki.claims(pages=pages), text=[*LEASES, SAMPLE])["pages"][1]
    assert "| Safety | Write idempotent" in wiki.read(page) and "\n  heron.close()\n" in wiki.read(page)
    outside = {"text": "Celery acknowledges late", "outside": True, "code": "acks_late = True\n```\n# Title"}
    (page,) = wiki.json("synthesize", "Heron lease", *wiki.claims(claims=[REPEAT, outside]))["pages"]
    assert "late\n  ````\n  acks_late = True\n  ```\n  # Title\n  ````" in wiki.read(page)
    wiki.assert_sound()


def test_pending_names_the_claims_that_are_gone_from_any_page(wiki):
    wiki.ingest(*wiki.claims(summary="On jobs.", claims=[{"quote": LEASES[0]}], pages=[concept("Job", REPEAT)]))
    raw = wiki.ingest(text=LEASES[:2])["raw"]
    (source,) = wiki.json("pending")["sources"]
    assert source["gone"] == [REPEAT["quote"]] and "(1 claim gone)" in wiki.run("pending")
    wiki.run("ingest", raw, *wiki.claims(retract=source["gone"]))
    assert wiki.findings("claim-gone") == []


def test_a_row_goes_with_its_last_claim_and_a_table_with_its_last_row(wiki):
    safety = REPEAT | {"subject": "Heron", "aspect": "Safety"}
    lease = {"quote": LEASES[1], "subject": "Heron", "aspect": "Lease"}
    pages = [{"type": "comparison", "title": "Queues", "claims": [safety, lease]}]
    done = wiki.ingest(*wiki.claims(pages=pages))
    page = done["pages"][1]
    wiki.run("ingest", done["raw"], *wiki.claims(retract=[REPEAT["text"]]))
    assert "| Safety" not in wiki.read(page) and "|---|---|\n| Lease |" in wiki.read(page)
    wiki.run("ingest", done["raw"], *wiki.claims(retract=[LEASES[1]]))
    assert "\n|" not in wiki.read(page)
    wiki.assert_sound()


def test_a_heading_goes_with_its_last_claim(wiki):
    done = wiki.ingest(*wiki.claims(pages=[concept("Job", {"quote": LEASES[0]}, REPEAT | {"section": "why"})]))
    claims = [REPEAT | {"section": "Safety"}, {"quote": LEASES[1], "section": "Time"}]
    (synthesis,) = wiki.json("synthesize", "Heron lease", *wiki.claims(claims=claims))["pages"]
    file = wiki.repo.path / done["pages"][1]
    file.write_text(file.read_text(encoding="utf-8").replace("## Why", "## Mine\n\n## Why"), encoding="utf-8")
    wiki.repo.commit_all("Add a heading")
    wiki.run("ingest", done["raw"], *wiki.claims(retract=[REPEAT["text"]]))
    assert "## Mine" in wiki.read(done["pages"][1])
    assert "Why it matters" not in wiki.read(done["pages"][1]) and LEASES[0] in wiki.read(done["pages"][1])
    assert "## Findings\n\n### Time\n" in wiki.read(synthesis)
    wiki.assert_sound()


def test_a_summary_that_is_behind_is_pending_and_any_source_may_renew_it(wiki):
    page = wiki.ingest(*wiki.claims(summary="On jobs.", pages=[concept("Job", REPEAT, summary="Work.")]))["pages"][1]
    wiki.ingest(text=LEASES[:2])
    assert wiki.json("pending")["sources"][0]["behind"] == [page]
    wiki.ingest(*wiki.claims(pages=[concept("Job", summary="A task.")]), path="/otter", text=CACHING, title="Otter")
    assert wiki.section(page, "Definition").startswith("A task. (source")
    assert wiki.json("pending")["sources"][0]["behind"] == []


def test_a_side_of_a_contradiction_is_not_offered_for_correction(wiki):
    wiki.ingest(*wiki.claims(summary="On jobs.", claims=[{"quote": LEASES[0]}]))
    assert wiki.ingest(text=[line.replace("45", "90") for line in LEASES])["contradictions"] == 1
    assert wiki.json("pending")["sources"][0]["gone"] == []
