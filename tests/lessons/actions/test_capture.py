import subprocess

import pytest

from gitkb.lessons.actions.capture import MAX_REPORT_BYTES, MAX_REPORT_LINES


def report(feature, *lines):
    return "\n".join(["BUILDER_COMPLETE", f"Feature: {feature}", "Tasks completed: 1.1, 1.2", *lines])


def test_a_report_becomes_one_empty_commit_and_leaves_staged_work_alone(repo):
    repo.write("mine.txt", "staged\n")
    repo.git("add", "mine.txt")
    result = repo.json("capture", stdin=report("invoices", "[PATTERN:async] Render PDFs in a worker"))

    (lesson,) = repo.clone("clone").lessons()
    assert result["lessons"] == [lesson] and result["commit"] == repo.head()
    assert (lesson["category"], lesson["sources"][0]["task"]) == ("async", "1.1, 1.2")
    assert repo.git("show", "--format=", "--name-only") == "" and repo.dirty() == "A  mine.txt"
    assert "in a worker (source: invoices Builder, task 1.1, 1.2)" in repo.read(".gitkb/buffer.md")


def test_a_blocked_report_keeps_what_was_attempted_on_the_page(repo):
    repo.write("report.txt", "BUILDER_BLOCKED\nFeature: export\nBlocker: the bucket is full\nAttempted: a purge\n")
    repo.gitkb("capture", "report.txt")
    repo.gitkb("flush")
    assert "the bucket is full" in repo.page_text() and "a purge" in repo.page_text()


def test_the_reports_files_anchor_its_lessons(repo):
    repo.commit("Add PDFs", files={"src/pdf.py": "pass\n"})
    repo.gitkb(
        "capture", stdin=report("invoices", "Files: src/pdf.py, src/gone.py", "", "[PATTERN] Render in a worker")
    )
    repo.gitkb("flush")
    assert "paths: [src/pdf.py]" in repo.page_text()


def test_flags_give_plain_text_its_source(repo):
    result = repo.json("capture", "--spec", "docs", "--task", "4", stdin="Notes\n\n- [REFERENCE] Style is in STYLE.md")
    source = result["lessons"][0]["sources"][0]
    assert (source["spec"], source["role"], source["task"]) == ("docs", "Dev", "4")


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (report("pdf", "", "[PATERN] Embed fonts"), "did you mean [PATTERN]?"),
        (report("pdf", "```", "[PATTERN] Embed fonts", "```"), "inside a code block"),
        ("BUILDER_BLOCKED\nFeature: pdf\n", "has no 'Blocker:'"),
    ],
)
def test_what_was_meant_as_a_lesson_is_pointed_out(plain, text, warning):
    assert warning in plain.gitkb("capture", stdin=text).stderr


def test_a_report_with_no_lesson_says_so_and_commits_nothing(repo):
    before = repo.head()
    assert "No lesson in the report" in repo.gitkb("capture", stdin=report("invoices")).stdout
    assert repo.json("capture", stdin="")["commit"] is None and repo.head() == before


@pytest.mark.parametrize("text", [report("invoices", "[PATTERN] Render in a worker"), "[PATTERN] Render in a worker"])
def test_capturing_a_report_again_is_not_a_recurrence(repo, text):
    repo.gitkb("capture", stdin=text)
    assert "already captured" in repo.gitkb("capture", stdin=text).stdout
    assert repo.lessons()[0]["occurrences"] == 1


def test_agents_that_capture_at_once_lose_nothing(repo):
    agents = []
    for number in range(4):
        path = repo.write(f"../report{number}", report(f"f{number}", "[PATTERN] Shared", f"[INCIDENT] Own {number}"))
        agents.append(subprocess.Popen(["gitkb", "capture", path], cwd=repo.path, env=repo.env))
    assert [agent.wait() for agent in agents] == [0] * 4
    counts = {lesson["text"]: lesson["occurrences"] for lesson in repo.lessons()}
    assert counts == {"Shared": 4, "Own 0": 1, "Own 1": 1, "Own 2": 1, "Own 3": 1}
    assert repo.read(".gitkb/buffer.md").count("- [") == 5


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[PATTERN] Fine\n[REFERENCE] Use ghp_" + "a1B2" * 9, "holds a secret"),
        ("[PATTERN:frontend] Fine", "'frontend' is not a category"),
        ("[PATTERN] フォントを埋め込む".encode("cp932"), "not UTF-8"),
        ("x" * (MAX_REPORT_BYTES + 1), "over the limit of 8 MiB"),
        ("\n" * (MAX_REPORT_LINES + 1), "over the limit of 200,000 lines"),
        ("".join(f"[PATTERN] {n} {'word ' * 700}\n" for n in range(320)), "over the limit of 1 MiB"),
    ],
    ids=["secret", "category", "encoding", "report size", "report lines", "message size"],
)
def test_a_bad_report_is_refused_whole(repo, text, cause):
    before = repo.head()
    said = repo.gitkb("capture", stdin=text, status=1).stderr
    assert cause in said and "a1B2" not in said and repo.head() == before
