import pytest
from wiki.story import LEASES, slug_of

GONE = "⚠️ gone from its source since"
RENEWED = [LEASES[0], "A worker keeps its job for as long as it sends heartbeats.", LEASES[2]]
LASTS = {"text": "Leases are short", "quote": "lease of a Heron worker lasts 45"}


@pytest.fixture
def pages(wiki):
    """Gives every kind of page that can hold the claim on how long a lease lasts."""
    raw = wiki.ingest("--tier", "A")["raw"]
    cell = {"subject": "Heron", "aspect": "Lease"}
    topics = [
        {"type": "concept", "title": "Lease", "claims": [LASTS]},
        {"type": "comparison", "title": "Queues", "claims": [LASTS | cell, {"quote": LEASES[0]} | cell]},
    ]
    done = wiki.json("ingest", raw, "--feature", "leasing", *wiki.claims(claims=[LASTS], pages=topics))
    return [*done["pages"], *wiki.json("synthesize", "leases", *wiki.claims(claims=[LASTS]))["pages"]]


def test_a_dropped_claim_is_marked_on_every_page_until_it_returns(wiki, pages):
    before = {page: wiki.read(page) for page in pages}
    wiki.publish(text=RENEWED)
    assert "claim gone: lease of a Heron" in wiki.run("refresh-tier-a", "--dry-run") and GONE not in wiki.read(pages[1])
    change = wiki.json("refresh-tier-a")["changes"][slug_of(pages[0])]
    assert (change["first_added"], change["first_removed"]) == ([RENEWED[1]], [LEASES[1]])
    assert len(pages) == 5 and all(GONE in wiki.read(page) and "Leases are short" in wiki.read(page) for page in pages)
    assert {each["path"] for each in wiki.json("lint", "--check", "claim-gone")["findings"]} == set(pages)
    found = wiki.json("query", "Heron worker lease")["passages"]
    assert [each["outdated"] for each in found] == sorted("45" in each["quote"] for each in found)
    assert found[-1]["outdated"] and not found[0]["outdated"]
    wiki.assert_sound()
    assert wiki.json("refresh-tier-a")["changes"] == {}
    wiki.publish()
    assert "claim back: lease of a Heron" in wiki.run("refresh-tier-a")
    assert all(wiki.read(page) == before[page] for page in pages[1:])


def test_a_number_that_grew_a_digit_is_gone_and_ingest_marks_it_too(wiki, pages):
    wiki.ingest(text=[LEASES[0], LEASES[1].replace("45", "450"), LEASES[2]])
    assert GONE in wiki.read(pages[1])


def test_a_dropped_claim_can_be_retracted_or_replaced_wherever_it_stands(wiki, pages):
    raw = wiki.ingest(text=RENEWED)["raw"]
    better = {"text": "Heartbeats | hold a job", "quote": "as long as it sends heartbeats", "replaces": LASTS["text"]}
    assert wiki.json("ingest", raw, *wiki.claims(claims=[better], supersede=True))["dropped"] == []
    assert all(wiki.read(page).count("hold a job") >= 1 and "lasts 45" not in wiki.read(page) for page in pages)
    assert wiki.findings("claim-gone") == []
    wiki.assert_sound()
    wiki.run("ingest", raw, *wiki.claims(retract=["sends heartbeats"]))
    assert not any("heartbeats" in wiki.read(page) for page in pages)
    assert "| Lease | “Heron hands" in wiki.read(pages[2]) and "was retracted" in wiki.read(pages[1])
    wiki.assert_sound()


def test_a_japanese_page_is_marked_in_japanese(bare):
    bare.run("init", "--language", "ja")
    bare.repo.commit_all("Start the wiki")
    page = bare.ingest()["pages"][0]
    bare.ingest(text=RENEWED)
    assert "queue.”（⚠️ 出典から削除済み: " in bare.read(page) and len(bare.findings("claim-gone")) == 1
    bare.assert_sound()


def test_a_refresh_follows_the_title_the_opening_and_the_version(wiki):
    def refreshed(title, opening, *flags):
        wiki.publish(text=[opening, *LEASES[1:]], title=title)
        return wiki.run("refresh-tier-a", *flags)

    page = wiki.ingest("--tier", "A")["pages"][0]
    opening = "Heron version 3.5.0 gives out its jobs under locks."
    assert "  title: Heron locks\n  version: 3.5.0\n" in refreshed("Heron locks", opening)
    assert wiki.meta(page)["title"] == "Heron locks" and "\n# Heron locks\n" in wiki.read(page)
    assert wiki.section(page, "Summary").startswith(f"“{opening}”") and wiki.read(page).count(opening) == 1
    assert f"{LEASES[0]}” ({GONE}" in wiki.section(page, "Key points")
    wiki.set(page, title="Ours")
    wiki.repo.commit_all("Retitle")
    assert "version: unknown" in refreshed("Heron claims", LEASES[0]) and wiki.meta(page)["title"] == "Ours"
    assert "version: 4.0" in refreshed("Heron claims", opening, "--version", "v4.0")
    wiki.run("ingest", f"wiki-vault/{wiki.meta(page)['sources'][-1]}", *wiki.claims(summary="On locks."))
    assert wiki.meta(page)["version"] == "4.0"
    wiki.assert_sound()


def test_a_judges_summary_is_marked_until_a_judge_renews_it(wiki):
    page = wiki.ingest(*wiki.claims(summary="On short leases."))["pages"][0]
    raw = wiki.ingest(text=RENEWED)["raw"]
    assert wiki.section(page, "Summary").startswith("On short leases. (⚠️ written before its source changed")
    wiki.run("ingest", raw, *wiki.claims(summary="On heartbeats."))
    assert wiki.section(page, "Summary").startswith("On heartbeats. (source:") and "short leases" not in wiki.read(page)


def test_a_topics_summary_is_marked_with_its_claims_and_can_be_renewed_alone(wiki):
    topic = {"type": "concept", "title": "Lease"}
    page = wiki.ingest(*wiki.claims(pages=[topic | {"summary": "A short hold.", "claims": [LASTS]}]))["pages"][1]
    raw = wiki.ingest(text=RENEWED)["raw"]
    wiki.run("ingest", raw, *wiki.claims(retract=[LASTS["text"]]))
    assert "A short hold. (⚠️ written before" in wiki.read(page)
    assert wiki.json("ingest", raw, *wiki.claims(pages=[topic | {"summary": "A lasting hold."}]))["dropped"] == []
    assert wiki.section(page, "Definition").startswith("A lasting hold. (source:")
    wiki.assert_sound()


def test_a_sentence_that_is_only_laid_out_anew_is_neither_gone_nor_news(wiki):
    page = wiki.ingest()["pages"][0]
    wiki.ingest(text=[LEASES[0], LEASES[1].replace("45 seconds", "<b>45 seconds</b>"), LEASES[2]])
    assert GONE not in wiki.read(page) and wiki.section(page, "Key points").count("45 seconds") == 1
