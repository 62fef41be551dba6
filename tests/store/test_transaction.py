import contextlib
import os
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from gitkb.errors import GitkbError
from gitkb.store.transaction import transaction

A, B = "Pin the base image by digest", "Drain the queue before a deploy"


@pytest.fixture
def busy(repo):
    """A lesson from git, one added by hand, and work of the user's in every state."""
    repo.learn(A, files={"Dockerfile": "FROM base@sha256:1\n"})
    repo.write(".gitkb/buffer.md", repo.read(".gitkb/buffer.md") + f"- [INCIDENT] {B}\n")
    repo.gitkb("buffer")
    repo.write("staged.txt", "one\n")
    repo.git("add", "staged.txt")
    repo.write("staged.txt", "two\n")
    repo.write("README.md", "edited\n")
    repo.write("untracked.txt", "three\n")
    return repo


def state(repo):
    return repo.head(), repo.dirty(), repo.git("ls-files", "-s"), repo.read(".gitkb/buffer.md"), repo.pages()


@pytest.mark.parametrize("fault", ["gate", "pre-commit", "commit-msg", "signature", "write", "index lock", "ignored"])
def test_a_failure_leaves_tree_index_and_buffer_as_they_were(busy, fault):
    if fault == "signature":
        busy.git("config", "commit.gpgsign", "true")
        busy.git("config", "gpg.program", "false")
    elif fault == "write":
        busy.write("knowledge", "a file where the folder should be")
    elif fault == "index lock":
        busy.write(".git/index.lock", "")
    elif fault == "ignored":
        busy.write(".gitignore", "knowledge/\n")
    elif fault != "gate":
        busy.hook(fault, "echo not today >&2; exit 1")
    before = state(busy)
    said = busy.gitkb("flush", "--gate", "exit 3" if fault == "gate" else "true", status=1).stderr
    assert state(busy) == before and "error:" in said and "hint:" in said
    assert (busy.path / ".git/index.lock").exists() == (fault == "index lock")


@pytest.mark.parametrize("victim", ["gitkb", "everything"])
@pytest.mark.parametrize("stage", ["post-index-change", "pre-commit", "reference-transaction", "post-commit"])
def test_the_flush_after_a_killed_one_finishes_the_job(busy, stage, victim):
    dirty = busy.dirty()
    target = "0" if victim == "everything" else '"$(cat .git/victim)"'
    busy.hook(stage, f'rm "$0"; kill -9 {target}; sleep 0.3')
    script = "echo $$ >.git/victim; exec gitkb flush"
    killed = subprocess.run(["sh", "-c", script], cwd=busy.path, env=busy.env, start_new_session=True)
    assert killed.returncode == -signal.SIGKILL
    shutil.rmtree(busy.path / ".git/gitkb")

    busy.gitkb("buffer")
    busy.gitkb("flush")

    assert (busy.pending(), busy.dirty(), len(busy.pages())) == ([], dirty, 2)
    assert len(busy.git("ls-tree", "HEAD", "knowledge/").splitlines()) == 2


def test_a_flush_killed_between_two_pages_is_finished(busy):
    dirty = busy.dirty()
    script = (
        "import os, gitkb\n"
        "rename = os.replace\n"
        "os.replace = lambda old, new: os._exit(9) if 'incident-' in str(new) else rename(old, new)\n"
        "gitkb.KnowledgeBase.open().flush()"
    )
    busy.run("python", "-c", script, status=9)
    assert busy.pending() == [B, A] and busy.json("status")["interrupted"]
    busy.gitkb("flush")
    assert (busy.dirty(), len(list((busy.path / "knowledge").iterdir()))) == (dirty, 2)


def test_ctrl_c_undoes_the_flush(busy):
    busy.hook("pre-commit", "kill -INT 0; sleep 5")
    before = state(busy)
    process = subprocess.Popen(
        ["gitkb", "flush"],
        cwd=busy.path,
        env=busy.env,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert process.wait() == 130 and state(busy) == before


def test_racing_flushes_write_each_lesson_once(busy):
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: busy.json("flush"), range(4)))
    assert sorted(len(result["pages"]) for result in results) == [0, 0, 0, 2]


@pytest.mark.parametrize("script", ["exit 1", "git add knowledge"])
def test_a_hook_may_reformat_our_pages(busy, script):
    dirty = busy.dirty()
    reformat = 'for page in knowledge/*.md; do echo tidied >>"$page"; done'
    busy.hook("pre-commit", f"grep -q tidied knowledge/*.md || {{ {reformat}; {script}; }}")
    (page, _) = busy.json("flush")["pages"]
    assert busy.git("show", f"HEAD:{page}").endswith("tidied") and busy.dirty() == dirty


def test_a_large_commit_leaves_the_users_pages_out(repo):
    repo.commit("Notes", files={"notes/edited.md": "one\n", "notes/deleted.md": "two\n"})
    repo.write("notes/edited.md", "changed\n")
    (repo.path / "notes/deleted.md").unlink()
    repo.write("notes/staged.md", "three\n")
    repo.git("add", "notes/staged.md")
    repo.write("notes/untracked.md", "four\n")
    dirty = repo.dirty()
    with transaction(repo.project().repo, "write") as changes:
        for number in range(250):
            changes.write(f"notes/{number}.md", f"{number}\n")
        changes.commit("Many notes")
    assert repo.dirty() == dirty and len(repo.git("show", "--name-only", "--format=").splitlines()) == 250


def test_changed_and_deleted_files_come_back_after_a_failure(repo):
    repo.commit("Notes", files={"notes/a.md": "one\n", "notes/b.md": "two\n"})
    repo.hook("pre-commit", "exit 1")
    with pytest.raises(GitkbError), transaction(repo.project().repo, "write") as changes:
        changes.write("notes/a.md", "changed\n")
        changes.delete("notes/b.md")
        changes.commit("Edit")
    assert (repo.dirty(), repo.read("notes/a.md"), repo.read("notes/b.md")) == ("", "one\n", "two\n")


@pytest.mark.parametrize("name", ["changed", "deleted", "added"])
def test_a_failure_keeps_what_somebody_saved_meanwhile(repo, name):
    repo.commit("Notes", files={"notes/changed.md": "one\n", "notes/deleted.md": "two\n"})
    repo.hook("pre-commit", f"echo mine >notes/{name}.md; exit 1")
    project = repo.project()
    with pytest.raises(GitkbError), transaction(project.repo, "write") as changes:
        changes.write("notes/changed.md", "ours\n")
        changes.write("notes/added.md", "ours\n")
        changes.delete("notes/deleted.md")
        changes.commit("Edit")
    (warning,) = project.reporter.warnings
    assert (repo.dirty(), repo.read(warning.partition(" is kept as ")[2])) == ("", "mine\n")


def kill_a_flush(repo, stage):
    repo.learn(A)
    repo.hook(stage, 'rm "$0"; kill -9 0')
    subprocess.run(["gitkb", "flush"], cwd=repo.path, env=repo.env, start_new_session=True)
    (page,) = repo.pages()
    return page.relative_to(repo.path).as_posix()


@pytest.mark.parametrize("command", ["mv {} knowledge/pattern-api-pin.md", "rm -q {}", "rm -q --cached {}"])
def test_the_write_after_a_killed_flush_leaves_what_the_user_did_since(repo, command):
    page = kill_a_flush(repo, "post-commit")
    repo.git(*command.format(page).split())
    dirty = repo.dirty()
    repo.gitkb("capture", stdin=f"[PATTERN] {B}\n")
    assert repo.dirty() == dirty and not repo.json("status")["interrupted"]


def test_a_page_that_was_edited_after_a_killed_flush_is_kept_and_named(repo):
    page = kill_a_flush(repo, "pre-commit")
    repo.write(page, repo.read(page) + "A note\n")
    assert f"{page} was edited" in repo.gitkb("flush").stderr
    assert repo.read(page).endswith("A note\n")


def test_an_edit_that_was_only_staged_after_a_killed_flush_is_kept_and_named(repo):
    page = kill_a_flush(repo, "pre-commit")
    (repo.path / ".git/index.lock").unlink()
    written = repo.read(page)
    repo.write(page, written + "A note\n")
    repo.git("add", page)
    repo.write(page, written)
    assert f"{page} was edited" in repo.gitkb("flush").stderr
    assert repo.git("show", f":{page}").endswith("A note")


@pytest.mark.parametrize(
    ("command", "is_kept"), [("git mv {} knowledge/a.md", True), ("echo >>{}", True), (":", False)]
)
def test_a_killed_edit_stays_whole_if_the_user_has_built_on_it(repo, command, is_kept):
    repo.learn(A)
    repo.gitkb("flush")
    (old,) = repo.pages()
    repo.hook("pre-commit", 'rm "$0" .git/index.lock; kill -9 0')
    edit = ["gitkb", "edit", old, "--category", "security"]
    subprocess.run(edit, cwd=repo.path, env=repo.env, start_new_session=True)
    repo.run("sh", "-c", command.format(*repo.pages()))
    said = repo.gitkb("flush").stderr
    assert len(repo.pages()) == 1
    assert (not old.exists(), old.name in said) == (is_kept, is_kept)


def test_the_lock_of_a_users_later_git_command_is_left_alone(repo):
    kill_a_flush(repo, "pre-commit")
    lock = repo.path / ".git/index.lock"
    later = lock.stat().st_mtime + 60
    os.utime(lock, (later, later))  # As if the user had removed it, and `git commit -a` now waited in an editor.
    assert "index.lock" in repo.gitkb("flush", status=1).stderr
    assert lock.exists()
    lock.unlink()
    repo.gitkb("flush")
    assert (len(repo.pages()), repo.dirty()) == (1, "")


def test_a_dirty_path_is_refused(busy):
    with pytest.raises(GitkbError, match="uncommitted"), transaction(busy.project().repo, "write") as changes:
        changes.write("README.md", "ours\n")
        changes.commit("Edit")
    assert busy.read("README.md") == "edited\n"


def test_an_untracked_file_in_the_way_is_refused(busy):
    with pytest.raises(GitkbError, match="uncommitted"), transaction(busy.project().repo, "write") as changes:
        changes.write("new.md", "ours\n")
        changes.write("untracked.txt", "ours\n")
        changes.commit("Edit")
    assert busy.read("untracked.txt") == "three\n"


@pytest.mark.parametrize("link", ["knowledge", ".gitkb/buffer.md"])
def test_no_write_follows_a_link_out(repo, tmp_path, link):
    repo.learn(A)
    outside = tmp_path / "outside"
    outside.mkdir()
    with contextlib.suppress(FileNotFoundError):
        os.unlink(repo.path / link)
    os.symlink(outside if link == "knowledge" else outside / "file.md", repo.path / link)
    assert "outside" in repo.gitkb("flush", status=1).stderr
    assert list(outside.iterdir()) == []


@pytest.mark.parametrize(
    "command",
    ["merge topic", "merge --squash topic", "rebase topic", "cherry-pick topic", "revert -n HEAD", "bisect start"],
)
def test_nothing_is_written_while_git_is_in_the_middle_of_something(repo, command):
    repo.git("switch", "-qc", "topic")
    repo.learn(A, files={"same.txt": "topic\n"})
    repo.git("switch", "-q", "main")
    repo.learn(B, files={"same.txt": "main\n"})
    repo.git(*command.split(), status=None)
    for flags in ((), ("--no-commit",)):
        assert "cannot flush while" in repo.gitkb("flush", *flags, status=1).stderr
    assert repo.pages() == []


def test_a_leftover_message_is_refused_with_a_way_out(repo):
    picked = repo.commit("Pick me")
    repo.git("reset", "-q", "--hard", "HEAD~")
    repo.learn(A)
    repo.git("cherry-pick", "-n", picked)
    repo.git("restore", "--staged", "--worktree", ".")
    assert "'git reset'" in repo.gitkb("flush", status=1).stderr
    repo.git("reset", "-q")
    assert repo.json("flush")["commit"]


def test_strict_line_ends_do_not_stop_a_flush(repo):
    repo.learn(A)
    repo.git("config", "core.autocrlf", "true")
    repo.git("config", "core.safecrlf", "true")
    assert repo.json("flush")["commit"] and repo.pending() == []


@pytest.mark.parametrize("what", ["a file", "another repository"])
def test_a_pages_folder_that_is_something_else_is_named(repo, what):
    repo.learn(A)
    repo.write("knowledge", "notes\n") if what == "a file" else repo.git("init", "-q", "knowledge")
    assert f"under knowledge: it is {what}" in repo.gitkb("flush", status=1).stderr
