"""The loop works in every kind of repository that git can open."""

import os
import shutil

import pytest

from support import Repo, sealed_environment

A, B = "Pin the base image by digest", "設定の表示は保存後に更新する"


def run_the_loop(repo, folder="src"):
    repo.learn(A, files={f"{folder}/画像 一覧.py": "pinned = True\n"})
    repo.learn(B, tag="INCIDENT", files={f"{folder}/view.py": "refresh()\n"})
    assert A in repo.read(".gitkb/buffer.md") and repo.pending() == [A, B]
    repo.gitkb("check", "HEAD", status=1)
    pages = repo.json("flush", cwd=folder)["pages"]
    text = "".join(repo.git("show", f"HEAD:{page}") for page in pages)
    assert f"{folder}/画像 一覧.py" in text and "pinned = True" in text and B in text
    repo.gitkb("check", "HEAD")
    assert (repo.pending(), repo.dirty(), repo.json("lint")["findings"]) == ([], "", [])


def test_sha256(tmp_path):
    run_the_loop(Repo.create(tmp_path / "repo", "--object-format=sha256").adopt())


def test_reftable(tmp_path):
    env = sealed_environment(tmp_path / "home")
    env["PATH"] = os.pathsep.join(filter(None, [os.environ.get("NEW_GIT_BIN"), env["PATH"]]))
    if Repo(tmp_path, env).run("git", "init", "--ref-format=reftable", "probe", status=None).returncode:
        pytest.skip("this git has no reftable; set NEW_GIT_BIN to the folder of git 2.45 or newer")
    run_the_loop(Repo.create(tmp_path / "repo", "--ref-format=reftable", env=env).adopt())


@pytest.mark.usefixtures("fresh_processes")
@pytest.mark.parametrize("locale", [{"LC_ALL": "C", "PYTHONUTF8": "0"}, {"PYTHONIOENCODING": "cp1252"}])
def test_an_odd_path_in_an_odd_locale(tmp_path, locale):
    repo = Repo.create(tmp_path / "私の repo's", env=sealed_environment(tmp_path / "home") | locale).adopt()
    run_the_loop(repo)
    repo.learn(B)
    assert B in repo.gitkb("buffer").stdout


def test_odd_git_config(repo, tmp_path):
    settings = {
        "log.showSignature": "true",
        "log.decorate": "full",
        "log.date": "relative",
        "format.pretty": "oneline",
        "color.ui": "always",
        "color.diff": "always",
        "i18n.logOutputEncoding": "Shift_JIS",
        "diff.noprefix": "true",
        "grep.patternType": "perl",
        "trailer.separators": "=",
        "diff.external": "false",
        "core.autocrlf": "true",
        "status.showUntrackedFiles": "no",
        "commit.cleanup": "strip",
        "core.splitIndex": "true",
        "index.version": "4",
    }
    if shutil.which("ssh-keygen"):
        repo.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / "key")
        settings |= {"gpg.format": "ssh", "user.signingKey": tmp_path / "key", "commit.gpgsign": "true"}
    for key, value in settings.items():
        repo.git("config", key, value)
    repo.env = repo.env | {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "core.safecrlf", "GIT_CONFIG_VALUE_0": "false"}
    run_the_loop(repo)
    assert ("gpgsig" in repo.git("cat-file", "commit", "HEAD")) == ("commit.gpgsign" in settings)


def test_a_detached_head(repo):
    repo.git("switch", "-q", "--detach")
    run_the_loop(repo)


def test_a_linked_worktree_of_a_bare_repository(repo):
    tree = repo.clone("bare.git", "--bare").worktree("topic")
    tree.gitkb("init")
    run_the_loop(tree)


def test_an_unborn_head(tmp_path):
    repo = Repo.create(tmp_path / "repo")
    repo.gitkb("init")
    for command in ("status", "buffer", "flush", "lint", "recover"):
        repo.gitkb(command)
    repo.write(".gitkb/buffer.md", f"- [PATTERN] {A}\n")
    assert repo.json("flush")["commit"] == repo.head()


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_a_sparse_checkout_reads_pages_and_config_from_the_index(repo, index):
    repo.configure('categories = ["ui"]')
    repo.learn("Label every icon", tag="PATTERN:ui")
    repo.gitkb("flush")
    repo.git("sparse-checkout", "set", index, "src")
    assert repo.pages() == [] and repo.pending() == []
    run_the_loop(repo)
    repo.git("sparse-checkout", "reapply")
    assert repo.pending() == [] and repo.json("status")["pages"] == 3


def test_a_shallow_clone_says_so_and_sees_more_when_deepened(repo):
    repo.learn(A)
    repo.learn(B)
    clone = repo.clone("clone", "--depth=1")
    assert clone.pending() == [B] and "shallow" in clone.gitkb("buffer").stderr
    clone.git("fetch", "-q", "--unshallow")
    assert clone.pending() == [A, B]


@pytest.mark.parametrize("online", [True, False])
@pytest.mark.parametrize("kind", ["blob:none", "tree:0"])
def test_a_partial_clone_flushes_with_what_it_can_get(repo, kind, online):
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.learn(f"{A} in old/a.py", files={"old/a.py": "pinned = True\n"})
    repo.commit("Change it", files={"old/a.py": "pinned = None\n"})
    clone = repo.clone("clone", f"--filter={kind}")
    if not online:
        shutil.rmtree(repo.path)
    clone.gitkb("flush")
    assert A in clone.page_text() and ("pinned = True" in clone.page_text()) == online
