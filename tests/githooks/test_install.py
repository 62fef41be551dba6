import os
import sys

import pytest

from gitkb.githooks.managers import line_to_add

A = "Pin the base image by digest"
BUFFER = ".gitkb/buffer.md"


def snapshot(folder):
    return {path.name: (path.is_symlink(), path.stat().st_mode, path.read_bytes()) for path in folder.iterdir()}


def test_a_hook_in_any_language_keeps_its_name_arguments_stdin_and_neighbours(plain):
    plain.write(".git/hooks/helper.txt", "helped")
    script = (
        f"#!{sys.executable}\nimport pathlib, sys\nme = pathlib.Path(sys.argv[0])\n"
        "print(me.name, sys.argv[1], len(sys.stdin.read().split()), me.with_name('helper.txt').read_text())\n"
    )
    plain.hook("post-rewrite", script)
    plain.adopt().learn(A)
    said = plain.run("git", "commit", "--amend", "-m", "Tidier").stderr
    assert "post-rewrite amend 2 helped" in said and A in said


def test_a_foreign_hook_can_still_refuse(plain):
    plain.hook("pre-commit", "exit 3")
    plain.adopt().git("commit", "--allow-empty", "-m", "s", status=1)


def test_uninstall_puts_everything_back(plain):
    plain.hook("lint.sh", "echo linted >&2", folder="scripts")
    os.symlink("../../scripts/lint.sh", plain.path / ".git/hooks/pre-commit")
    plain.write(".git/hooks/post-merge", "not executable\n")
    before = snapshot(plain.path / ".git/hooks")
    plain.gitkb("init")
    plain.gitkb("init")
    assert plain.run("git", "commit", "-q", "--allow-empty", "-m", "s").stderr == "linted\n"
    plain.gitkb("uninstall")
    assert snapshot(plain.path / ".git/hooks") == before and not (plain.path / ".git/hooks.gitkb").exists()
    assert (plain.path / ".gitkb/config.toml").exists()


def test_a_tracked_hook_is_never_edited(plain):
    plain.hook("post-commit", "true", folder=".githooks")
    plain.commit_all("Hooks")
    plain.git("config", "core.hooksPath", ".githooks")
    assert line_to_add("post-commit") in plain.gitkb("init").stdout
    assert plain.dirty() == "?? .gitkb/"
    plain.hook("post-commit", line_to_add("post-commit"), folder=".githooks")
    plain.learn(A)
    assert A in plain.read(BUFFER) and plain.json("status")["hooks"]["post-commit"] == "delegated"


def test_a_shared_hooks_folder_leaves_other_repositories_alone(plain, tmp_path):
    plain.git("config", "--global", "core.hooksPath", tmp_path / "all hooks")
    other = plain.clone("other")
    plain.adopt().learn(A)
    other.learn(A)
    assert A in plain.read(BUFFER) and not (other.path / ".gitkb").exists()


@pytest.mark.parametrize("python", ["deleted", "without gitkb"])
def test_commits_go_through_once_gitkb_is_gone(repo, tmp_path, python):
    if python == "without gitkb":
        repo.run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    repo.edit_shims(sys.executable, tmp_path / "venv/bin/python")
    done = repo.run("git", "commit", "--allow-empty", "-m", "s", "-m", f"[PATTERN] {A}")
    assert "gitkb did not run" in done.stderr and repo.pending() == [A]


def test_plain_work_starts_no_python(repo, tmp_path):
    repo.hook("python", "echo started >>.git/starts", folder=tmp_path)
    repo.edit_shims(sys.executable, tmp_path / "python")
    repo.git("switch", "-qc", "topic")
    repo.commit("[skip ci] Refactor the pattern matcher", files={"README.md": "edited\n"})
    repo.git("commit", "-q", "--amend", "--no-edit")
    repo.git("switch", "-q", "main")
    repo.commit("Main moves on")
    repo.git("rebase", "-q", "main", "topic")
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "--no-edit", "topic")
    assert not (repo.path / ".git/starts").exists()
    repo.learn(A)
    assert repo.read(".git/starts") == "started\n"


def test_a_repository_cannot_shadow_the_modules_that_a_hook_imports(repo):
    repo.write("gitkb/__init__.py", "raise SystemExit(86)\n")
    repo.learn(A)
    assert A in repo.read(BUFFER)


def test_uninstall_shows_git_the_hooks_in_the_work_tree_again(plain):
    plain.hook("pre-commit", "true", folder=".githooks")
    plain.git("config", "core.hooksPath", ".githooks")
    other = plain.worktree("other")
    other.gitkb("init")
    plain.gitkb("init")
    plain.gitkb("uninstall")
    assert "githooks" not in other.dirty()
    other.gitkb("uninstall")
    assert "?? .githooks/" in plain.dirty() and "githooks" not in plain.read(".git/info/exclude")


def test_a_hook_that_links_to_a_moved_one_keeps_its_name(plain):
    plain.hook("pre-commit", 'echo "as ${0##*/}"')
    link = plain.path / ".git/hooks/pre-push"
    link.symlink_to("pre-commit")
    plain.gitkb("init")
    plain.gitkb("init")
    assert plain.run("git", "hook", "run", "pre-push").output == "as pre-push\n"
    plain.gitkb("uninstall")
    assert os.readlink(link) == "pre-commit" and not (plain.path / ".git/hooks.gitkb").exists()


def test_husky_users_are_told_to_put_the_line_first(plain):
    plain.hook("pre-commit", "npm test", folder=".husky")
    plain.git("config", "core.hooksPath", ".husky/_")
    assert f"before its first command:\n  {line_to_add('pre-commit')}" in plain.gitkb("init").stdout
