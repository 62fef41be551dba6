import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitkb.store import frontmatter
from gitkb.wiki.markup.claims import citations, cited, plain, wikilinks
from gitkb.wiki.markup.contradictions import conflicts
from gitkb.wiki.markup.language import Language
from gitkb.wiki.reading.blocks import blocks
from gitkb.wiki.reading.conflicts import disagree, disagreements
from gitkb.wiki.reading.passages import key_passages, key_words, passages
from gitkb.wiki.reading.quotes import Evidence
from gitkb.wiki.reading.versions import stated_version
from gitkb.wiki.storage.index import parse_index
from gitkb.wiki.storage.raws import Raw, body_hash

PIECES = [
    *'“”"*`\\|#>-_ .\n。a1',
    "[[x]]",
    "(source: raw/x.md)",
    "（出典: raw/y.md）",
    "```",
    "- **",
    "## 矛盾\n",
    "<b>",
]
tricky = st.lists(st.sampled_from(PIECES), max_size=16).map("".join)


def test_sentences_keep_their_heading_and_survive_wrapping():
    text = "# Use\n\nRun it, e.g. Monday,\nwith `a. B`. Then stop.\n\n- 一つ目。二つ目。\n\n```\nx. Y\n```\n"
    expected = ["Run it, e.g. Monday, with `a. B`.", "Then stop.", "一つ目。", "二つ目。", "x. Y"]
    assert [(passage.text, passage.context) for passage in passages(text)] == [(each, "Use") for each in expected]


def test_key_passages_leave_out_furniture_and_secrets():
    text = "Heron gives each job a lease of 45 seconds. Subscribe to our newsletter for more on Heron leases. "
    text += f"Heron takes the token ghp_{'a1B2c3' * 6} for a lease."
    assert [each.text for each in key_passages(passages(text), "Heron", 5)] == [text[:43]]


def test_the_opening_sentence_is_always_a_key_passage():
    rules = " ".join(f"A worker must never hold job lease {n} because the queue requires it." for n in range(9))
    text = f"Heron is a small tool for running background tasks. {rules}"
    assert key_passages(passages(text), "Heron", 1)[0].text.startswith("Heron is")


def test_key_passages_are_what_a_page_is_about_and_not_its_longest_list():
    fields = [f"`meta_{n}`: the default address {n} of the server instance, which must be set" for n in range(40)]
    prose = ["Heron reads one file when it starts up.", "A worker asks the broker where its queues are."]
    for listing in ("\n".join(f"- {each}" for each in fields), "\n".join(f"| {each} | x |" for each in fields)):
        text = f"{prose[0]}\n\n## Fields\n\n{listing}\n\n## Discovery\n\n{prose[1]}"
        assert [each.text for each in key_passages(passages(text), "Heron", 2)] == prose


def test_a_changelogs_items_need_no_full_stop_and_a_listed_heading_is_no_passage():
    text = "Every notable change is listed here.\n\n- Fixed a crash when a lease ran out\n- ### Other stories of ours"
    assert [each.text[:5] for each in key_passages(passages(text), "Changes", 5)] == ["Every", "Fixed"]


def test_a_quote_is_given_back_in_the_sources_spelling():
    evidence = Evidence("Set **max_age** to `300`\nseconds, or 2.5 hours.")
    assert evidence.locate("max_age to 300 seconds") == "**max_age** to `300` seconds"
    assert [evidence.locate(quote) for quote in ("max_age to 30", "seconds, or 2", "5 hours", "to", "MAX_AGE to")] == [
        None
    ] * 5


def test_a_link_is_quoted_by_its_words():
    text = "[Snapshots](api.md#snap) are made like [recording\nrules](rules.md)."
    assert Evidence(f"See: {text}").locate("Snapshots are made like recording rules") == " ".join(text[:-1].split())
    assert Evidence(text.replace("api.md", "v2.md")).still_says(text)


def test_code_is_found_as_whole_lines_or_kept_as_it_was_given():
    evidence = Evidence("```ql\nirate(x[5m])\n```\n\n```ql\nsum(\n  rate(x[5m])\n)\n```\n\nPass `--agent=on`.")
    assert evidence.locate_code("rate(x[5m])") == "```ql\nrate(x[5m])\n```"
    assert evidence.locate_code("```\nsum(rate(x[5m]))\n```") == "```ql\nsum(\n  rate(x[5m])\n)\n```"
    assert evidence.locate_code("--agent=on") == "```\n--agent=on\n```" and evidence.locate_code("avg(x)") is None


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("The default pool size is 10 connections.", "The default pool size is 20 connections.", True),
        ("Workers retry a failed job automatically.", "Workers do not retry a failed job automatically.", True),
        ("The cache is enabled for remote builds.", "The cache is disabled for remote builds.", True),
        ("Streaming output requires client version 2.1.0.", "Streaming output requires client version 2.3.0.", True),
        (
            "Idle pool connections close after 5 s, which saves memory.",
            "Idle pool connections close after 9 s, says Dev.",
            True,
        ),
        ("The default Heron pool size is 10 connections.", "The default Otter pool size is 20 connections.", False),
        ("Step 1 copies the build files in 5 seconds.", "Step 2 copies the build files in 9 seconds.", False),
        ("| v1.0 | The pool option is added | client |", "| v2.0 | The pool option is added | client |", False),
        ("The minimum pool size is 10 connections.", "The maximum pool size is 20 connections.", False),
        ("The name of the local ref being updated.", "The name of the remote ref being updated.", False),
        ("A full cache evicts the oldest entry.", "A full cache evicts the newest entry.", True),
        ("Changed in version 3.6: Accepts a path object.", "Changed in version 3.9: Accepts a path object.", False),
        ("This guide covers Heron release 2.1.0.", "This guide covers Heron release 2.3.0.", False),
        ("Its level flag runs from 1 upward, as in `A`.", "Its level flag runs from 0 upward, as in `B`.", False),
        ("This class implements the IMAP4 protocol.", "This class implements the POP3 protocol.", False),
        ("A timeout bounds each connection.", "A timeout bounds each connection (if not set, none does).", False),
        ("**--recurse-into-submodules**", "**--no-recurse-into-submodules**", False),
        (
            "A lease is only needed for `put`, `get` and `pop`.",
            "A lease is only needed for `pop`, `put`, and `get`.",
            False,
        ),
        ("Valid worker options: fast, no-cache, quiet, v2.", "Valid worker options: quiet, fast, strict.", False),
        ("Worker pool sizes allowed are 1, 2 and 4.", "Worker pool sizes allowed are 1, 2 and 8.", True),
        ("Worker settings held stable in 2.x:", "Worker settings held stable in 3.x:", False),
        ("The default is 10.", "The default is 20.", False),
        ("The default pool size is 10 connections.", "By default the pool size is 10 connections.", False),
    ],
)
def test_what_counts_as_a_disagreement(one, other, expected):
    assert disagree(one, other) == disagree(other, one) == expected


def test_cases_that_both_sources_list_are_no_disagreement():
    cases = [f"A shard with {number} replicas survives a zone failure." for number in (3, 5)]
    assert list(disagreements(cases, cases)) == [] and list(disagreements(cases[:1], cases[1:])) == [(0, 0)]


def test_only_the_products_own_version_counts():
    text = "Heron 2.10.0 and Heron v2.9.1 need Python version 3.12.1 on 10.0.0.1."
    assert stated_version(text, "Heron") == "2.10.0" and stated_version(text, "Otter") == "unknown"


def test_the_hash_of_a_body_is_a_stored_format():
    assert body_hash("\nhello  \n") == "2cf24dba5fb0a30e26e83b2ac5b9e29e1b161e5c1fa7425e73043362938b9824"


@given(tricky, tricky, st.sampled_from(["en", "ja"]))
def test_any_passage_is_read_back_as_one_claim_that_its_source_holds(source, text, language):
    for passage in passages(source):
        line = f"- {cited(' '.join(text.split()), passage.text, 'raw/docs/a.md', Language(language))}"
        (claim,) = citations(line)
        assert claim.raw == "raw/docs/a.md" and Evidence(source).holds(claim.quote)
        assert list(wikilinks(line)) == []


@given(tricky)
def test_no_text_breaks_a_parser(text):
    found, malformed = conflicts(text)
    numbers = [*malformed, *(each.last_line for each in found), *(line.number for line in parse_index(text))]
    assert all(number <= text.count("\n") for number in numbers)


@given(st.text("a: #'\"\\[-é", min_size=1, max_size=8))
def test_a_raw_keeps_any_title(title):
    text = frontmatter.render({"title": title, "tier": "B"}, "body\n")
    assert Raw.parse("raw/a.md", text).title == title


@pytest.mark.parametrize("piece", ["[[", "(source: ", "raw/", "“", "*a", "`", "A. ", "| raw/a", "- **", " "])
def test_a_very_long_line_is_read(piece):
    line = "raw/ " + piece * (300_000 // len(piece))
    assert (
        citations(line) == [] and list(wikilinks(line)) == [] and all(len(each.text) <= 600 for each in passages(line))
    )


def test_indented_code_is_code_but_indented_prose_is_not():
    text = (
        "Draining\n--------\n\nRun:\n\n    # wait for it\n    heron drain\n\n\techo done\n\n"
        "    A plain text indents its prose.\n\n1. First\n\n    its second paragraph\n\n       heron stop\n"
    )
    assert [(block.kind, " ".join(block.text.split())) for block in blocks(text)] == [
        ("heading", "Draining"),
        ("prose", "Run:"),
        ("code", "# wait for it heron drain echo done"),
        ("prose", "A plain text indents its prose."),
        ("item", "First"),
        ("prose", "its second paragraph"),
        ("code", "heron stop"),
    ]


def test_a_links_address_gives_neither_a_version_nor_a_key_word():
    text = "See [the format](https://forge.test/blob/v9.0.0/format.md), new in v2.1.0."
    assert stated_version(text, "") == "2.1.0"
    assert not {"https", "forge"} & set(key_words("Exemplars", text).values())


def test_bold_type_around_code_is_no_part_of_a_line():
    assert (
        plain("**`workers` (`integer`)** and **`**kw`**: `a` ** `b`") == "`workers` (`integer`) and `**kw`: `a` ** `b`"
    )


def test_a_notice_or_a_pointer_is_no_key_passage():
    said = "A worker holds its lease for 45 seconds by default."
    text = f"Heron and its manual are copyright © 2024 the authors. See Heron's leases for more information. {said}"
    assert [each.text for each in key_passages(passages(text), "Heron", 3)] == [said]
