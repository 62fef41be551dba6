import json
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitkb.errors import GitkbError
from gitkb.explore.workspace import clock
from gitkb.explore.workspace.state import load_state

ONE_CATEGORY = 'categories = { 2 = "", 3 = "", 4 = "", 5 = "" }'


def test_an_iteration_gives_five_workers_a_sandbox_and_three_numbers_each(me, author):
    plan = me("next")
    assert (plan["action"], plan["mode"], plan["iteration"]) == ("continue", "parallel", 1)
    assert [worker["numbers"] for worker in plan["workers"]] == [[n, n + 1, n + 2] for n in (1, 4, 7, 10, 13)]
    for worker in plan["workers"]:
        assert me.repo.git("rev-parse", "HEAD", cwd=worker["sandbox"]) == author.head()
        assert me.repo.read(worker["brief_path"]) == worker["brief"]
    assert me("next")["workers"][0]["numbers"] == [16, 17, 18]
    assert len(me.repo.git("worktree", "list").splitlines()) == 6 and not me.repo.dirty()


def test_a_brief_names_the_recorded_mistakes_that_the_change_brings_back(me):
    me.repo.commit("fix: rename\n\nKnowledge: [PATTERN] Give constants long names\nGuard: b = in *.py")
    assert "b.py:1: this matches the guard" in me("next")["workers"][0]["brief"]


def test_a_brief_holds_all_that_a_worker_must_know(me):
    me.repo.learn("The constant in a.py is read at import time", files={"a.py": "a = 0\n"})
    me.repo.learn("Invoices round half to even")
    me.configure('peers = ["Alpha", "Beta"]')
    me.file("Docs miss the <b>flag</b>")
    me("feedback", "Always read the CI warnings")
    briefs = [worker["brief"] for worker in me("next")["workers"]]
    expected = ["Never ask what to do next", "**Plan.**", "tmp/iter1-cat5", "1 h, until", "after 50 min", "#0014"]
    expected += [
        "#0001 P2 Docs miss the \\<b>flag",
        "Always read the CI warnings",
        "read at import time",
        "feat: first",
    ]
    assert [text for text in [*expected, "Always include Alpha"] if text not in briefs[4]] == []
    assert "Invoices" not in briefs[4]
    assert "explore sweep" in briefs[1] and "explore roundtrip" in briefs[2]
    me("feedback", "Try the oldest supported version")
    assert "Try the oldest supported version" in me.text("brief", cwd=".local/pr-7/tmp/iter1-cat2")


@pytest.mark.usefixtures("stopped_clock")
def test_near_the_deadline_workers_are_few_short_and_take_turns(me, pass_time):
    assert me("deadline", "91m")["mode"] == "parallel"
    pass_time(minutes=2)
    first, second = me("next"), me("next")
    assert first["mode"] == "sequential" and "Sequential mode" in first["workers"][0]["brief"]
    assert [(w["category"], w["minutes"]) for w in first["workers"] + second["workers"]] == [
        (n, 30) for n in (1, 2, 3, 4)
    ]
    pass_time(minutes=79)
    (last,) = me("next")["workers"]
    assert last["category"] == 5 and 8 < last["minutes"] <= 10
    pass_time(minutes=10)
    assert me("next")["reason"] == "the deadline has passed"
    assert me("deadline", "none")["action"] == me("next")["action"] == "continue"


def test_a_new_deadline_runs_the_end_check_and_names_the_workers_it_cuts_short(me):
    me("next", "--sequential")
    check = me("deadline", "10m")
    assert check["overrunning"] == [1, 2]
    assert datetime.fromisoformat(check["deadline"]) - datetime.fromisoformat(check["remind_at"]) == timedelta(
        minutes=3
    )
    assert me("deadline", "2020-01-01T00:00:00Z")["action"] == "stop"
    assert "- Deadline: 2020-01-01T00:00:00Z" in me.summary


def test_five_dry_iterations_stop_the_loop_and_a_serious_finding_restarts_the_count(me):
    me.configure(ONE_CATEGORY)
    me("next")
    minor = me.file("A stale comment", "P3")
    me("next")
    me("ticket", "rate", minor, "P1")
    me("next")
    me("ticket", "move", me.file("The registry is down", "P0"), "non-pr")
    assert [me("next")["action"] for _ in range(6)] == ["continue"] * 4 + ["stop"] * 2
    assert me("status")["iteration"] == 7


def test_the_ticket_limit_counts_active_tickets_and_is_reached_not_exceeded(newcomer):
    newcomer("start", "pr-7", "--branch", "feature", "--max-tickets", 2)
    newcomer.file("One")
    number = newcomer.file("Two")
    assert "limit of 2" in newcomer("next")["reason"]
    newcomer("ticket", "move", number, "resolved")
    assert newcomer("status")["action"] == "continue"


def test_stop_can_be_taken_back_and_close_cannot(me):
    me("stop")
    assert me("next")["reason"] == "you said stop"
    me("stop", "--undo")
    assert me("next")["action"] == "continue"
    me("close")
    me("deadline", "9h")
    assert me.text("next") == me.text("drive", "--agent", "false") == "Stop: the exploration is closed.\n"
    assert "is closed" in me.refused("run", "--cat", 3, "--", "true")
    assert me("sync")["remote"] == "same" and me("status")["closed"]
    assert len(me.repo.git("worktree", "list").splitlines()) == 1


def test_commands_act_on_the_latest_start_unless_a_flag_or_a_sandbox_says_otherwise(me):
    sandbox = me("next")["workers"][3]["sandbox"]
    me("start", "pr-8", "--branch", "feature")
    assert me("status")["name"] == "pr-8" and me("status", "--name", "pr-7")["name"] == "pr-7"
    me.repo.git("init", "-q", "sample", cwd=sandbox)
    filed = me("ticket", "new", "From inside", "--severity", "p2", cwd=f"{sandbox}/sample")
    assert (filed["number"], filed["path"]) == (10, ".local/pr-7/problems/0010-from-inside.md")
    assert "pr-7, pr-8" in me.refused("status", "--name", "pr-9")


def test_a_project_chooses_its_categories_and_templates(me):
    me.repo.write(".gitkb/templates/explore/cat6.md", "Use a screen reader in iteration {{ iteration }}.\n")
    me.configure('categories = { 4 = "", 6 = "Accessibility", 7 = "Privacy" }\nnumbers_per_category = 1')
    workers = {worker["category"]: worker for worker in me("next")["workers"]}
    assert list(workers) == [1, 2, 3, 5, 6, 7] and workers[7]["numbers"] == [6]
    assert "screen reader in iteration 1" in workers[6]["brief"] and "Your area is: Privacy" in workers[7]["brief"]


@pytest.mark.parametrize(
    "setting",
    [
        'language = "fr"',
        "worker_minutes = 0",
        'categories = { x = "y" }',
        'agent = "a"',
        "ci_words = []",
        "ci_runs = 101",
    ],
)
def test_a_bad_setting_is_reported_by_line(me, setting):
    me.configure(setting)
    assert "config.toml:3: 'explore." in me.refused("next")


def test_start_refuses_what_it_cannot_follow_and_leaves_nothing_behind(newcomer):
    assert "no exploration was started" in newcomer.refused("next")
    assert "cannot name an exploration" in newcomer.refused("start", "../out", "--branch", "feature")
    assert "origin has no branch 'featur'" in newcomer.refused("start", "x", "--branch", "featur")
    assert "not a branch name" in newcomer.refused("start", "x", "--branch", "a:b")
    assert "cannot fetch" in newcomer.refused("start", "x", "--branch", "feature", "--remote", "./nowhere")
    assert "forks from 'mian'" in newcomer.refused("start", "x", "--branch", "feature", "--base", "mian")
    assert "not a deadline" in newcomer.refused("start", "x", "--branch", "feature", "--deadline", "soon")
    assert not (newcomer.repo.path / ".local").exists()
    newcomer("start", "x", "--branch", "feature")
    newcomer.repo.write(".local/share/cache/mine", "not gitkb's")
    assert "in use for something else" in newcomer.refused("start", "share", "--branch", "feature")
    assert "already" in newcomer.refused("start", "x", "--branch", "feature")


def test_a_forks_pr_and_an_unpushed_branch_are_followed(newcomer, author):
    author.git("update-ref", "refs/pull/7/head", "HEAD~")
    assert newcomer("start", "fork", "--branch", "theirs", "--pr", 7)["head"] == author.git("rev-parse", "HEAD~")
    newcomer.repo.git("switch", "-qc", "mine")
    assert newcomer("start", "local", "--branch", "mine")["remote"] == "."
    newcomer.repo.commit("More")
    assert newcomer("sync")["remote"] == "advanced"


def test_a_pr_from_a_forks_main_is_not_mistaken_for_the_remotes_main(newcomer, author):
    author.git("update-ref", "refs/pull/7/head", "HEAD~")
    newcomer.repo.git("switch", "-q", "main")
    main = newcomer.repo.head()
    started = newcomer("start", "fork", "--branch", "main", "--pr", 7)
    assert started["head"] == author.git("rev-parse", "HEAD~") and "does not hold PR #7" in newcomer.said
    author.git("update-ref", "refs/pull/7/head", "HEAD")
    assert newcomer("sync", "--reset")["head"] == author.head() and newcomer.repo.git("rev-parse", "main") == main


def test_a_summary_that_somebody_wrote_before_the_start_is_kept(newcomer):
    newcomer.write_ticket("0001-x.md", "# 0001. By hand\n## Severity\nP2\n")
    newcomer.repo.write(".local/pr-7/FINAL-SUMMARY.md", "# Three nights of work\n")
    newcomer("start", "pr-7", "--branch", "feature")
    (kept,) = newcomer.folder.glob("log/*-earlier-summary.md")
    assert kept.read_text() == "# Three nights of work\n" and "By hand" in newcomer.summary


def test_a_shell_left_in_a_removed_sandbox_is_told_so(me):
    sandbox = me("next")["workers"][0]["sandbox"]
    done = me.repo.run("sh", "-c", "gitkb explore close && gitkb explore status", cwd=sandbox, status=1)
    assert "the current folder no longer exists" in done.stderr


@pytest.mark.usefixtures("stopped_clock")
def test_a_deadline_is_shown_with_the_time_left(me):
    assert "(1 h 30 min left)" in me.text("deadline", "90m") and "(passed)" in me.text("deadline", "2020-01-01")


def test_a_ledger_that_came_with_the_repository_is_not_trusted(me):
    me.repo.git("add", "-f", ".local/pr-7/state.json")
    assert "git tracks files in .local/pr-7" in me.refused("sync")


def test_nothing_is_written_through_a_link_that_leaves_the_repository(newcomer, tmp_path):
    (tmp_path / "outside").mkdir()
    (newcomer.repo.path / ".local").symlink_to(tmp_path / "outside")
    assert "leads outside" in newcomer.refused("start", "pr-7", "--branch", "feature")
    assert not list((tmp_path / "outside").iterdir())


def test_a_damaged_state_is_reported_and_a_new_start_keeps_the_tickets(me):
    me.file("Kept")
    state = me.folder / "state.json"
    state.write_text(json.dumps(json.loads(state.read_text()) | {"iterations": 3}))
    assert "cannot read .local/pr-7/state.json" in me.refused("status")
    state.unlink()
    me("start", "pr-7", "--branch", "feature")
    assert me.file("Next") == 2


@pytest.mark.parametrize(("text", "minutes"), [("4h", 240), ("1h30m", 90), ("1.5 Hours", 90), ("2d", 2880), ("60s", 1)])
@pytest.mark.usefixtures("stopped_clock")
def test_a_deadline_may_be_a_duration(text, minutes):
    assert round((clock.parse_deadline(text) - clock.now()).total_seconds() / 60) == minutes


def test_a_deadline_may_be_a_moment():
    assert clock.parse_deadline("2021-01-31t17:00+09:00") == datetime(2021, 1, 31, 8, tzinfo=UTC)
    at_five = clock.parse_deadline("5:00")
    assert at_five.astimezone().hour == 5 and timedelta(0) < at_five - clock.now() <= timedelta(hours=25)


@given(st.text("0123456789dhms:-TZ+. ", max_size=30) | st.sampled_from(["999999999d", "0001-01-01", "25:61"]))
def test_any_deadline_is_read_or_refused(text):
    try:
        assert clock.parse_deadline(text).tzinfo
    except GitkbError as error:
        assert "deadline" in error.message


_JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner) | st.fixed_dictionaries({"1": inner}),
    max_leaves=4,
)


@given(st.dictionaries(st.sampled_from(["format", "deadline", "iterations", "filed_in", "posts", "review"]), _JSON))
def test_any_state_is_read_or_refused(changes):
    text = json.dumps({"started": "2030-01-01T00:00:00Z", "branch": "b", "remote": "r", "head": "h"} | changes)
    try:
        assert load_state(text).branch == "b"
    except ValueError as error:
        assert str(error)
