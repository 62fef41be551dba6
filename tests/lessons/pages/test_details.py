import pytest

from gitkb.store import frontmatter

FIELDS = ("severity", "discovered_phase", "should_detect_at", "phases", "last_verified", "source")


def stated(repo):
    repo.gitkb("flush")
    metas = [frontmatter.parse(page.read_text()).meta for page in repo.pages()]
    return {meta["title"]: {key: meta[key] for key in FIELDS if key in meta} for meta in metas}


@pytest.mark.parametrize("tag", ["PATTERN", "INCIDENT", "REFERENCE"])
def test_a_page_states_nothing_that_nobody_gave_and_its_body_says_the_lesson_once(repo, tag):
    text = "A race in the schema caused an outage"
    repo.commit(f"fix: [{tag}] {text}.\n\nSee https://acme.io/status\n")
    assert stated(repo) == {text: {}}
    assert frontmatter.parse(repo.page_text()).body.count(text) == 1


def test_each_trailer_belongs_to_the_incident_above_it(repo):
    repo.commit(
        "fix: it\n\nKnowledge: [INCIDENT] The queue stalled\nKnowledge: [PATTERN] Drain it\nseverity: HIGH\n"
        "Discovered-At: implementation\nDetect-At: design\nKnowledge: [INCIDENT] A banner was red\n"
    )
    given = {"severity": "high", "discovered_phase": "impl", "should_detect_at": "design"}
    assert stated(repo) == {"The queue stalled": given, "Drain it": {}, "A banner was red": {}}
    assert "HIGH" not in repo.page_text()


@pytest.mark.parametrize(("line", "choice"), [("Discovered-At: production", "design"), ("Severity: dire", "critical")])
def test_an_unknown_value_gets_a_warning_and_is_kept_in_the_explanation(repo, line, choice):
    repo.learn("Drain the queue")  # From here on the shim knows which messages need no check.
    message = f"fix: it\n\nKnowledge: [INCIDENT] The queue stalled\n{line}"
    said = repo.run("git", "commit", "--allow-empty", "-m", message).stderr
    assert f"'{line}' is not a known value" in said and choice in said
    assert stated(repo)["The queue stalled"] == {} and line in repo.page_text()


def test_an_outage_may_be_critical(repo):
    repo.commit("fix: it\n\nKnowledge: [INCIDENT] The queue stalled\nSeverity: Critical")
    assert stated(repo)["The queue stalled"] == {"severity": "critical"}
    repo.gitkb("lint")


def test_a_guessed_phase_selects_an_incident_and_is_not_printed(repo):
    repo.learn("A race in the schema lost rows", tag="INCIDENT")
    repo.gitkb("flush")
    said = repo.gitkb("context", "--phase", "design").stdout
    assert "lost rows" in said and "caught at" not in said
