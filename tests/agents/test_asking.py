import json

import pytest

from gitkb.agents.hook import answer

TEST = "pytest tests/test_pool.py::test_drain"


class Agent:
    def __init__(self, repo, session="one", protocols=("claude",)):
        self.repo, self.session, self.protocols = repo, session, protocols

    def event(self, name, **fields):
        payload = {"hook_event_name": name, "session_id": self.session, "cwd": str(self.repo.path), **fields}
        replies = [answer(json.dumps(payload).encode(), protocol) for protocol in self.protocols]
        return "".join(json.dumps(reply) for reply in replies if reply)

    def fails(self, command=TEST, times=2):
        for _ in range(times):
            self.event("PostToolUseFailure", tool_input={"command": command}, error="TimeoutError: pool hunter2")

    def runs(self, command=TEST, stdout=""):
        return self.event("PostToolUse", tool_input={"command": command}, tool_response={"stdout": stdout})

    def commits(self, message="Mend the pool"):
        self.repo.commit(message)
        return self.runs("git add -A && git -c a=b commit -m 'Mend the pool'")

    def fights(self):
        self.fails()
        assert not self.runs()


@pytest.fixture
def agent(plain):
    return Agent(plain)


def test_a_fight_is_asked_about_once_even_after_compaction_and_leaves_no_transcript(agent, plain):
    agent.fights()
    assert not agent.event("Stop")
    asked = agent.commits()
    assert "Knowledge: [INCIDENT]" in asked and "Guard:" in asked and "decision" not in asked
    agent.event("SessionStart", source="compact")
    agent.fights()
    kept = "".join(f"{path} {path.read_text()}" for path in plain.path.glob(".git/gitkb/conversations/*/*"))
    assert "pool" not in kept and "hunter2" not in kept
    assert not agent.commits() and not agent.event("Stop")


@pytest.mark.parametrize(
    ("failing", "times", "passing", "is_asked"),
    [
        (TEST, 2, "cd . && CI=1 pytest -q tests 2>&1 | tail -5", True),
        (TEST, 2, f"ruff check . && {TEST}", True),
        (f"timeout 60 {TEST}", 2, f"timeout -s KILL 5m {TEST}", True),
        (TEST, 1, TEST, False),
        (TEST, 3, "pytest tests/test_other.py", False),
        (TEST, 3, "pytest --version", False),
        ("grep -r drain src", 3, "grep -r drain src", False),
    ],
)
def test_a_fight_is_a_command_that_failed_again_and_then_passed(agent, failing, times, passing, is_asked):
    agent.fails(failing, times)
    agent.runs(passing)
    assert bool(agent.commits()) == is_asked


def test_a_failure_that_a_pipe_hides_counts(agent):
    for summary in ("1 failed, 3 passed", "1 failed, 3 passed", "4 passed, 0 failed"):
        agent.runs("pytest | tail -1", summary)
    assert agent.commits()


@pytest.mark.parametrize(
    ("command", "is_asked"),
    [
        ("git restore pool.py", True),
        ("git checkout -- pool.py", True),
        ("git reset --hard HEAD~1", True),
        ("git restore --staged pool.py", False),
        ("git reset --hard origin/main", False),
        ("git checkout -b topic", False),
        ("echo 'git revert HEAD'", False),
    ],
)
def test_taking_a_change_back_counts(agent, command, is_asked):
    agent.runs(command)
    assert bool(agent.commits()) == is_asked


@pytest.mark.parametrize(("protocol", "keys"), [("claude", {"hookSpecificOutput"}), ("codex", {"decision", "reason"})])
def test_a_reverts_own_commit_is_asked_about_at_the_stop_and_cannot_loop(plain, protocol, keys):
    agent = Agent(plain, protocols=[protocol])
    plain.commit("A mistake")
    plain.git("revert", "--no-edit", "HEAD")
    assert not agent.runs("git revert --no-edit HEAD") and not agent.event("Stop", stop_hook_active=True)
    assert json.loads(agent.event("Stop")).keys() == keys
    assert not agent.event("Stop")


def test_a_conversation_and_its_subagents_are_asked_once_between_them(agent, plain):
    for _ in range(2):
        agent.event("PostToolUseFailure", agent_id="sub", tool_input={"command": TEST}, error="TimeoutError")
    plain.commit("Mend the pool")
    assert agent.event("PostToolUse", agent_id="sub", tool_input={"command": f"{TEST} && git commit -m Mend"})
    agent.fights()
    assert not agent.commits()


def test_a_switch_of_branch_is_no_commit(agent, plain):
    plain.commit("Earlier work")
    agent.fights()
    plain.git("switch", "-qc", "other", "HEAD~")
    assert not agent.event("Stop")


def test_a_lesson_in_a_message_or_on_a_page_is_enough(repo):
    agent = Agent(repo)
    agent.fights()
    assert not agent.commits("Mend\n\nKnowledge: [INCIDENT] A cursor stayed open")
    assert not agent.commits()
    agent.fights()
    repo.gitkb("add", "incident", "The pool ran dry")
    assert not agent.commits() and not agent.event("Stop")


def test_nobody_is_asked_if_the_config_says_so_or_the_conversation_has_no_name(agent, plain):
    nameless = Agent(plain, session="")
    nameless.fights()
    assert not nameless.commits()
    plain.configure("[agent]\nask_for_lessons = false")
    agent.fights()
    assert not agent.commits()


def test_two_hooks_in_one_agent_count_and_ask_once(plain):
    agent = Agent(plain, protocols=("claude", "copilot"))
    agent.fails(times=1)
    agent.runs()
    assert not agent.commits()
    agent.fights()
    assert agent.commits().count("hookSpecificOutput") == 1
