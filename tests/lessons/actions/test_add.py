import pexpect
import pytest

from gitkb.store.pages import read_page
from support import converse

DOWN, ENTER = "\x1b[B", "\r"


@pytest.fixture
def repo(plain):
    """No hooks: these commands are right without them."""
    return plain


def page_at(repo, path):
    return read_page(path, (repo.path / path).read_bytes())


def test_flags_answer_every_question(repo):
    answers = [
        "--happened",
        "Totals doubled",
        "--cause",
        "No key was sent",
        "--detect-at",
        "Design",
        "--severity",
        "low",
    ]
    (path,) = repo.json("add", "Incident", "Retries billed twice", "--category", "API", *answers)["pages"]

    page = page_at(repo, path)
    assert path == "knowledge/incident-api-retries-billed-twice.md"
    assert "### What Happened\n\nTotals doubled" in page.body and "Overlooked\n\nNo key was sent" in page.body
    assert (page.details["should_detect_at"], page.details["severity"]) == ("design", "low")
    assert repo.dirty() == "" and repo.gitkb("lint").output == ""


def test_a_taken_name_gets_a_number(repo):
    mine = repo.write("knowledge/pattern-data-Dates.md", "mine\n")
    added = [repo.json("add", "pattern", text, "--category", "data", "--name", "dates") for text in ("One", "Two")]
    assert [result["pages"] for result in added] == [[f"knowledge/pattern-data-dates-{n}.md"] for n in (2, 3)]
    assert mine.read_text() == "mine\n"


def test_a_japanese_lesson_gets_a_valid_name_and_a_guessed_category(repo):
    (path,) = repo.json("add", "pattern", "パスワードは平文で保存しない")["pages"]
    assert path == "knowledge/pattern-security-not-password-store.md" and repo.gitkb("lint").output == ""


@pytest.mark.parametrize(
    ("arguments", "stem"),
    [
        (["[PATTERN:data] Sort on disk (source: export Builder, task 2)"], "pattern-data-sort-on-disk"),
        (["Sort on disk", "--category", "data", "--name", "pattern-data-Café.md"], "pattern-data-cafe"),
        (["Sort as https://example.com/sorting says", "--category", "data"], "pattern-data-sort-as-says"),
    ],
)
def test_a_pasted_tag_prefix_or_url_stays_out_of_the_name(repo, arguments, stem):
    assert repo.json("add", "pattern", *arguments)["pages"] == [f"knowledge/{stem}.md"]


def test_a_numbered_list_in_a_placeholder_template_grows_to_hold_every_line(repo):
    repo.write(".gitkb/templates/incident.md", "**{{ONE_LINE_SUMMARY}}**\n\n- {{REASON_1}}\n- {{REASON_2}}\n")
    repo.gitkb("add", "incident", "A crash", "--cause", "a\nb\nc", "--happened", "crash")
    assert repo.page_text().endswith("- a\n- b\n- c\n\n## Happened\n\ncrash\n")


def test_adding_a_pending_lesson_settles_it_and_keeps_its_evidence(repo):
    commit = repo.learn("Render PDFs in a worker")
    repo.gitkb("add", "pattern", "Render PDFs in a worker", "--section", "principle=Requests stay short")
    assert repo.pending() == [] and commit in repo.page_text() and "Requests stay short" in repo.page_text()


def test_an_answer_that_the_template_has_no_place_for_is_kept(repo):
    repo.write(".gitkb/templates/pattern.md", "# {{ title | inline }}\n")
    repo.gitkb("add", "pattern", "Render in a worker", "--when", "A job takes seconds")
    assert "## When to apply\n\nA job takes seconds" in repo.page_text()


def test_such_an_answer_stays_inside_the_marks_that_keep_formatters_off(repo):
    repo.gitkb("add", "reference", "Queues are capped", "--section", "principle=* Keep   jobs short")
    page = repo.page_text()
    assert "## Principle" in page and page.endswith("<!-- prettier-ignore-end -->\n")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["tip", "Text"], "pattern, incident, reference"),
        (["pattern", "[INCIDENT] Text"], "tagged [INCIDENT]"),
        (["pattern"], "needs a type and a text"),
        (["pattern", " . "], "has no text"),
        (["pattern", "word " * 900], "over the limit"),
        (["pattern", "Text", "--when", "x" * 20_001], "over the limit"),
        (["pattern", "Text", "--category", "ui"], "state, api, async"),
        (["pattern", "Text", "--phases", "design,later"], "'later' is not a value"),
        (["pattern", "Text", "--severity", "high"], "have no 'severity'"),
        (["pattern", "Text", "--name", "../"], "cannot name a page"),
        (["reference", "Text", "--source", "https://me:s3cr3tPw@host/"], "holds a secret"),
    ],
)
def test_bad_answers_are_refused_and_nothing_is_written(plain, arguments, cause):
    assert cause in plain.gitkb("add", *arguments, status=1).stderr
    assert plain.pages() == []


def answer(terminal, *steps):
    assert "Created 1 page" in converse(terminal, *steps)


def test_a_terminal_is_asked_the_type_again_and_then_an_incidents_questions(repo):
    terminal = repo.terminal("add", "tip")
    terminal.expect_exact("pattern, incident, reference")
    answer(
        terminal,
        ("Type?", DOWN + ENTER),
        ("What went wrong?", "The cache went stale" + ENTER),
        ("Category?", ENTER),
        ("What happened?", "Old prices were shown" + ENTER),
        ("Root cause?", "Nothing expired them" + ENTER),
        ("Discovered in", ENTER),
        ("Detection phase", ENTER),
        ("Severity?", DOWN + ENTER),
    )
    page = page_at(repo, "knowledge/incident-state-cache-went-stale.md")
    assert "Old prices were shown" in page.body and "Nothing expired them" in page.body
    assert page.details == {"severity": "critical"}


def test_a_terminal_is_asked_only_what_the_arguments_leave_out(repo):
    terminal = repo.terminal("add", "pattern", "Render in a worker", "--category", "async")
    answer(terminal, ("When to apply?", "For slow jobs" + ENTER), ("Applicable phases?", DOWN + " " + ENTER))
    page = page_at(repo, "knowledge/pattern-async-render-in-worker.md")
    assert page.details["phases"] == ["tasks"] and "For slow jobs" in page.body


@pytest.mark.parametrize("flag", [("--name", "../"), ("--severity", "high")])
def test_a_bad_flag_is_refused_before_any_question(repo, flag):
    terminal = repo.terminal("add", "pattern", *flag)
    assert terminal.expect(["error: ", "What pattern"]) == 0
    terminal.expect(pexpect.EOF)


def test_a_commit_gives_the_page_its_explanation_files_and_excerpt(repo):
    repo.commit("Add the export", files={"export.py": "cursor = open_cursor()\n"})
    message = "fix(export): tidy\r\n\r\nThe pool ran dry.\r\n\r\nSigned-off-by: Dev <dev@example.com>\r\n"
    commit = repo.commit(message, files={"export.py": "with open_cursor() as cursor:\n    send(cursor)\n"})
    repo.commit("Later work")
    (path,) = repo.json("add", "incident", "An export kept its cursor", "--from", "HEAD~")["pages"]
    page = page_at(repo, path)
    assert page.paths == ["export.py"] and [(each.commit, each.spec) for each in page.sources] == [(commit, "export")]
    assert "The pool ran dry." in page.body and "with open_cursor()" in page.body and "Signed-off" not in page.body


def test_a_pending_lesson_keeps_its_own_commit_beside_the_one_given(repo):
    fix, tagged = repo.commit("Close cursors"), repo.learn("Close every cursor")
    (path,) = repo.json("add", "pattern", "Close every cursor", "--from", fix)["pages"]
    assert [source.commit for source in page_at(repo, path).sources] == [fix, tagged]


@pytest.mark.parametrize("revision", ["nowhere", "", "HEAD~..HEAD", "HEAD^{tree}"])
def test_from_must_name_one_commit(repo, revision):
    refused = repo.gitkb("add", "incident", "An export kept its cursor", "--from", revision, status=1)
    assert "does not name one commit" in refused.stderr and repo.pages() == []


def test_a_commit_that_gives_no_files_is_pointed_out(repo):
    repo.plant("Change nothing")
    assert "--path names some" in repo.gitkb("add", "incident", "Nothing changed", "--from", "HEAD").stderr


def test_a_page_from_a_commit_guards_that_commits_fix(repo):
    repo.adopt()
    repo.commit("Export", files={"export.py": "rows = open_cursor(query).fetchall()\n"})
    repo.commit("Tidy", files={"export.py": "with open_cursor(query) as cursor: rows = cursor.fetchall()\n"})
    repo.gitkb("add", "incident", "An export kept its cursor", "--from", "HEAD")
    repo.git("checkout", "HEAD~2", "export.py")
    assert "An export kept its cursor [undoes-fix]" in repo.run("git", "commit", "-m", "Simplify").stderr
