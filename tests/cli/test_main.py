import json
from pathlib import Path

import pytest

import gitkb
from gitkb.cli.summaries import SUMMARIES

pytestmark = pytest.mark.usefixtures("fresh_processes")

HEAVY = ("pygit2", "jinja2", "yaml", "rich", "filelock", "httpx", "questionary", "mcp", "trafilatura")


def imported(done):
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines() if line.startswith("import time:")}


@pytest.mark.parametrize("command", SUMMARIES)
def test_help_is_there_and_imports_nothing_heavy(plain, command):
    done = plain.gitkb(command, "--help", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert f"usage: gitkb {command}" in done.stdout and not imported(done).intersection(HEAVY)


def test_hooks_import_nothing_heavy(repo):
    flags = ("-q", "--allow-empty", "-m", "[PATTERN] Pin it")
    modules = imported(repo.run("git", "commit", *flags, env={"PYTHONPROFILEIMPORTTIME": "1"}))
    assert "gitkb.lessons.actions.refresh" in modules and not modules.intersection(HEAVY)


def test_bad_usage_exits_2(plain):
    assert "did you mean 'flush'" in plain.gitkb("flsh", status=2).stderr
    plain.gitkb("flush", "--nonsense", status=2)
    plain.gitkb(status=2)


def test_an_error_has_a_cause_a_hint_and_a_json_form(plain, tmp_path):
    done = plain.gitkb("-C", tmp_path, "buffer", "--json", status=1)
    assert "error: not a git repository" in done.stderr and "hint: " in done.stderr
    assert json.loads(done.stdout).keys() == {"error", "hint"}
    assert "nowhere: No such file" in plain.gitkb("-C", "nowhere", "buffer", status=1).stderr


def test_version(plain):
    assert plain.gitkb("--version").stdout == f"gitkb {gitkb.__version__}\n"


def test_a_closed_pipe_is_quiet(plain):
    plain.plant(*(f"s\n\n[INCIDENT] Shard {number} {'fell over ' * 40}" for number in range(600)))
    assert plain.run("sh", "-c", "gitkb buffer | head -1").output == "600 pending lessons:\n"
    assert plain.run("sh", "-c", "gitkb buffer >&-").output == ""


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("command", ["buffer", "search retry --json"])
def test_a_full_disk_under_the_output_is_an_error_with_its_cause(plain, command):
    done = plain.run("sh", "-c", f"gitkb {command} >/dev/full", status=1)
    assert "could not write the output: No space left" in done.stderr


@pytest.mark.parametrize("env, coloured", [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_is_for_terminals_and_lessons_cannot_add_their_own(plain, env, coloured):
    plain.plant("s\n\n[PATTERN] Pin \x1b[41mit\x07")
    shown = plain.terminal("buffer", env=env).read()
    assert ("\x1b[" in shown) == coloured and "Pin it" in shown and "\x07" not in shown


def test_the_demo_runs_the_loop(plain):
    shown = plain.gitkb("demo").stdout
    assert "Flushed 3 lessons" in shown and "this undoes the fix" in shown and not plain.dirty()
