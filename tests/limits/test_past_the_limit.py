"""An input past its limit is refused or skipped in words that name the limit, and is left as it was."""

import json
import shlex

import pytest
from wiki.website import Website

MIB = 1 << 20
ENDLESS = object()  # Stands for a file that is larger than the cap on memory.
BUFFER, CONFIG, TEMPLATE = ".gitkb/buffer.md", ".gitkb/config.toml", ".gitkb/templates/pattern.md"
PAGE = "knowledge/pattern-api-big.md"
HTML = "<html><body><p>The default lease of a worker lasts 50 seconds."
NEW_TICKET = "explore ticket new Crash --severity P1 --cat 1"

# The fixture, the file and its contents, the command, its exit status, and what it says.
FILES = {
    "message file": ("capped", "message", ENDLESS, "hook commit-msg message", 0, "limit of 1 MiB"),
    "buffer": ("capped", BUFFER, ENDLESS, "flush", 1, "limit of 64 MiB"),
    "buffer in a hook": ("capped", BUFFER, ENDLESS, "hook post-commit", 0, "limit of 64 MiB"),
    "buffer lines": ("capped", BUFFER, lambda: "\n" * 60 * MIB, "buffer", 1, "limit of 500,000 lines"),
    "journal": ("capped", ".git/gitkb-journal", ENDLESS, "recover", 0, ""),
    "config": ("capped", CONFIG, ENDLESS, "status", 1, "limit of 256 KiB"),
    "config key": ("capped", CONFIG, lambda: "a." * 120_000 + "a = 1", "status", 1, "limit of 64 parts"),
    "config depth": ("capped", CONFIG, lambda: "a = " + "[" * 250_000, "status", 1, "not valid TOML"),
    "template": ("capped", TEMPLATE, ENDLESS, "flush", 0, "limit of 256 KiB"),
    "template loops": (
        *("capped", TEMPLATE, lambda: "{% for a in range(999) %}" * 4 + "{% endfor %}" * 4),
        *("flush", 0, "limit of 100,000 steps"),
    ),
    "template output": (
        *("capped", TEMPLATE, lambda: "{% for a in range(999) %}" + "a" * 250_000 + "{% endfor %}"),
        *("flush", 0, "limit of 1 MiB"),
    ),
    "page": ("capped", PAGE, ENDLESS, "lint", 0, "limit of 1 MiB"),
    "page in search": ("capped", PAGE, ENDLESS, "search retry", 0, "Retry every request"),
    "page in the site": ("capped", PAGE, ENDLESS, "site", 0, "Wrote the site"),
    "page depth": ("capped", PAGE, lambda: f"---\na: {'[' * 50}{']' * 50}\n---\n", "lint", 1, "16 levels"),
    "skill": ("capped", ".claude/skills/big/SKILL.md", ENDLESS, "lint", 0, "limit of 1 MiB"),
    "discard": ("capped", ".gitkb/discarded/k0123456789ab.md", ENDLESS, "buffer", 0, "1 pending lesson"),
    "report": ("capped", "report", ENDLESS, "capture report", 1, "limit of 8 MiB"),
    "report lines": ("capped", "report", lambda: "\n" * 8 * MIB, "capture report", 1, "limit of 200,000 lines"),
    "report lessons": (
        *("capped", "report", lambda: "".join(f"[PATTERN] {n} {'a ' * 1900}\n" for n in range(2000))),
        *("capture report", 1, "limit of 1 MiB"),
    ),
    "agent settings": ("capped", ".claude/settings.json", ENDLESS, "agent install", 1, "limit of 4 MiB"),
    "hook manager": ("capped", "lefthook.yml", ENDLESS, "doctor", 1, "post-commit"),
    "source": ("wiki", "big.md", ENDLESS, "wiki ingest big.md", 1, "10 MiB"),
    "source text": ("wiki", "big.md", lambda: "abcdefgh " * MIB, "wiki ingest big.md", 1, "8 MiB"),
    "elements": ("wiki", "a.html", lambda: HTML + "<li>a" * 390_000, "wiki ingest a.html", 1, "200,000 HTML"),
    "paragraph": ("wiki", "a.html", lambda: HTML + "<b>a</b> " * 190_000, "wiki ingest a.html", 1, "10,000 HTML"),
    "table": (
        *("wiki", "a.html", lambda: HTML + "<table><tr><th>a<th>b" + "<tr><td colspan=100>a<td>b" * 30_000),
        *("wiki ingest a.html", 1, "200,000 cells"),
    ),
    "claims": ("wiki", "claims", ENDLESS, "wiki ingest lease.md --claims claims", 1, "1 MiB"),
    "wiki page": ("wiki", "wiki-vault/wiki/concepts/big.md", ENDLESS, "wiki query lease", 0, "45 seconds"),
    "raw": ("wiki", "wiki-vault/raw/notes/big.md", ENDLESS, "wiki ingest wiki-vault/raw/notes/big.md", 1, "MiB"),
    "inbox": ("wiki", ".llm-wiki-inbox.jsonl", ENDLESS, "wiki review --dry-run", 1, "limit of 4 MiB"),
    "pointer": ("capped", ".llm-wiki.json", ENDLESS, "wiki query lease", 1, "limit of 64 KiB"),
    "ticket": ("exploring", ".local/pr/problems/0001-a.md", ENDLESS, "explore ticket list", 0, "limit of 1 MiB"),
    "state": ("exploring", ".local/pr/state.json", ENDLESS, "explore status", 1, "limit of 32 MiB"),
    "summary": ("exploring", ".local/pr/FINAL-SUMMARY.md", ENDLESS, NEW_TICKET, None, "limit of 64 MiB"),
    "log": ("exploring", "log", lambda: "a warning " * 10 * MIB, "explore ci --log log", 0, "1 "),
}

# The fixture, the command, its exit status, and what it says of a standard input that never ends.
STREAMS = {
    "report": ("capped", "capture", 1, "limit of 8 MiB"),
    "event": ("capped", "agent hook", 0, "limit of 32 MiB"),
    "claims": ("wiki", "wiki ingest lease.md --claims -", 1, "1 MiB"),
    "ticket": ("exploring", f"{NEW_TICKET} --detail -", 2, "limit of 4 MiB"),
}

# The fixture, the command that a text of 100,000 characters ends, and the limit that it names.
ARGUMENTS = {
    "query": ("capped", "search", "20,000"),
    "lesson": ("capped", "add pattern", "4,000"),
    "answer": ("capped", "add pattern 'Retry it' --when", "20,000"),
    "name": ("capped", "add pattern 'Retry it' --name", "100"),
    "path": ("capped", "context", "4,096"),
    "question": ("wiki", "wiki query", "2,000"),
    "title": ("exploring", "explore ticket new --severity P1 --cat 1", "300"),
    "feedback": ("exploring", "explore feedback", "2,000"),
    "keyword": ("exploring", "explore sweep", "200"),
}

# What the server sends as the sitemap, and what is said of it.
RESPONSES = {
    "size": (lambda: (b" " * MIB for _ in range(2000)), "50 MiB"),
    "elements": (lambda: "<urlset>" + "<a/>" * 12 * MIB + "</urlset>", "1,000,000 XML elements"),
}


@pytest.mark.parametrize("case", FILES)
def test_a_file(request, case):
    fixture, name, contents, command, status, said = FILES[case]
    repo = request.getfixturevalue(fixture)
    repo.write_huge(name) if contents is ENDLESS else repo.write(name, contents())
    before = (repo.path / name).stat()
    assert said in repo.gitkb(*shlex.split(command), status=status).output
    after = (repo.path / name).stat()
    assert (after.st_size, after.st_mtime_ns) == (before.st_size, before.st_mtime_ns)
    (repo.path / name).unlink()


@pytest.mark.parametrize("case", STREAMS)
def test_standard_input(request, case):
    fixture, command, status, said = STREAMS[case]
    repo = request.getfixturevalue(fixture)
    assert said in repo.gitkb(*shlex.split(command), fed_by="yes", status=status).output


@pytest.mark.parametrize("case", ARGUMENTS)
def test_an_argument(request, case):
    fixture, command, limit = ARGUMENTS[case]
    repo = request.getfixturevalue(fixture)
    head = repo.head()
    assert f" {limit} " in repo.gitkb(*shlex.split(command), "ab c/" * 20_000, status=1).stderr
    assert repo.head() == head


@pytest.mark.parametrize("case", RESPONSES)
def test_a_sitemap(wiki, case):
    body, said = RESPONSES[case]
    with Website() as site:
        wiki.configure(f"[wiki]\nsitemaps = ['{site.serve('/sitemap.xml', body(), 'application/xml')}']")
        wiki.git("config", "gitkb.trustedOrigin", site.url())
        assert said in wiki.gitkb("wiki", "discover-tier-a", "--no-prompt", status=1).output


def test_a_feed(wiki):
    with Website() as site:
        feed = site.serve("/feed", f"<rss version='2.0'><channel>{'<item/>' * MIB}</channel></rss>", "application/xml")
        wiki.gitkb("wiki", "ingest", site.serve("/lease", HTML), "--feed", feed)
        assert "200,000 XML elements" in wiki.gitkb("wiki", "discover-watchlist", "--no-prompt", status=1).output


def test_a_message_costs_only_its_own_lessons(capped):
    huge = "fix: a\n\n[PATTERN] Skipped\n\nConstraint: Skipped as well\n\n" + "a long line\n" * 3 * MIB
    capped.plant(huge, f"fix: b\n\n[PATTERN] {'a ' * 400_000}")
    for command in ("mine", "buffer"):
        done = capped.gitkb(command)
        assert "limit of 1 MiB" in done.stderr
    assert "limit of 4,000 characters" in done.stderr and "1 pending lesson" in done.stdout


def test_a_path_in_an_event_gets_no_answer(capped):
    event = {"hook_event_name": "PreToolUse", "tool_input": {"file_path": "a/" * MIB}}
    assert capped.gitkb("agent", "hook", stdin=json.dumps(event)).output == ""
