"""The pre-commit framework installs gitkb from a copy of this repository, as a user's config would have it do."""

from pathlib import Path

import pygit2

from support import source_copy

A = "Pin the base image by digest"
CONFIG = """\
default_install_hook_types: [pre-commit, prepare-commit-msg, commit-msg, post-commit, post-merge, post-rewrite]
repos:
  - repo: {url}
    rev: {rev}
    hooks: [{{id: gitkb-lint}}, {{id: gitkb-message}}, {{id: gitkb-squash}}, {{id: gitkb-buffer}}]
"""


def install_with_our_libraries(repo, install_environment):
    """Spares pip fetching gitkb's dependencies. The README's install, in test_docs.py, does fetch them."""
    libraries = str(Path(pygit2.__file__).parent.parent)
    store = repo.path.parent / "framework"
    repo.env = repo.env | {"PRE_COMMIT_HOME": str(store)}  # pip needs the real home folder, which must stay as it is.
    repo.run("pre-commit", "install", "--install-hooks", env=install_environment | {"PYTHONPATH": libraries})
    [installed] = store.glob("*/py_env-*/lib/*/site-packages/gitkb")
    installed.with_name("libraries.pth").write_text(libraries)


def test_the_framework_runs_every_hook(plain, tmp_path, install_environment):
    source = source_copy(tmp_path / "source")
    plain.write(".pre-commit-config.yaml", CONFIG.format(url=source.path.as_uri(), rev=source.head()))
    plain.adopt("--no-hooks")
    install_with_our_libraries(plain, install_environment)

    plain.learn(A)
    assert A in plain.read(".gitkb/buffer.md")
    assert A in plain.run("git", "commit", "--amend", "-m", "Tidier").stderr
    assert "nonsense" in plain.run("git", "commit", "--allow-empty", "-m", f"[PATTERN:nonsense] {A}", status=1).stderr
    plain.gitkb("recover", "--apply")
    assert plain.json("flush")["commit"] == plain.head()
    plain.commit("fix: pin\n\nKnowledge: [INCIDENT] The image moved\nGuard: :latest")
    plain.git("add", plain.write("Dockerfile", "FROM python:latest\n"))
    assert "Dockerfile:1: error" in plain.run("git", "commit", "-m", "Build", status=1).stderr
    plain.git("rm", "-qf", "Dockerfile")
    plain.git("add", plain.write("knowledge/pattern-api-bad.md", "No front matter\n"))
    assert "[frontmatter]" in plain.run("git", "commit", "-m", "Add a page", status=1).stderr


def test_the_shims_live_beside_the_framework_in_either_order(plain):
    plain.commit("Config", files={".pre-commit-config.yaml": "repos: []\n"})
    plain.run("pre-commit", "install", "-t", "post-commit")
    plain.adopt()
    plain.run("pre-commit", "install", "-t", "post-commit", "-t", "commit-msg")
    plain.gitkb("init")
    plain.learn(A)
    assert A in plain.read(".gitkb/buffer.md")
    said = plain.run("git", "commit", "--allow-empty", "-m", f"[PATTERN:nonsense] {A}", status=1).stderr
    assert said.count("[unknown-category]") == 1
