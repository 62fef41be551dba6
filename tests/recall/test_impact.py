import pytest

from gitkb import KnowledgeBase
from gitkb.agents.hook import answer
from gitkb.recall.impact import log

MONEY = "Keep money in Decimal, since floats lose cents on invoices"
POOL = "Drain the pool before forking"


@pytest.fixture
def base(repo):
    repo.configure("[agent]\nwait_seconds = 8\n")
    repo.commit_all("wait for the index")
    repo.learn(MONEY, files={"money.py": "x = 1\n"})
    repo.learn(POOL, files={"pool.py": "x = 1\n"})
    return repo


def happen(repo, name, session, **fields):
    return answer(repo.agent_event(name, session, **fields).encode())


def read(repo, session, path="money.py"):
    return happen(repo, "PreToolUse", session, tool_name="Read", tool_input={"file_path": path})


def counts(repo, column):
    return {lesson.text: getattr(lesson, column) for lesson in KnowledgeBase.open(repo.path).impact().lessons}


def test_showings_add_up_across_a_flush_and_worktrees_and_no_prompt_is_kept(base):
    read(base, "one")
    read(base, "one")
    base.gitkb("flush")
    assert happen(base.worktree("side"), "UserPromptSubmit", "two", prompt="zebra invoices lose cents")
    assert counts(base, "shown") == {MONEY: 2, POOL: 0} and not base.dirty()
    assert "zebra" not in base.read(".git/gitkb/impact.log")
    report = base.gitkb("impact").stdout
    assert report.startswith("Shown to agents  1 of 2 lessons, 2 times") and POOL in report.partition("Never shown")[2]


def test_a_catch_counts_in_an_edit_and_at_a_commit_and_a_retry_does_not(base):
    base.commit("feat: fetch", files={"fetch.py": "get(url, verify=False)\n"})
    base.commit("fix: tls\n\nKnowledge: [INCIDENT] Check TLS\nGuard: verify=False\n", files={"fetch.py": "get(url)\n"})
    edit = {"file_path": "pool.py", "old_string": "x = 1", "new_string": "x = 1\npost(verify=False)"}
    happen(base, "PreToolUse", "one", tool_name="Edit", tool_input=edit)
    assert counts(base, "caught")["Check TLS"] == 1
    base.write("pool.py", "x = 1\npost(verify=False)\n")
    for _ in range(2):
        base.git("commit", "-am", "feat: post", status=1)
    assert counts(base, "caught") == {"Check TLS": 2, MONEY: 0, POOL: 0}


def test_a_lesson_is_learned_again_in_the_same_words_or_in_others(base):
    base.gitkb("flush")
    base.learn(POOL)
    base.learn("Floats lose cents on invoices, so money belongs in Decimal")
    base.learn("Never drain the pool before forking")
    repeated = counts(base, "repeated")
    assert (repeated[MONEY], repeated[POOL], sum(repeated.values())) == (1, 1, 2)


def test_a_lesson_on_a_like_subject_or_a_replacement_is_no_repeat(plain):
    plain.learn("Validate the email address on signup")
    plain.learn("Validate the phone number on signup")
    plain.learn("Run the nightly export workers on eventlet")
    old = plain.lessons()[-1]["id"]
    plain.commit(f"fix\n\nKnowledge: [PATTERN] Run the nightly export workers on threads\nSupersedes: {old}\n")
    assert sum(counts(plain, "repeated").values()) == 0


def test_a_merge_that_restates_its_branch_is_no_repeat_but_one_that_restates_an_older_lesson_is(base):
    base.git("switch", "-c", "side")
    base.learn("Close the socket after a failed handshake")
    base.git("switch", "-")
    lessons = f"Knowledge: [PATTERN] Close the socket after a failed TLS handshake\nKnowledge: [PATTERN] {POOL}"
    base.git("merge", "--no-ff", "side", "-m", f"Merge side\n\n{lessons}")
    repeated = counts(base, "repeated")
    assert (repeated[POOL], sum(repeated.values())) == (1, 1)


def test_the_config_turns_the_log_off(base):
    base.configure("[agent]\nwait_seconds = 8\n[recall]\nimpact = false\n")
    assert read(base, "one") and not (base.path / ".git/gitkb/impact.log").exists()
    assert "Counting is off" in base.gitkb("impact").stdout


def test_the_log_forgets_its_oldest_notes_and_skips_torn_ones(base, monkeypatch):
    monkeypatch.setattr(log, "MAX_LOG_BYTES", 100)
    project = base.project()
    for number in range(50):
        log.note_shown(project, [f"k{number}"])
    with open(base.path / ".git/gitkb/impact.log", "ab") as file:
        file.write(b"2026\xff\tsho")
    kept = [note.lesson for note in log.read_notes(project)]
    assert 4 < len(kept) < 12 and kept[-1] == "k49"
