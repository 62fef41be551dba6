import signal

import pytest
from explore.processes import eventually, has_started, in_background, is_gone

TWO_CATEGORIES = 'categories = { 3 = "", 4 = "", 5 = "" }\ndry_iterations = 1'

WORKER = """#!/bin/sh
grep -q "category $GITKB_EXPLORE_CATEGORY" || exit 9
case "$GITKB_EXPLORE_ITERATION-$GITKB_EXPLORE_CATEGORY" in
1-1) gitkb explore ticket new "Crash on empty input" --severity P1 --location a.py:1 \\
       --detail "It divides by the length." --fix "Option (a): return early"
     echo 'a = 2' > a.py
     gitkb explore poc 1 -- grep -q 'a = 2' a.py ;;
1-2) gitkb explore ticket new "README omits the flag" --severity P2 --family C-1 ;;
1-3) echo "out of memory"; kill -9 $$ ;;
2-4) git -C "$AUTHOR" commit -q --allow-empty -m "fix: guard the input" -m "Fixes #0001 (P1)." ;;
esac
"""


def test_a_whole_exploration_from_start_to_pages(newcomer, author, github):
    me = newcomer.repo
    newcomer.configure("dry_iterations = 1")
    me.write("tools/worker.sh", WORKER).chmod(0o755)
    head = me.commit_all("Add a worker")
    me.gitkb("explore", "start", "pr-7", "--branch", "feature", "--pr", 7, "--deadline", "4h")
    me.gitkb("explore", "feedback", "Always read the CI warnings")

    flags = ("--agent", "tools/worker.sh", "--post", "--sweep", "hello")
    driven = me.json("explore", "drive", *flags, env={"AUTHOR": str(author.path)})
    assert (driven["iteration"], driven["reason"]) == (2, "1 iteration in a row found no new P0 or P1")
    (crashed,) = (run for run in driven["workers"] if run["outcome"] != "finished")
    assert (crashed["category"], crashed["outcome"]) == (3, "crashed") and "out of memory" in me.read(crashed["log"])
    assert len(driven["workers"]) == 10 and len(github.posted) == 1 and "Crash on empty input" in github.posted[0]

    (proposal,) = me.json("explore", "status")["proposals"]
    me.gitkb("explore", "ticket", "move", proposal["ticket"], "resolved")
    me.gitkb("explore", "close")
    assert me.head() == head and not me.dirty() and len(me.git("worktree", "list").splitlines()) == 1
    assert all(
        text in newcomer.summary for text in ("README omits", "3 (crashed)", driven["comments"][0], "| docs | ok")
    )

    me.gitkb("flush", "--from", "gitkb/lessons")
    incident, pattern = (page.read_text() for page in me.pages())
    assert "It divides by the length." in incident and "Always read the CI warnings" in pattern
    assert "Crash on empty input" in me.gitkb("context", "a.py").stdout


def test_workers_run_side_by_side_and_near_the_deadline_one_after_the_other(me, tmp_path):
    me.configure(TWO_CATEGORIES.replace("= 1", "= 2"))
    meet = f'cd {tmp_path}; touch "$GITKB_EXPLORE_CATEGORY"; until test -e 1 -a -e 2; do sleep 0.05; done'
    alone = f"mkdir {tmp_path}/turn && sleep 0.3 && rmdir {tmp_path}/turn"
    agent = f'if [ "$GITKB_EXPLORE_ITERATION" = 1 ]; then gitkb explore deadline 80m; {meet}; else {alone}; fi'
    assert [run["outcome"] for run in me("drive", "--agent", agent, "--timeout", 60)["workers"]] == ["finished"] * 4
    assert "iteration 2, sequential" in me.said


def test_without_post_it_only_drafts(on_pr, github):
    on_pr.file("Crash on empty input", "P1")
    on_pr("drive", "--agent", "gitkb explore stop")
    assert github.posted == [] and "Crash on empty input" in (on_pr.folder / "log/iter1-comment.md").read_text()


def test_it_goes_on_through_a_rate_limit_and_a_remote_that_is_down(on_pr, github):
    on_pr.file("Crash on empty input", "P1")
    github.refuse = (403, "API rate limit exceeded")
    on_pr.repo.git("remote", "set-url", "origin", "./gone")
    assert on_pr("drive", "--agent", "true", "--post")["iteration"] == 6
    assert "rate limit" in on_pr.said and "cannot fetch" in on_pr.said


def test_a_worker_is_held_to_its_time_box(me):
    me.configure(f"{TWO_CATEGORIES}\nworker_minutes = 0.01")
    assert [run["outcome"] for run in me("drive", "--agent", "sleep 300")["workers"]] == ["timed out"] * 2


@pytest.mark.parametrize(("order", "outcome"), [("stop --now", "stopped"), ("deadline 0s", "timed out")])
def test_an_order_given_meanwhile_ends_the_running_workers(me, order, outcome):
    me.configure(TWO_CATEGORIES)
    driven = me("drive", "--agent", f"gitkb explore {order}; sleep 300")
    assert [run["outcome"] for run in driven["workers"]] == [outcome] * 2


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupt_ends_its_workers_and_the_next_run_resumes(me, tmp_path, how):
    me.configure(TWO_CATEGORIES)
    agent = f'[ "$GITKB_EXPLORE_CATEGORY" = 1 ] || {{ touch half-done; echo $$ > {tmp_path}/pid; exec sleep 300; }}'
    with in_background(me.repo, "drive", "--agent", agent) as drive:
        try:
            eventually(lambda: has_started(tmp_path / "pid") and "finished" in (me.folder / "state.json").read_text())
            assert all(
                "is running pr-7" in me.refused(*words) for words in (["next"], ["close"], ["drive", "--agent=:"])
            )
        finally:
            drive.send_signal(how)
    assert drive.returncode == (130 if how == signal.SIGINT else -how)
    eventually(lambda: is_gone(tmp_path / "pid"))
    resumed = me("drive", "--agent", "test -e half-done")
    assert [(run["iteration"], run["category"], run["outcome"]) for run in resumed["workers"]] == [(1, 2, "finished")]


def test_an_agent_that_cannot_be_run_uses_up_no_iteration(me):
    assert "no agent to run" in me.refused("drive")
    assert "no PR number" in me.refused("drive", "--agent", "true", "--post")
    assert "no-such-agent" in me.refused("drive", "--agent", "no-such-agent -p")
    assert (me("status")["iteration"], me("status")["dry_iterations"]) == (1, 0)


def test_an_agent_that_always_crashes_does_not_pass_for_a_pr_without_bugs(me):
    me.configure(TWO_CATEGORIES)
    reason = me("drive", "--agent", "echo Not logged in; exit 1")["reason"]
    assert reason.endswith("but 2 of 2 workers crashed") and reason in me.summary


def test_after_an_iteration_it_posts_the_findings_and_then_a_correction(on_pr, github):
    demoted = on_pr.file("Slow start", "P1")
    on_pr("comment", "--post")
    on_pr("next")
    on_pr.file("Crash on empty input", "P0")
    on_pr("ticket", "rate", demoted, "P3")
    assert len(on_pr("drive", "--agent", "gitkb explore stop", "--post")["comments"]) == 2
    assert "correction" in github.posted[2] and "no comment" not in on_pr.said
