import shutil
import sys

import pytest

from gitkb.githooks.managers import line_to_add
from gitkb.githooks.stages import STAGES
from gitkb.store.undo import UndoRecord

FRAMEWORK = (
    "repos:\n- repo: ../gitkb\n  rev: v1\n  hooks: [{id: gitkb-lint}, {id: gitkb-message}, {id: gitkb-buffer}]\n"
)


def only_finding(repo, check, status=1, **options):
    (finding,) = repo.json("doctor", status=status, **options)["findings"]
    assert finding["check"] == check and finding["hint"]
    return finding


def follow(repo, finding):
    """Runs the command that the hint gives, which must be all it takes."""
    hint = finding["hint"]
    repo.run("sh", "-c", hint.removeprefix("run: ") if hint.startswith("run: ") else hint.split("'")[1])
    assert repo.json("doctor") == {"findings": []}


def test_a_healthy_repository_passes_from_any_folder_and_work_tree(plain):
    plain.hook("pre-commit", "true")
    plain.adopt().learn("Pin the base image")
    assert "All is well" in plain.gitkb("doctor", cwd="src").stdout
    assert plain.worktree("topic").json("doctor") == {"findings": []}


@pytest.mark.parametrize(
    ("check", "mishap"),
    [
        ("hooks-missing", "gitkb uninstall"),
        ("hooks-missing", "rm .git/hooks/post-rewrite"),
        ("hooks-shadowed", "git config core.hooksPath .githooks"),
        ("hooks-shadowed", "printf '#!/bin/sh\\n# gitkb hook post-commit\\n' >.git/hooks/post-commit"),
        ("hook-not-executable", "chmod -x .git/hooks/commit-msg"),
        ("hook-outdated", "echo 'an older line' >>.git/hooks/post-merge"),
        ("tracked-buffer", "git add -f .gitkb/buffer.md && git commit -qm 'Track it'"),
    ],
)
def test_each_mishap_is_found_and_its_hint_mends_it(repo, check, mishap):
    repo.run("sh", "-c", mishap)
    follow(repo, only_finding(repo, check))


@pytest.mark.parametrize("fault", ["is gone", "cannot import gitkb"])
def test_a_python_that_moved_or_lost_gitkb(repo, tmp_path, fault):
    if fault == "cannot import gitkb":
        repo.run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    repo.edit_shims(sys.executable, str(tmp_path / "venv/bin/python"))
    finding = only_finding(repo, "interpreter")
    assert fault in finding["message"]
    assert ("cannot run" in repo.gitkb("status").stdout) == (fault == "is gone")
    follow(repo, finding)


def test_a_tracked_shim_is_never_run(repo, tmp_path):
    repo.hook("python", f"touch {tmp_path}/started", folder=tmp_path)
    repo.edit_shims(sys.executable, str(tmp_path / "python"))
    shutil.copytree(repo.path / ".git/hooks", repo.path / ".githooks")
    repo.git("add", ".githooks")
    repo.git("config", "core.hooksPath", ".githooks")
    repo.gitkb("doctor", status=1)
    assert not (tmp_path / "started").exists()


@pytest.mark.parametrize("setting", ["/dev/null", ""])
def test_hooks_that_are_switched_off(repo, setting):
    repo.git("config", "core.hooksPath", setting)
    assert "core.hooksPath" in only_finding(repo, "hooks-shadowed")["hint"]
    assert "--no-hooks" in repo.gitkb("init", status=1).stderr


def test_a_shallow_clone(repo):
    clone = repo.clone("shallow", "--depth=1")
    clone.gitkb("init")
    follow(clone, only_finding(clone, "shallow"))


@pytest.mark.parametrize("rule", ["knowledge/", "/knowledge/*.md", ".gitkb/", "incident-*"])
def test_an_ignored_folder(repo, rule):
    repo.write(".gitignore", f"*.log\n{rule}\n")
    assert f"'{rule}' at .gitignore:2" in only_finding(repo, "ignored")["hint"]


@pytest.mark.parametrize(
    "mishap", ["touch knowledge", "ln -s .. knowledge", "rm -f .gitkb/b*.md; mkdir .gitkb/buffer.md"]
)
def test_something_else_where_gitkb_must_write(repo, mishap):
    repo.run("sh", "-c", mishap)
    assert only_finding(repo, "obstructed")["path"] in mishap


def test_a_hint_works_from_the_folder_where_one_stands(repo):
    repo.commit("Work")
    (repo.path / ".git/hooks/commit-msg").chmod(0o644)
    assert only_finding(repo, "hook-not-executable", cwd="src")["hint"].endswith(" ../.git/hooks/commit-msg")


def test_a_rule_that_is_taken_back_ignores_nothing(repo):
    repo.write(".gitignore", "*.md\n!knowledge/*.md\n!.gitkb/discarded/*\n")
    repo.gitkb("doctor")


@pytest.mark.parametrize("settings", ["pages_dir = ", "page_dir = 'a'", "recall.budget = 0", "wiki.vaullt = 'a'"])
def test_a_bad_config_names_its_line(repo, settings):
    repo.write(".gitkb/config.toml", f"format = 1\n{settings}\n")
    finding = only_finding(repo, "config")
    assert (finding["path"], finding["line"]) == (".gitkb/config.toml", 2)


def test_an_interrupted_write(repo):
    UndoRecord(repo.project().repo).open({"knowledge/pattern-api-half.md": b"half"})
    repo.write("knowledge/pattern-api-half.md", "half")
    follow(repo, only_finding(repo, "interrupted"))


def test_an_old_git(repo, tmp_path):
    script = f'[ "$1" = version ] && echo "git version 2.34.1" || exec {shutil.which("git")} "$@"'
    repo.hook("git", script, folder=tmp_path / "old")
    finding = only_finding(repo, "old-git", env={"PATH": f"{tmp_path / 'old'}:{repo.env['PATH']}"})
    assert "2.34.1" in finding["message"]


def test_a_relative_hooks_path_leaves_a_linked_work_tree_without_hooks(plain):
    plain.git("config", "core.hooksPath", ".githooks")
    linked = plain.adopt().worktree("topic")
    assert str(linked.path) in only_finding(plain, "hooks-path", status=0)["message"]
    follow(linked, only_finding(linked, "hooks-path"))


def test_shared_hooks_need_a_config(plain, tmp_path):
    plain.git("config", "--global", "core.hooksPath", tmp_path / "hooks")
    other = plain.clone("other")
    plain.adopt()
    follow(other, only_finding(other, "config"))


def test_a_line_in_a_hook_needs_gitkb_on_the_path(plain, tmp_path):
    for stage in STAGES:
        plain.hook(stage, line_to_add(stage))
    plain.gitkb("doctor")
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/git").symlink_to(shutil.which("git"))
    done = plain.run(sys.executable, "-m", "gitkb", "doctor", env={"PATH": str(tmp_path / "bin")}, status=1)
    assert "not on PATH" in done.stdout


def test_the_frameworks_ids_count_once_their_stages_are_installed(plain):
    plain.commit("Config", files={".pre-commit-config.yaml": FRAMEWORK})
    plain.run("pre-commit", "install")
    assert "commit-msg, post-commit" in only_finding(plain, "hooks-missing")["message"]
    plain.run("pre-commit", "install", "-t", "commit-msg", "-t", "post-commit")
    assert only_finding(plain, "hooks-missing", status=0)["severity"] == "warning"
    plain.gitkb("init")
    assert plain.json("doctor") == {"findings": []}


def test_init_removes_a_shim_that_would_repeat_the_frameworks_work(repo):
    repo.write(".pre-commit-config.yaml", FRAMEWORK)
    repo.run("pre-commit", "install")
    repo.gitkb("init")
    assert not list(repo.path.glob(".git/hooks/*.legacy")) and repo.json("doctor") == {"findings": []}


def test_status_shows_the_share_of_recent_commits_that_carry_a_lesson(repo):
    assert "gitkb mine" in repo.gitkb("status").stdout
    repo.learn("Too old to count")
    repo.plant(*["Plain work"] * 96, *(f"s\n\n[PATTERN] Rule {n}\n[INCIDENT] Mishap {n}" for n in range(3)))
    repo.gitkb("flush")
    status = repo.json("status")
    assert (status["recent_with_lessons"], status["recent_commits"]) == (3, 100)
    assert "3 of 100 carry a lesson (3%)" in repo.gitkb("status").stdout
