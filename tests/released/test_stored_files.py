"""What a release stored opens, whole, in every later version. A failure here is mended in gitkb, not in the test."""

import json
import shlex

import pytest

from gitkb.lessons.state.catalog import load_pages

NOTE = "Ask the vendor about the spring firmware."
QUESTION = "wiki query 'How long does the gateway keep readings?'"
CHECKS_OF_AGE = ("stale", "baseline")


def only(keys, records):
    return [{key: record[key] for key in keys} for record in records]


def by_id(records):
    return sorted(records, key=lambda record: record["id"])


def key_paths(value, prefix=""):
    paths = set()
    if isinstance(value, dict):
        for key, inner in value.items():
            paths |= {f"{prefix}.{key}", *key_paths(inner, f"{prefix}.{key}")}
    elif isinstance(value, list):
        for item in value:
            paths |= key_paths(item, prefix)
    return paths


def errors(report):
    return [finding for finding in report["findings"] if finding["severity"] == "error"]


def test_every_answer_keeps_its_keys_and_reading_changes_no_tracked_file(upgraded, answers):
    head = upgraded.head()
    for question, released in answers.items():
        today = upgraded.json(*shlex.split(question))
        assert key_paths(released) - key_paths(today) == set(), question
    assert (upgraded.head(), upgraded.dirty()) == (head, "")


def test_the_same_lessons_are_pending_under_the_same_ids(upgraded, answers):
    released, today = answers["buffer"]["lessons"], upgraded.lessons()
    keys = ("id", "type", "text", "occurrences")
    assert only(keys, today) == only(keys, released)
    credit = ("commit", "spec", "role", "task", "author", "date")
    for before, after in zip(released, today, strict=True):
        assert only(credit, after["sources"]) == only(credit, before["sources"])


def test_lines_added_by_hand_stay_until_a_flush_settles_them(upgraded):
    upgraded.gitkb("buffer")
    buffer = upgraded.read(".gitkb/buffer.md")
    for line in ("port 5020", "billed to the previous tenant", "Upload rows in batches", NOTE):
        assert buffer.count(line) == 1, line

    upgraded.gitkb("flush")
    assert upgraded.pending() == []
    assert "port 5020" in upgraded.page_text() and "billed to the previous tenant" in upgraded.page_text()
    assert NOTE in upgraded.read(".gitkb/buffer.md")


def test_the_journal_brings_back_the_hand_added_lessons_of_a_deleted_buffer(upgraded, answers):
    (upgraded.path / ".gitkb/buffer.md").unlink()
    upgraded.gitkb("recover", "--apply")
    assert upgraded.pending() == sorted(lesson["text"] for lesson in answers["buffer"]["lessons"])


def test_every_page_is_listed_and_its_id_resolves(upgraded, answers):
    released = answers["list"]["hits"]
    keys = ("id", "type", "text", "path")
    assert by_id(only(keys, upgraded.json("list")["hits"])) == by_id(only(keys, released))
    for hit in released:
        assert upgraded.json("show", hit["id"])["path"] == hit["path"]


@pytest.mark.parametrize("question", ["search timeout", "context src/meter.py"])
def test_recall_finds_the_pages(upgraded, answers, question):
    released = {hit["id"] for hit in answers[question]["hits"]}
    today = {hit["id"] for hit in upgraded.json(*question.split())["hits"]}
    assert released and released <= today


def test_pages_discard_files_and_skills_pass_lint(upgraded):
    assert errors(upgraded.json("lint")) == []


def test_an_approved_or_rejected_candidate_is_not_proposed_again(upgraded, answers):
    [undecided] = answers["skills"]["candidates"]
    [proposed] = upgraded.json("skills")["candidates"]
    assert only(["id"], proposed["lessons"]) == only(["id"], undecided["lessons"])


def test_a_teammate_who_upgraded_flushes_the_same_lessons_and_merges_without_conflict(upgraded):
    (upgraded.path / ".gitkb/buffer.md").unlink()
    upgraded.git("switch", "-qc", "teammate", "before-flush")
    assert upgraded.json("flush")["pages"]
    upgraded.git("merge", "--no-edit", "flushed")
    assert upgraded.pending() == []


def test_the_installed_shims_stage_a_lesson_and_run_the_hook_they_replaced(upgraded):
    # The first commit writes the patterns that the shims read, and the second is matched against them.
    for lesson in ("Close the port after each round", "Log the serial number of a silent meter"):
        upgraded.learn(lesson)
        assert lesson in upgraded.read(".gitkb/buffer.md")
    assert upgraded.read(".git/own-hook.log") == "fix: a change\n" * 2


def test_the_installed_shims_stop_a_commit_on_a_finding(upgraded):
    message = "Poll less\n\nKnowledge: [PATTERN:nonsense] Poll once a minute"
    refused = upgraded.run("git", "commit", "--allow-empty", "-m", message, status=1)
    assert "not one of the categories" in refused.stderr


def test_init_takes_the_installed_shims_over(upgraded):
    assert "[hook-guard]" in upgraded.gitkb("doctor", status=None).stdout
    upgraded.gitkb("init")
    assert "[hook-guard]" not in upgraded.gitkb("doctor").stdout
    assert errors(upgraded.json("doctor")) == []
    upgraded.commit("Tidy up")
    assert upgraded.read(".git/own-hook.log") == "Tidy up\n"


def test_uninstall_puts_back_exactly_the_hook_that_was_there(upgraded, release):
    upgraded.gitkb("uninstall")
    left = [path for path in upgraded.path.glob(".git/hooks*/*") if path.suffix != ".sample"]
    assert left == [upgraded.path / ".git/hooks/post-commit"]
    assert left[0].read_bytes() == (release / "git-dir/hooks.gitkb/post-commit").read_bytes()


def test_the_command_in_the_agent_settings_still_recalls(upgraded):
    upgraded.gitkb("agent", "refresh")  # The hook waits only a moment for an index that must be built.
    [group] = json.loads(upgraded.read(".claude/settings.json"))["hooks"]["PreToolUse"]
    event = {
        "hook_event_name": "PreToolUse",
        "session_id": "one",
        "cwd": str(upgraded.path),
        "tool_name": "Read",
        "tool_input": {"file_path": str(upgraded.path / "src/meter.py")},
    }
    reply = upgraded.run("sh", "-c", group["hooks"][0]["command"], stdin=json.dumps(event))
    assert "Set a timeout on every read" in reply.stdout


def test_agent_uninstall_puts_back_exactly_what_was_there(upgraded):
    assert upgraded.json("agent", "uninstall")["kept"] == []
    agent_files = [".claude/settings.json", ".claude/skills/gitkb-*", ".mcp.json", "AGENTS.md"]
    assert upgraded.git("diff", "before-gitkb", "--", *agent_files) == ""


def test_agent_install_brings_the_settings_and_the_paragraph_up_to_date(upgraded):
    assert "[agent-hook]" in upgraded.gitkb("doctor", status=None).stdout
    assert upgraded.json("agent", "install")["kept"] == []
    assert "[agent-hook]" not in upgraded.gitkb("doctor", status=None).stdout
    assert upgraded.read("AGENTS.md").count("Where `gitkb` is not on PATH") == 1
    upgraded.gitkb("agent", "uninstall")
    assert upgraded.git("diff", "before-gitkb", "--", ".claude/settings.json", ".mcp.json", "AGENTS.md") == ""


def test_the_vault_answers_passes_lint_and_takes_another_source(upgraded, answers):
    keys = ("quote", "page", "raw")
    today = upgraded.json(*shlex.split(QUESTION))
    assert only(keys, today["passages"][:1]) == only(keys, answers[QUESTION]["passages"][:1])

    upgraded.commit("Add notes", files={"docs/bench.md": "# Test bench\n\nThe test bench holds twelve meters.\n"})
    upgraded.gitkb("wiki", "ingest", "docs/bench.md")
    found = errors(upgraded.json("wiki", "lint", status=None))
    assert [finding for finding in found if finding["check"] not in CHECKS_OF_AGE] == []


def test_the_exploration_keeps_its_tickets_its_trial_and_its_feedback(upgraded, answers):
    released = answers["explore ticket list"]["tickets"]
    assert only(released[0], upgraded.json("explore", "ticket", "list")["tickets"]) == released
    # Without the passing trial, the ticket's fix would hold the comment back.
    assert "Return zero for an empty list." in upgraded.gitkb("explore", "comment").stdout
    assert "Name the tariff in every ticket" in upgraded.gitkb("explore", "brief", "--cat", 1).stdout


def test_the_exploration_goes_on_to_its_close(upgraded):
    upgraded.gitkb("explore", "next", "--sequential")
    assert upgraded.json("explore", "status")["iteration"] == 2
    upgraded.gitkb("explore", "ticket", "new", "Prices are rounded twice", "--severity", "P2", "--cat", 3)
    numbers = [ticket["number"] for ticket in upgraded.json("explore", "ticket", "list")["tickets"]]
    assert len(set(numbers)) == 3
    upgraded.gitkb("explore", "close")
    assert upgraded.json("explore", "status")["closed"]


def test_each_flushed_lesson_can_be_corrected_and_keeps_its_sources(upgraded):
    before = load_pages(upgraded.project())
    findings = errors(upgraded.json("lint", status=None))
    for number, page in enumerate(page for page in before if page.sources):
        text = f"Correction number {number} stands here"
        (path, *_) = upgraded.json("edit", page.id, "--text", text)["pages"]
        (edited,) = load_pages(upgraded.project(), [path])
        assert [source.commit for source in edited.sources] == [source.commit for source in page.sources]
        assert edited.title == text and page.title not in edited.body
    assert errors(upgraded.json("lint", status=None)) == findings
