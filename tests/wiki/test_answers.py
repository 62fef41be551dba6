from wiki.story import CACHING, LEASES, days_ago, slug_of
from wiki.website import published


def test_a_query_cites_its_passage_and_writes_nothing(wiki):
    wiki.ingest(path="/otter", text=CACHING, title="Otter")
    done = wiki.ingest()
    best = wiki.json("query", "How long does the default lease last?")["passages"][0]
    assert (best["text"], best["page"], best["raw"]) == (LEASES[1], done["pages"][0], done["raw"])
    assert wiki.repo.head() == done["commit"] and not wiki.repo.dirty()


def test_a_query_reaches_what_only_the_raw_holds(wiki):
    table = "<table><tr><th>Setting</th><th>Default</th></tr><tr><td>max_attempts</td><td>7</td></tr></table>"
    wiki.ingest(text=[*LEASES, table])
    assert "| Setting | Default |\n| max_attempts | 7 |" in wiki.run("query", "What is the default of max_attempts?")


def test_a_definition_outranks_code_that_only_names_its_term(wiki):
    terms = "<dl><dt>heron drain</dt><dd><p>Stops a worker once its current job has ended.</p></dd></dl>"
    wiki.ingest(text=[*LEASES, "<pre>$ heron drain worker</pre>", terms])
    assert wiki.run("query", "heron drain worker").startswith("heron drain\nStops a worker once")


def test_a_superseded_claim_is_marked_and_comes_last(wiki):
    for version, seconds in (("1.0.0", "45"), ("2.0.0", "90")):
        text = [LEASES[0], LEASES[1].replace("45", seconds), LEASES[2]]
        wiki.ingest(*wiki.claims(version=version), path=f"/{seconds}", text=text)
    wiki.run("lint", "--yes")
    found = wiki.json("query", "default lease seconds")["passages"]
    assert [("90" in each["text"], each["outdated"], each["disputed"]) for each in found] == [
        (True, False, False),
        (False, True, False),
    ]
    assert "45 seconds" not in wiki.read(wiki.json("synthesize", "default lease")["pages"][0])


def test_a_known_subject_is_not_an_answer(wiki):
    page = wiki.ingest()["pages"][0]
    answer = wiki.json("query", "Which licence does Heron have?")
    assert answer == {"covered": False, "passages": [], "missing": answer["missing"], "nearest": [page]}
    for question in ("What is the default port of a Heron worker?", "the", 'a" OR * NEAR('):
        assert "gitkb wiki ingest" in wiki.run("query", question)
    assert "2,000 characters" in wiki.run("query", "x" * 2001, status=1)


def test_a_query_prefers_what_the_source_says_now_and_shows_the_dispute(wiki):
    wiki.ingest()
    wiki.ingest(text=[LEASES[0], LEASES[1].replace("45", "90"), LEASES[2]])
    new, old = wiki.json("query", "default lease seconds")["passages"][:2]
    assert "90" in new["text"] and new["disputed"] and not new["outdated"]
    assert "45" in old["text"] and old["outdated"]


def test_a_claim_whose_quote_was_tampered_with_is_no_answer(wiki):
    wiki.replace(wiki.ingest()["pages"][0], "45 seconds", "46 seconds")
    assert "46" not in wiki.run("query", "default lease seconds")


def test_a_synthesis_puts_the_newest_first_and_marks_the_old(wiki):
    for name, head in (("undated", ""), ("winter", published(days_ago(181))), ("spring", published(days_ago(180)))):
        wiki.ingest(
            path=f"/{name}",
            title=name,
            text=[f"The {name} guide has its own word on the lease of a worker."],
            head=head,
        )
    wiki.ingest(path="/otter", text=CACHING, title="Otter")
    page = wiki.json("synthesize", "worker lease pricing")["pages"][0]
    items = [line for line in wiki.section(page, "Findings").split("\n") if line.startswith("- ")]
    assert [(item.split()[2], "⚠️" in item) for item in items] == [
        ("spring", False),
        ("winter", True),
        ("undated", False),
    ]
    assert "pricing" in wiki.section(page, "Not covered") and "Contradictions" not in wiki.read(page)
    wiki.assert_sound()


def test_a_synthesis_is_generated_again_in_place(wiki):
    wiki.ingest()
    page = wiki.json("synthesize", "Heron lease")["pages"][0]
    assert wiki.json("synthesize", "Heron lease")["commit"] is None
    assert "Generated" not in wiki.repo.json("show", page)["text"]
    wiki.set(page, title="Our cheat sheet")
    assert "--yes" in wiki.run("synthesize", "Heron lease", status=1)
    wiki.repo.commit_all("Retitle")
    source = wiki.ingest(path="/more", text=["A Heron lease can be handed back early by its worker."])["pages"][0]
    assert wiki.json("synthesize", "Heron lease")["pages"] == [page]
    assert wiki.meta(page)["title"] == "Our cheat sheet" and slug_of(source) in wiki.meta(page)["links"]
    wiki.assert_sound()


def test_an_agent_can_word_a_synthesis(wiki):
    wiki.ingest()
    claims = [
        {"text": "Write idempotent jobs", "quote": "Jobs must be safe to repeat", "section": "Rules"},
        {"text": "Use ten workers", "quote": "ten workers are best"},
    ]
    done = wiki.json("synthesize", "Heron jobs", *wiki.claims(summary="In short.", claims=claims, gaps=["Costs"]))
    assert wiki.section(done["pages"][0], "Findings").startswith("### Rules\n\n- Write idempotent jobs — “Jobs must")
    assert done["dropped"] == ["Use ten workers"] and wiki.section(done["pages"][0], "Not covered") == "- Costs"


def test_there_is_no_synthesis_of_nothing(wiki):
    wiki.ingest()
    assert "has nothing on" in wiki.run("synthesize", "sourdough", status=1) and wiki.files("wiki/syntheses") == []


def test_search_finds_wiki_pages(wiki):
    page = wiki.ingest()["pages"][0]
    assert wiki.repo.json("search", "worker lease")["hits"][0]["path"] == page


def first_answer(wiki, question):
    return wiki.json("query", question)["passages"][0]["text"]


def test_an_answer_is_the_paragraph_with_the_code_or_the_list_that_it_announces(wiki):
    note = (
        "# Heron\n\nDraining is safe. To drain a worker, run:\n\n```sh\nheron drain \\\n  --wait\n```\n\n"
        "Queues are served in this order:\n\n1. urgent\n2. bulk\n\n"
        "## Health\n\n```\nGET /healthz\n```\n\nThis endpoint tells whether the broker is alive.\n"
    )
    wiki.run("ingest", wiki.repo.write("../heron.md", note))
    drained = "Draining is safe. To drain a worker, run:\n\n```sh\nheron drain \\\n  --wait\n```"
    assert first_answer(wiki, "How do I drain a worker?") == drained
    assert drained in wiki.run("query", "How do I drain a worker?")
    assert first_answer(wiki, "In which order are queues served?").endswith("1. urgent\n2. bulk")
    assert "GET /healthz" in first_answer(wiki, "Which endpoint says that the broker is alive?")


def test_a_setting_is_found_with_its_comment_at_the_end_of_a_long_source(wiki):
    filler = "".join(f"# Tunes gear {number}.\ngear_{number}: on\n\n" for number in range(22_000))
    note = f"# Settings\n\n```yaml\n{filler}# Seconds before an idle courier hangs up.\nlinger: 75\n```\n"
    wiki.run("ingest", wiki.repo.write("../settings.md", note))
    assert first_answer(wiki, "When does an idle courier hang up?").endswith("hangs up.\nlinger: 75")


def test_an_answer_must_hold_the_rare_words_of_the_question(wiki):
    wiki.ingest()
    wiki.ingest(path="/otter", text=CACHING, title="Otter")
    question = "After how many seconds does the default lease of a worker return a job to the queue"
    assert "45 seconds" in first_answer(wiki, f"Can you tell me: {question}?")
    for elsewhere in ("in Otter", "in Celery", "in celery", "with retry_policy"):
        assert not wiki.json("query", f"{question} {elsewhere}?")["covered"], elsewhere
    assert "not found: Celery" in wiki.run("query", f"{question} in Celery?")


def test_a_passage_on_another_subject_is_no_answer(wiki):
    wiki.ingest(
        path="/otter", title="Otter", text=[*CACHING, *(f"Shard {name} is kept in memory." for name in "bcdefgh")]
    )
    wiki.ingest(text=[*LEASES, "The maximum timeout of a job is 90 seconds, however often its lease is renewed."])
    assert wiki.json("query", "What is the maximum timeout of a job?")["covered"]
    assert not wiki.json("query", "What is the maximum timeout of a shard?", status=None)["covered"]


def test_the_form_of_a_synthesis_is_no_gap(wiki):
    wiki.ingest()
    assert "Not covered" not in wiki.read(wiki.json("synthesize", "Heron lease cheat sheet")["pages"][0])


def test_a_gathered_lead_in_brings_its_code_or_stays_out(wiki):
    drain = ["To drain a Heron worker, run:", "<pre>heron drain</pre>"]
    wiki.ingest(text=[*LEASES, *drain, "A worker may drain for these reasons:", "<ul><li>a deploy</li></ul>"])
    findings = wiki.section(wiki.json("synthesize", "drain worker")["pages"][0], "Findings")
    assert "  ```\n  heron drain\n  ```" in findings and "these reasons" not in findings
    wiki.assert_sound()


def test_a_definition_comes_with_all_of_its_terms(wiki):
    terms = "<dl><dt>-n</dt><dt>--dry-run</dt><dd><p>Shows which parcels would move.</p></dd></dl>"
    wiki.ingest(text=[*LEASES, terms])
    assert wiki.run("query", "Which parcels would move?").startswith("-n, --dry-run\nShows which")


def test_a_manuals_usual_synonyms_meet(wiki):
    wiki.ingest(
        text=[
            *LEASES,
            "The audit runs nightly, on every queue that has jobs.",
            "The audit can be bypassed with a flag.",
        ]
    )
    assert first_answer(wiki, "How do I skip the audit?") == "The audit can be bypassed with a flag."


def test_a_word_in_passing_is_no_answer(wiki):
    aside = "A courier takes parcels from the depot, weighs them, labels them, loads the van and locks its doors."
    wiki.ingest(
        text=[*(f"The courier of route {name} starts at dawn, and is home by noon." for name in "bcdefgh"), aside]
    )
    assert not wiki.json("query", "How do I lock a courier?")["covered"]
    assert first_answer(wiki, "Who locks the van?") == aside


def test_a_question_for_a_quantity_needs_one(wiki):
    wiki.ingest(text=["Parcels per van are counted since version 2.1.", "A depot has fourteen couriers."])
    assert not wiki.json("query", "How many parcels per van?")["covered"]
    assert "fourteen" in first_answer(wiki, "How many couriers does a depot have?")


def test_a_definition_is_known_by_its_name_and_its_first_paragraph(wiki):
    terms = (
        "<dl><dt>send(parcel, weigh)</dt><dd><p>Hands a parcel to the courier who is next in line.</p></dd>"
        "<dt>weigh(parcel, scale, unit, tare)</dt><dd><p>Puts the parcel on a scale, and tells its grams.</p>"
        "<p>Logs the parcel, if there is a log for the day.</p></dd></dl>"
    )
    wiki.ingest(text=[*LEASES, terms])
    assert first_answer(wiki, "How do I weigh a parcel?").startswith("Puts the parcel")
