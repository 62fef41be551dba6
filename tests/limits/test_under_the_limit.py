"""An input just under its limit is read, whatever its shape. Work that grows with its square would hit the caps."""

import json

import pytest

MIB = 1 << 20
RUNS = [
    *("a", "ab cd ", "a\n", "\n", " ", "[", "[a](", "`", "```a\n", "*", "*a ", "-", '"', "“", "(", "(source: "),
    *("再試行の", "a.", "a/", "1", "_", "<!--", "> ", "|", "{{", "\\", "http://a", "key="),
]
FRONT = "---\ntype: pattern\ncategory: api\ntitle: Feed the zebra\npaths: [a.py]\n"
LEASE = "The default lease of a worker lasts 50 seconds. "


def run_of(unit, size):
    return unit * (size // len(unit.encode()) - 1) + "x"


def every_run(size):
    """A paragraph of each run. An input of one run alone would take a process for each."""
    return "\n\n".join(run_of(unit, size // len(RUNS) - 10) for unit in RUNS)


def numbered(line, size):
    """Copies of the line, each with its own number for the `@`."""
    return "".join(line.replace("@", f"{number:06}") for number in range(size // (len(line.encode()) + 6)))


MESSAGES = {
    "runs": lambda: every_run(MIB),
    "runs in lessons": lambda: "".join(f"[PATTERN] Retry {run_of(unit, 3900)}\n\n" for unit in RUNS),
    "one line": lambda: run_of("ab cd ", MIB - 99),
    "blank lines": lambda: run_of("\n", MIB // 4),
    "many lessons": lambda: numbered("[PATTERN] Retry request @\n", 60_000),
    "many suffixes": lambda: numbered(f"[PATTERN] Retry @ {'(source:a)' * 390}\n", MIB // 4),
}


@pytest.mark.parametrize("shape", MESSAGES)
def test_a_message(capped, shape):
    message = f"fix: a change\n\n[INCIDENT] The zebra broke\n\nConstraint: Feed the okapi first\n\n{MESSAGES[shape]()}"
    capped.plant(message, f'Revert "a"\n\nThis reverts commit {capped.head()}.\n\n{MESSAGES[shape]()}')
    assert "over the limit" not in capped.gitkb("hook", "commit-msg", capped.write(".git/message", message)).output
    assert "okapi" in capped.gitkb("mine", "--json").stdout
    capped.gitkb("flush")
    assert "The zebra broke" in capped.gitkb("search", "zebra").stdout


@pytest.mark.parametrize(("line", "status"), [("[PATERN] Retry @\n", 0), ("[PATTERN:nope] Retry @\n", 1)])
def test_a_message_full_of_faults(capped, line, status):
    message = capped.write(".git/message", f"fix: a change\n\n{numbered(line, MIB - 99)}")
    assert len(capped.json("hook", "commit-msg", message, status=status)["findings"]) == 10


BUFFERS = {
    "runs": lambda: every_run(4 * MIB),
    "one line": lambda: run_of("abcdefgh", 63 * MIB),
    "blank lines": lambda: run_of("\n", 499_000),
    "many lessons": lambda: numbered("- [PATTERN] Retry request @\n", 300_000),
    "wrapped lessons": lambda: numbered("- [PATTERN] Retry @\n" + " a\n" * 2000, 200_000),
}


@pytest.mark.parametrize("shape", BUFFERS)
def test_a_buffer(capped, shape):
    own = BUFFERS[shape]()
    capped.write(".gitkb/buffer.md", f"- [INCIDENT] The zebra broke\n\n{own}")
    assert "The zebra broke" in capped.gitkb("buffer", "--json").stdout
    is_kept = own.strip() in capped.read(".gitkb/buffer.md")  # pytest would try to compare the two texts.
    assert is_kept


PAGES = {
    "runs": lambda: f"---\n{every_run(MIB - 200)}",
    "runs that the site renders": lambda: f"---\n{every_run(199_000)}",
    "runs in the front matter": lambda: f"source: {json.dumps(every_run(MIB // 2), ensure_ascii=False)}\n---\n",
    "many keys": lambda: numbered("k@: 1\n", MIB - 200) + "---\n",
    "deep lists": lambda: "---\n" + "".join(f"{'  ' * depth}- a\n" for depth in range(420)),
}


@pytest.mark.parametrize("shape", PAGES)
def test_a_page_and_a_skill(capped, shape):
    capped.write("knowledge/pattern-api-big.md", FRONT + PAGES[shape]())
    capped.write(".claude/skills/big/SKILL.md", f"---\nname: big\ndescription: Big\n{PAGES[shape]()}")
    assert "size" not in {finding["check"] for finding in capped.json("lint", status=None)["findings"]}
    for command in (["search", "zebra"], ["context", "a.py"], ["show", "pattern-api-big"]):
        assert "pattern-api-big" in capped.gitkb(*command, "--json").stdout
    assert "1 page," in capped.gitkb("site").stdout


REPORTS = {
    "runs": lambda: every_run(3 * MIB),
    "one field": lambda: f"Files: {run_of('a.py, ', 8 * MIB - 99)}",
    "many lines": lambda: "Attempted: a\n" + "  a key\n" * 199_000,
}


@pytest.mark.parametrize("shape", REPORTS)
def test_a_report(capped, shape):
    report = f"BUILDER_BLOCKED\nBlocker: The zebra broke\n\n{REPORTS[shape]()}"
    assert "The zebra broke" in capped.gitkb("capture", stdin=report).stdout


def test_a_query_and_an_event(capped):
    query = f"Retry every request with a key. {every_run(19_000)}"
    assert capped.json("search", query).keys() == capped.json("context", "--text", query).keys() == {"hits"}
    for name, field in (("UserPromptSubmit", "prompt"), ("PostToolUseFailure", "error")):
        event = {"hook_event_name": name, field: every_run(24 * MIB)}
        assert capped.gitkb("agent", "hook", stdin=json.dumps(event)).stderr == ""


def test_a_template_and_a_config(capped):
    capped.write(".gitkb/templates/pattern.md", "{{TITLE}}\n\nZebra\n\n" + every_run(250_000))
    capped.configure("categories = [" + numbered("'c@',", 250_000) + "]")
    capped.gitkb("flush")
    assert "Zebra" in capped.page_text()


SOURCES = {
    "runs.md": lambda: every_run(2 * MIB),
    "one line.md": lambda: run_of(LEASE, 7 * MIB),
    "long heading.md": lambda: f"# {run_of('ab ', MIB)}\n\n{LEASE * 20_000}",
    "runs.html": lambda: every_run(MIB).replace("\n\n", "<p>", 1),
    "spaces.html": lambda: "a" + run_of(" ", 9 * MIB),
}


@pytest.mark.parametrize("name", SOURCES)
def test_a_source(wiki, name):
    opening = "<html><body><p>" if name.endswith(".html") else ""
    wiki.write(name, f"{opening}Every zebra renews its lease after 12 minutes.\n\n{SOURCES[name]()}")
    wiki.gitkb("wiki", "ingest", name)
    assert "12 minutes" in wiki.gitkb("wiki", "query", "zebra lease").stdout


def test_claims(wiki):
    quotes = [f"A worker of kind {number} renews its lease." for number in range(500)]
    wiki.write("big.md", f"# Workers\n\n{run_of('A worker of kind ', 7 * MIB)}\n\n{' '.join(quotes)}")
    claims = json.dumps({"summary": "Workers.", "claims": [{"text": quote, "quote": quote} for quote in quotes]})
    assert wiki.json("wiki", "ingest", "big.md", "--claims", "-", stdin=claims)["dropped"] == []


def test_a_wiki_page(wiki):
    page = next(wiki.path.glob("wiki-vault/wiki/sources/*.md"))
    wiki.write(page, f"{wiki.read(page)}\n{every_run(MIB - 9000)}")
    wiki.commit_all("Add to the page")
    assert "cannot be read" not in wiki.gitkb("wiki", "lint", status=None).output
    assert "45 seconds" in wiki.gitkb("wiki", "query", "default lease").stdout
    wiki.gitkb("wiki", "synthesize", "lease")
    assert "2 wiki pages" in wiki.gitkb("site").stdout


def test_a_ticket(exploring):
    words = ("explore", "ticket", "new", "The zebra broke", "--severity", "P1", "--cat", 1, "--detail", "-")
    exploring.gitkb(*words, stdin=every_run(MIB * 3 // 4))
    assert "The zebra broke" in exploring.gitkb("explore", "comment").stdout
    exploring.gitkb("explore", "ticket", "move", 1, "resolved")
    assert "1 resolved" in exploring.gitkb("explore", "close").stdout
