from wiki.story import LEASES


def test_an_agent_ingests_reads_claims_queries_and_synthesizes(wiki):
    wiki.trust()
    first = wiki.repo.call_tool("wiki_ingest", url=wiki.publish())
    assert LEASES[1] in first["text"] and first["commit"] == wiki.repo.head() and first["contradictions"] == 0
    claims = [
        {"text": "Make every job idempotent", "quote": "Jobs must be safe to repeat"},
        {"text": "x", "quote": "made up"},
    ]
    assert wiki.repo.call_tool("wiki_ingest", url=first["raw"], claims=claims)["dropped"] == ["x"]
    assert (
        wiki.repo.call_tool("wiki_query", question="idempotent job")["passages"][0]["text"]
        == "Make every job idempotent"
    )
    assert wiki.repo.call_tool("wiki_synthesize", theme="Heron jobs")["commit"] == wiki.repo.head()
    wiki.assert_sound()


def test_an_agent_reaches_no_private_origin_and_no_file(wiki):
    assert "private address" in wiki.repo.call_tool("wiki_ingest", url=wiki.publish()) and wiki.site.requests == []
    for path in ("README.md", "raw/../../README.md"):
        assert "nor a raw of this wiki" in wiki.repo.call_tool("wiki_ingest", url=path)


def test_an_agent_finds_its_work_and_corrects_it(wiki):
    raw = wiki.ingest()["raw"]
    assert [each["raw"] for each in wiki.repo.call_tool("wiki_pending")["sources"]] == [raw]
    whole = wiki.repo.call_tool("wiki_ingest", url=raw)["text"]
    assert wiki.repo.call_tool("wiki_ingest", url=raw, offset=20)["text"] == whole[20:]
    claims = [{"text": text, "quote": quote} for text, quote in zip(("Right", "Wrong"), LEASES, strict=False)]
    (page,) = wiki.repo.call_tool("wiki_ingest", url=raw, claims=claims, supersede=True)["pages"]
    wiki.repo.call_tool("wiki_ingest", url=raw, retract=["Wrong"])
    assert wiki.read(page).count("“") == 1 and wiki.repo.call_tool("wiki_pending") == {"sources": [], "urls": []}
    wiki.repo.write(".llm-wiki-inbox.jsonl", '{"url": "https://example.com/a"}\n')
    assert wiki.repo.call_tool("wiki_decline", urls=["https://example.com/a"])["declined"] == ["https://example.com/a"]
    assert wiki.repo.call_tool("wiki_pending")["urls"] == []
