"""The real `llm` library, against an OpenAI-compatible server on loopback."""

import json
import sys

import pytest
from wiki.story import CACHING, LEASES, slug_of
from wiki.website import rss

from gitkb.extras import install_command

GOOD = {"text": "A lease lasts 45 seconds by default", "quote": "The default lease of a Heron worker lasts 45 seconds"}


@pytest.fixture
def replies(wiki, other_site, tmp_path, monkeypatch):
    """What the model will say, in order."""
    queue = []

    def complete(_):
        reply = queue.pop(0)
        if isinstance(reply, int):
            return reply, {}, "{}"
        message = {"role": "assistant", "content": reply if isinstance(reply, str) else json.dumps(reply)}
        usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
        body = {
            "id": "1",
            "model": "m",
            "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
            "usage": usage,
        }
        return 200, {"Content-Type": "application/json"}, json.dumps(body)

    other_site.handle("/v1/chat/completions", complete)
    model = {"model_id": "local", "model_name": "m", "api_base": other_site.url("/v1"), "supports_schema": True}
    (tmp_path / "extra-openai-models.yaml").write_text(json.dumps([model]))
    monkeypatch.setenv("LLM_USER_PATH", str(tmp_path))
    wiki.repo.git("config", "gitkb.model", "local")
    return queue


def test_a_model_words_the_claims_and_adds_topics(wiki, replies, other_site):
    topic = {"type": "concept", "title": "Lease", "summary": "A worker renews a lease.", "claims": [GOOD]}
    digest = json.dumps({"summary": "Heron leases jobs.", "claims": [GOOD], "pages": [topic]})
    replies.append(f"Here you are:\n```json\n{digest}\n```")
    source, concept = wiki.ingest()["pages"]
    assert wiki.section(source, "Summary").startswith("Heron leases jobs.") and GOOD["text"] in wiki.read(concept)
    system, user = json.loads(other_site.requests[0].body)["messages"]
    assert LEASES[0] in json.loads(user["content"])["source"] and LEASES[0] not in system["content"]
    assert '{"type": "string", "enum":' in system["content"]  # Anthropic's client refuses an enum without a type.
    wiki.assert_sound()


def test_a_model_may_not_turn_its_quote_round(wiki, replies):
    denial = {"text": "Jobs must not be safe to repeat", "quote": "Jobs must be safe to repeat"}
    replies.append({"summary": "", "claims": [GOOD, denial], "pages": []})
    assert wiki.ingest()["dropped"] == [denial["text"]]


def test_what_a_model_invents_is_dropped(wiki, replies):
    invented = [
        {"text": "Jobs run exactly once", "quote": "Heron never repeats a job"},
        GOOD | {"text": "A lease lasts 99 seconds by default"},
        GOOD | {"text": "Penguins invented semaphores"},
    ]
    replies.append({"summary": "Penguins adore Antarctic semaphores.", "claims": [GOOD, *invented], "version": "9.9.9"})
    done = wiki.ingest()
    page = wiki.read(done["pages"][0])
    assert sorted(done["dropped"]) == sorted(claim["text"] for claim in invented)
    assert GOOD["text"] in page and "Penguins" not in page and "9.9.9" not in page


@pytest.mark.parametrize(
    "reply", ["I cannot help.", '{"claims": [', {"claims": "none"}, {"pages": [{"type": "../x"}]}, 400]
)
def test_a_useless_answer_falls_back_to_passages(wiki, replies, reply):
    replies.append(reply)
    assert LEASES[1] in wiki.read(wiki.ingest()["pages"][0]) and "going on without it" in wiki.stderr


def test_a_model_finds_a_contradiction_between_linked_pages(wiki, replies):
    other = slug_of(wiki.ingest("--model", "none")["pages"][0])
    text = [LEASES[0], "Whichever worker holds the lease, Heron sees to it that a job is executed once and only once."]
    found = {"quote": text[1], "page": other, "other_quote": LEASES[2]}
    replies += [{"claims": []}, {"contradictions": [found]}]
    assert wiki.ingest(path="/once", text=text)["contradictions"] == 1


def test_a_model_answers_and_synthesizes_from_passages_alone(wiki, replies):
    raw = wiki.ingest("--model", "none")["raw"]
    replies += [
        {"claims": [GOOD, {"text": "Free of charge", "quote": "Free of charge"}]},
        {"claims": [GOOD], "gaps": ["Cost"]},
    ]
    (passage,) = wiki.json("query", "lease duration?")["passages"]
    assert (passage["text"], passage["raw"]) == (GOOD["text"], raw)
    assert GOOD["text"] in wiki.read(wiki.json("synthesize", "lease")["pages"][0])


def test_a_model_screens_feed_entries_and_its_failure_hides_none(wiki, replies):
    urls = [wiki.publish(f"/{name}", [f"The {name} article has a subject all of its own."], name) for name in "abc"]
    wiki.ingest("--model", "none", "--feed", wiki.site.serve("/feed", rss(*(("x", url) for url in urls))))
    replies += [{"relevant": False, "confidence": 1}, {"relevant": True, "confidence": 0.6}, "?", "?"]
    result = wiki.json("discover-watchlist", "--yes")
    assert (result["declined"], result["ingested"]) == (urls[:2], urls[2:])


def test_lint_asks_a_model_only_when_it_is_named(wiki, replies):
    wiki.ingest("--model", "none")
    other = slug_of(wiki.ingest("--model", "none", path="/otter", text=CACHING, title="Otter")["pages"][0])
    assert wiki.findings("cross-topic") == []
    wiki.replace(
        f"wiki-vault/wiki/sources/{other}.md", "## Summary\n", "## Summary\n\nA worker shares each job freely.\n"
    )
    replies.append(
        {
            "contradictions": [
                {"quote": "every job to one worker", "page": other, "other_quote": "worker shares each job"}
            ]
        }
    )
    assert "may contradict" in wiki.run("lint", "--check", "cross-topic", "--model", "local")


def test_an_unknown_model_or_a_missing_extra_is_named(wiki, replies, monkeypatch):
    assert "unknown model 'nope'" in wiki.run("ingest", wiki.publish(), "--model", "nope", status=1)
    monkeypatch.setitem(sys.modules, "llm", None)
    assert install_command("llm") in wiki.run("ingest", wiki.publish(), status=1)
