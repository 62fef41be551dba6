"""Drives real coding agents against a scripted model. pytest collects this file only when it is named."""

import shutil

import pytest
from real_agents.drivers import DRIVERS, Claude, Copilot, OpenCode, step

ON_PROMPT = "Invoices are rounded once, at the grand total"
ON_READ = "Webhooks arrive twice, so deduplicate on the event id"
ON_SHELL_READ = "The ledger is append only"
ON_EDIT = "Refunds need their own idempotency key"
ON_FAILURE = "PoolExhaustedError means that an export left its cursor open"
TITLES = "The titles of the lessons recorded here"
REQUEST = "its commit records no lesson"
GUARD = "matches the guard of"
CHECK = "test -e mended || { echo 'PoolExhaustedError: export cursor' >&2; exit 1; }\n"


@pytest.fixture(params=DRIVERS, ids=lambda driver: driver.name)
def agent(request, repo, tmp_path):
    if not shutil.which(request.param.name):
        pytest.skip(f"{request.param.name} is not on PATH")
    repo.configure("[agent]\nwait_seconds = 8")
    repo.learn(ON_PROMPT)
    repo.learn(ON_FAILURE, tag="INCIDENT")
    for name, lesson in {"pay.py": ON_READ, "ledger.py": ON_SHELL_READ, "refund.py": ON_EDIT}.items():
        repo.learn(lesson, files={name: "a = 1\n"})
    repo.commit("Check certificates\n\nKnowledge: [INCIDENT] TLS checks were off\nGuard: verify=False in *.py\n")
    repo.write("check.sh", CHECK)
    repo.gitkb("agent", "install", "--for", request.param.name)
    repo.commit_all("Connect the agent")
    return request.param(repo, tmp_path)


def in_full(lesson):
    """Tells a lesson that is recalled, which follows its type, from its title in the list at the start."""
    return f': \\"{lesson}'


def first_with(text, requests):
    """Gives the number of the first request that holds the text, and checks that none holds it twice."""
    assert all(request.count(text) <= 1 for request in requests), text
    return next((number for number, request in enumerate(requests) if text in request), None)


def test_each_lesson_reaches_the_models_next_request(agent):
    steps = [
        agent.read("pay.py"),
        agent.shell("cat ledger.py"),
        agent.shell("sh check.sh"),
        agent.shell("sh check.sh"),
        agent.shell("touch mended"),
        agent.shell("sh check.sh"),
        agent.shell("git add -A && git commit -qm Mend"),
        agent.edit("refund.py", "a = 1", "a = get(verify=False)"),
    ]
    requests = agent.run("How are invoices rounded at the grand total?", steps)
    lessons = map(in_full, [ON_PROMPT, ON_READ, ON_SHELL_READ, ON_FAILURE])
    undone = f'undoes the fix of the lesson \\"{ON_EDIT}'
    told = ["keeps lessons in its commit", TITLES, *lessons, REQUEST, undone, GUARD]
    assert [first_with(text, requests) for text in told] == [0, 0, 0, 1, 2, 3, 7, 8, 8], agent.output
    assert len(requests) == len(steps) + 1
    assert "gitkb-explore" in requests[0]  # The skill.
    assert "gitkb context PATH" in requests[0]  # The paragraph.
    assert "record_lesson" in requests[-1] or "mcp__gitkb_knowledge" in requests[-1]  # The server.


def test_a_revert_is_asked_about_at_the_stop_and_once(agent):
    if isinstance(agent, OpenCode):
        pytest.skip("OpenCode has no stop event")
    agent.repo.commit("A mistake")
    requests = agent.run("Take that back", [agent.shell("git revert --no-edit HEAD")])
    assert (first_with(REQUEST, requests), len(requests)) == (2, 3), agent.output


def test_a_teammate_without_gitkb_works_as_usual(agent):
    steps = [agent.read("pay.py"), agent.edit("pay.py", "a = 1", "a = 2")]
    requests = agent.run("Change it", steps, has_gitkb=False)
    assert agent.repo.read("pay.py") == "a = 2\n" and first_with(ON_READ, requests) is None
    assert "not found" not in agent.output


@pytest.mark.parametrize("agent", [Claude], indirect=True)
def test_the_server_follows_claude_code_into_a_worktree(agent):
    head = agent.repo.head()
    record = step("mcp__gitkb-knowledge__record_lesson", {"type": "pattern", "text": "Drain the pool first"})
    agent.run("Work apart", [step("EnterWorktree", {"name": "apart"}), record])
    assert agent.repo.head() == head and "Drain the pool first" in agent.repo.git("log", "--all")


@pytest.mark.parametrize("agent", [Copilot], indirect=True)
@pytest.mark.parametrize("has_own_hooks", [True, False])
def test_copilot_hears_each_thing_once_through_claude_codes_settings(agent, has_own_hooks):
    if not has_own_hooks:
        agent.repo.gitkb("agent", "uninstall")
    agent.repo.gitkb("agent", "install")
    steps = [agent.read("pay.py"), agent.shell("sh check.sh")]
    requests = agent.run("How are invoices rounded at the grand total?", steps)
    told = ["keeps lessons in its commit", TITLES, *map(in_full, [ON_PROMPT, ON_READ, ON_FAILURE])]
    assert [first_with(text, requests) for text in told] == [0, 0, 0, 1, 2], agent.output


@pytest.mark.parametrize("agent", [Claude], indirect=True)
def test_an_exported_rule_comes_with_its_file_and_needs_no_gitkb(agent):
    agent.repo.gitkb("agent", "export")
    requests = agent.run("Look around", [agent.read("check.sh"), agent.read("pay.py")], has_gitkb=False)
    assert first_with(ON_READ, requests) == 2, agent.output


@pytest.mark.parametrize("agent", [Claude], indirect=True)
def test_the_servers_guard_tells_the_model_of_a_staged_mistake(agent):
    agent.repo.git("add", agent.repo.write("feed.py", "get(feed, verify=False)\n"))
    requests = agent.run("Look around", [step("mcp__gitkb-knowledge__guard", {})])
    assert "this matches the guard" in requests[1], agent.output
