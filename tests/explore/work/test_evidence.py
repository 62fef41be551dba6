import shutil

import pytest
from explore.processes import eventually, has_started, in_background, is_gone, is_watched
from hypothesis import given
from hypothesis import strategies as st

from gitkb.explore.workspace import logs
from gitkb.explore.workspace.jobs import Job

WORDS = ("warning", "deprecated")


def test_run_keeps_the_whole_log_gives_the_exit_status_and_spares_the_users_tree(me):
    script = "seq 50000; echo oops >&2; echo changed > a.py; exit 3"
    done = me("run", "--cat", 3, "--", "sh", "-c", script, status=3)
    assert me.repo.read(done["log"]).split() == [*map(str, range(1, 50001)), "oops"]
    assert done["log"].startswith(".local/pr-7/log/iter0-cat3-") and not me.repo.dirty()
    assert done["excerpt"][0] == "1" and done["excerpt"][-1] == "oops" and len(done["excerpt"]) == 31


def test_the_command_is_passed_on_as_it_was_typed(me):
    done = me("run", "--cat", 1, "--", "echo", "--", "--json", "$HOME")
    assert me.repo.read(done["log"]) == "-- --json $HOME\n"
    assert "cannot run no-such-tool" in me.text("run", "--cat", 1, "--", "no-such-tool", status=127)
    me.text("run", "--cat", 1, "true", status=2)


def test_each_category_has_its_own_sandbox_and_cache(me):
    me("run", "--cat", 3, "--", "sh", "-c", 'touch built "$GITKB_EXPLORE_CACHE/kept"')
    me("run", "--cat", 4, "--", "sh", "-c", 'test ! -e built -a ! -e "$GITKB_EXPLORE_CACHE/kept"')
    me("next")
    me("run", "--", "sh", "-c", 'test ! -e built -a -e "$GITKB_EXPLORE_CACHE/kept"', cwd=".local/pr-7/tmp/iter1-cat3")


def test_the_time_limit_ends_the_commands_whole_group(me, tmp_path, monkeypatch):
    wait = Job.wait

    def wait_once_begun(job, seconds):
        eventually(lambda: has_started(tmp_path / "pid"))
        return wait(job, seconds)

    monkeypatch.setattr(Job, "wait", wait_once_begun)
    script = f"echo begun; (trap '' TERM; exec sh -c 'echo $$ > {tmp_path}/pid; exec sleep 300') & wait"
    done = me("run", "--cat", 3, "--timeout", 0.1, "--", "sh", "-c", script, status=124)
    assert done["timed_out"] and me.repo.read(done["log"]) == "begun\n"
    eventually(lambda: is_gone(tmp_path / "pid"))


def test_a_command_does_not_outlive_a_killed_gitkb(me, tmp_path):
    with in_background(me.repo, "run", "--cat", 3, "--", "sh", "-c", f"echo $$ > {tmp_path}/pid; sleep 300") as run:
        eventually(lambda: has_started(tmp_path / "pid") and is_watched(run, tmp_path / "pid"))
        run.kill()
    eventually(lambda: is_gone(tmp_path / "pid"))


def test_a_poc_runs_where_the_fix_was_applied_and_becomes_evidence(me):
    number = me.file("Wrong constant", "P1", "--fix", "Use 2", cat=3)
    me("poc", number, "--", "grep", "a = 2", "a.py", status=1)
    me("run", "--cat", 3, "--", "sh", "-c", "echo 'a = 2' > a.py")
    log = me("poc", number, "--", "grep", "a = 2", "a.py")["log"]
    evidence = me.ticket_text(number).partition("## Dynamic evidence")[2]
    assert (
        "PoC does not count" in evidence and f"fails without the patch: `grep 'a = 2' a.py`; log: `{log}`" in evidence
    )


def test_a_removed_sandbox_leaves_its_status_and_its_edits(me):
    script = (
        "echo committed > a.py; git commit -qam probe; echo edited > b.py; echo new > c.py; mkdir -p x/y; chmod 500 x"
    )
    me("run", "--cat", 3, "--", "sh", "-c", script)
    me("close")
    (patch,), (status,) = me.folder.glob("log/*-edits.patch"), me.folder.glob("log/*-status.log")
    assert all(line in patch.read_text() for line in ("+committed", "+edited", "+new"))
    assert " M b.py" in status.read_text() and not list((me.folder / "tmp").iterdir())


@pytest.mark.parametrize("lost", ["tmp/iter0-cat3", "tmp/.iter0-cat3.head"])
def test_a_deleted_or_half_made_sandbox_is_made_again(me, lost):
    me("run", "--cat", 3, "--", "rm", "a.py")
    me.repo.git("worktree", "lock", me.folder / "tmp/iter0-cat3")
    shutil.rmtree(me.folder / lost) if (me.folder / lost).is_dir() else (me.folder / lost).unlink()
    me("run", "--cat", 3, "--", "test", "-e", "a.py")


def test_making_a_sandbox_runs_no_hook(me, tmp_path):
    me.repo.hook("post-checkout", f"touch {tmp_path}/ran")
    me("next")
    assert not (tmp_path / "ran").exists()


def test_the_clean_tree_check_ignores_what_was_there_at_the_start(newcomer):
    newcomer.repo.write("my-notes.txt", "mine")
    newcomer("start", "pr-7", "--branch", "feature")
    assert newcomer("clean")["clean"]
    newcomer.repo.write("probe.py", "left behind")
    assert newcomer("clean", status=1)["stray_changes"] == ["?? probe.py"]
    newcomer("close")
    assert "- Work tree: `?? probe.py`" in newcomer.summary and (newcomer.repo.path / "probe.py").exists()


def test_the_round_trip_tickets_drift_once_and_reverts_either_way(me):
    assert "gitkb.explore.regenerate" in me.refused("roundtrip")
    assert me("roundtrip", "--regenerate", "echo 'a = 1' > a.py")["changed"] == []
    assert me("roundtrip", "--regenerate", "rm a.py; exit 2", status=1)["ticket"] is None
    me.repo.git("config", "gitkb.explore.regenerate", "echo 'a = 5' > a.py")
    trip, again = me("roundtrip", status=1), me("roundtrip", status=1)
    assert trip["changed"] == ["a.py"] and "+a = 5" in me.repo.read(trip["patch"])
    assert again["ticket"] == trip["ticket"] and me.tickets()[trip["ticket"]]["locations"] == ["a.py"]
    assert not me.repo.dirty() and not list((me.folder / "tmp").iterdir())


def test_without_github_the_local_sweeps_still_run_on_the_pr_head(me, author):
    def results():
        return [each["result"] for each in me("sweep", "retry.*budget")["sweeps"]]

    assert results() == ["attention", "skipped", "skipped", "skipped", "attention"]
    author.commit("docs: more", files={"docs/guide/a.md": "Set the Retry.*Budget.\n", "ChangeLog.rst": "1.0\n"})
    me("sync")
    assert results() == ["ok", "skipped", "skipped", "skipped", "ok"]
    assert "is in docs/guide/a.md" in me("next")["workers"][0]["brief"]


def test_the_sweeps_read_the_description_and_set_the_ci_baseline(on_pr, github):
    github.description = "Adds retries.\r\n\r\nBREAKING: `send` is now async"
    github.add_run(10, "Test", "ok\n", "cancelled")
    github.add_run(11, "Test", "ok\n\x1b[33mWARNING\x1b[0m: one, deprecated too\nunchecked cast\n")
    sweeps = {each["check"]: each for each in on_pr("sweep", "hello", "--regenerate", "true")["sweeps"]}
    assert "BREAKING: `send` is now async" in sweeps["breaking"]["detail"] and sweeps["drift"]["result"] == "ok"
    assert sweeps["ci"]["detail"] == "Test: 2 warnings, +0 on the baseline"

    github.add_run(12, "Docs", "warning\n" * 9)
    github.add_run(13, "Test", "warning\n" * 5)
    github.add_run(14, "Test", None)
    runs = on_pr("ci")["runs"]
    assert [(run["id"], run["warnings"], run["change"]) for run in runs] == [("11", 2, 0), ("12", 9, 0), ("13", 5, 3)]
    assert runs[0]["log"] == ".local/pr-7/log/iter1-cat2-ci-11.log" and on_pr.repo.read(runs[0]["log"]).startswith(
        "ok\n"
    )
    assert "no longer has the log of run 14" in on_pr.said
    assert github.requests.count(("GET", "/actions/runs/11/logs")) == 1


def test_a_log_of_any_ci_can_be_counted(me, tmp_path):
    for warnings, encoding in ((4, "utf-8"), (1, "utf-16")):
        (tmp_path / "build.txt").write_text("Deprecated API\r\n" * warnings, encoding)
        runs = me("ci", "--log", tmp_path / "build.txt")["runs"]
    assert [run["change"] for run in runs] == [0, -3] and "| build.txt | log file | 1 | -3 |" in me.summary


@given(st.lists(st.sampled_from([b"\n", b"Warn", b"ing", b"DEPRECATED", b"x", b"\xff"])), st.integers(1, 20))
def test_a_count_does_not_depend_on_where_the_chunks_end(tmp_path, monkeypatch, pieces, chunk):
    monkeypatch.setattr(logs, "CHUNK", chunk)
    (log := tmp_path / "log").write_bytes(data := b"".join(pieces))
    expected = sum(any(word.encode() in line for word in WORDS) for line in data.lower().split(b"\n"))
    assert logs.count_lines_with(log, WORDS) == expected
