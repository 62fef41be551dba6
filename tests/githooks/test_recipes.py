"""The recipes in docs/integrations.md, taken from that page and run with the real tools."""

import re
import shutil
from pathlib import Path

import pytest
import yaml

from gitkb.githooks.managers import FRAMEWORK_IDS, line_to_add
from gitkb.githooks.stages import STAGES
from support import CHECKOUT, Repo

A, B = "Pin the base image by digest", "Rotate the signing key yearly"
BUFFER = ".gitkb/buffer.md"
GITHUB, GITLAB = ".github/workflows/knowledge.yml", ".gitlab-ci.yml"


def recipe(name):
    page = (CHECKOUT / "docs/integrations.md").read_text(encoding="utf-8")
    return re.search(rf"(?s)```\w+\n# {re.escape(name)}\n(.*?)```", page)[1]


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


@pytest.fixture
def forge(repo, tmp_path):
    remote = Repo.create(tmp_path / "forge.git", "--bare", env=repo.env)
    remote.git("config", "receive.advertisePushOptions", "true")
    repo.git("remote", "add", "origin", remote.path)
    repo.git("push", "-q", "origin", "main")
    return remote


def run_job(forge, file, job, commit, status=0):
    """In a new clone with no hooks and a detached HEAD, which can reach nothing but the local forge."""
    runner = forge.clone(f"runner-{len(list(forge.path.parent.iterdir()))}")
    runner.git("switch", "-q", "--detach", commit)
    runner.git("config", f"url.{forge.path.as_uri()}.insteadOf", "https://oauth2:token@forge.invalid/team/shop.git")
    jobs = yaml.safe_load(recipe(file))
    if file == GITLAB:
        steps = jobs[".gitkb"]["before_script"] + jobs[job]["script"]
    else:
        steps = [step.get("run", "") for step in jobs["jobs"][job]["steps"]]
    if (file, job) == (GITHUB, "check"):  # A pull request is checked out as its merge.
        runner.git("switch", "-q", "--detach", "origin/main")
        runner.git("merge", "-q", "--no-ff", "--no-edit", commit)
    branches = ["GITHUB_BASE_REF", "GITHUB_REF_NAME", "CI_DEFAULT_BRANCH", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME"]
    env = dict.fromkeys(branches, "main") | {
        "CI_SERVER_HOST": "forge.invalid",
        "CI_PROJECT_PATH": "team/shop",
        "KNOWLEDGE_TOKEN": "token",
        "GIT_ALLOW_PROTOCOL": "file",
    }
    script = "\n".join(step for step in steps if " install " not in step)
    return runner.run("bash", "-ec", script, env=env, status=status)


def pushed(repo):
    repo.git("push", "-q", "origin", "HEAD")
    return repo.head()


@pytest.mark.parametrize("file", [GITHUB, GITLAB])
def test_the_check_job_passes_only_a_flushed_branch_with_sound_pages(repo, forge, file):
    repo.git("switch", "-qc", "topic")
    repo.learn(A)
    assert A in run_job(forge, file, "check", pushed(repo), status=1).stdout
    repo.gitkb("flush")
    run_job(forge, file, "check", pushed(repo))
    repo.write("knowledge/pattern-api-bad.md", "No front matter\n")
    repo.commit_all("Add a page")
    assert "[frontmatter]" in run_job(forge, file, "check", pushed(repo), status=1).stdout


@pytest.mark.parametrize("file", [GITHUB, GITLAB])
def test_the_check_job_fails_on_a_guard_that_is_newer_than_the_branch(repo, forge, file):
    repo.git("branch", "topic")
    repo.commit(f"fix: pin\n\nKnowledge: [PATTERN] {A}\nGuard: :latest in Dockerfile")
    pushed(repo)
    repo.git("switch", "-q", "topic")
    repo.commit("Build an image", files={"Dockerfile": "FROM python:latest\n"})
    assert A in run_job(forge, file, "check", pushed(repo), status=1).stdout


def test_gitlabs_check_job_passes_a_sound_branch_that_conflicts(repo, forge):
    repo.git("branch", "topic")
    repo.learn(A, files={"README.md": "ours\n"})
    pushed(repo)
    repo.git("switch", "-q", "topic")
    repo.commit("Reword", files={"README.md": "theirs\n"})
    assert "CONFLICT" in run_job(forge, GITLAB, "check", pushed(repo)).stdout


@pytest.mark.parametrize("file", [GITHUB, GITLAB])
def test_flush_jobs_push_each_page_once_although_the_branch_moved_on(repo, forge, file):
    first, second = repo.learn(A), repo.learn(B)
    pushed(repo)
    for commit in (first, second, second):
        run_job(forge, file, "flush", commit)
    repo.git("pull", "-q", "--ff-only", "origin", "main")
    assert len(repo.pages()) == 2 and repo.pending() == []


@needs("actionlint")
def test_actionlint_accepts_the_workflow(plain):
    plain.run("actionlint", plain.write(GITHUB, recipe(GITHUB)))


def test_the_framework_recipe_names_every_id_and_stage():
    config = yaml.safe_load(recipe(".pre-commit-config.yaml"))
    manifest = yaml.safe_load((CHECKOUT / ".pre-commit-hooks.yaml").read_text())
    assert {stage: hook["id"] for hook in manifest for stage in hook["stages"]} == FRAMEWORK_IDS
    assert {hook["id"] for hook in config["repos"][0]["hooks"]} == set(FRAMEWORK_IDS.values())
    assert config["default_install_hook_types"] == list(STAGES)


def assert_every_hook_works(repo):
    assert repo.json("doctor") == {"findings": []}
    repo.git("switch", "-qc", "topic")
    repo.learn(A)
    assert A in repo.read(BUFFER)
    repo.git("switch", "-q", "main")
    assert A not in repo.read(BUFFER)
    repo.git("merge", "-q", "--squash", "topic")
    repo.git("commit", "-qm", "Squash")
    assert A in repo.git("log", "-1")
    assert "dropped 1 lesson" in repo.run("git", "commit", "--amend", "-m", "Tidier").output
    said = repo.run("git", "commit", "--allow-empty", "-m", f"[PATTERN:nonsense] {A}", status=1).output
    assert said.count("[unknown-category]") == 1
    repo.git("merge", "-q", "--no-edit", "topic")
    assert A in repo.read(BUFFER) and repo.json("flush")["commit"] == repo.head()
    repo.git("add", repo.write("knowledge/pattern-api-bad.md", "No front matter\n"))
    assert "[frontmatter]" in repo.run("git", "commit", "-m", "Add a page", status=1).output


@needs("husky")
def test_husky(repo):
    repo.run("husky")
    repo.write(".husky/pre-commit", "test ! -e broken && echo mine")
    assert line_to_add("commit-msg") in repo.gitkb("doctor", status=1).stdout
    repo.run("sh", "-ec", recipe("husky"))
    repo.commit_all("Call gitkb from husky")
    repo.run("husky")
    assert_every_hook_works(repo)
    assert "unset HUSKY" in repo.gitkb("doctor", env={"HUSKY": "0"}, status=1).stdout
    repo.git("reset", "-q")
    repo.write("broken", "")
    repo.run("git", "commit", "--allow-empty", "-m", "The team's own check still stops this", status=1)
    linked = repo.worktree("linked")
    assert "npx husky" in linked.gitkb("doctor", status=1).stdout
    linked.run("husky")
    linked.gitkb("doctor")


@pytest.fixture
def unwrapped_lefthook(monkeypatch):
    """Names the program itself to its hooks, since npm's wrapper would start Node twice for each."""
    packages = Path(shutil.which("lefthook")).resolve().parent.parent.parent
    for program in packages.glob("lefthook-*/bin/lefthook"):
        monkeypatch.setenv("LEFTHOOK_BIN", str(program))


@needs("lefthook")
def test_lefthook_with_every_stage(unwrapped_lefthook, plain):
    plain.write("lefthook.yml", recipe("lefthook.yml"))
    assert "lefthook install" in plain.adopt().gitkb("doctor", status=1).stdout
    plain.run("lefthook", "install")
    assert all(line_to_add(stage, "lefthook") in recipe("lefthook.yml") for stage in STAGES)
    assert_every_hook_works(plain)
    assert "unset LEFTHOOK" in plain.gitkb("doctor", env={"LEFTHOOK": "0"}, status=1).stdout
    spaced = plain.clone("with a space")
    spaced.run("lefthook", "install")
    said = spaced.worktree("topic-2").run("git", "commit", "--allow-empty", "-m", f"[PATTERN:nonsense] {A}", status=1)
    assert "[unknown-category]" in said.output


@needs("lefthook")
def test_lefthook_arriving_later_takes_only_its_own_stages(unwrapped_lefthook, repo):
    config = {"commit-msg": {"jobs": [{"run": "true"}]}}
    repo.write("lefthook.yml", yaml.dump(config))
    repo.run("lefthook", "install")
    line = line_to_add("commit-msg", "lefthook")
    assert line in repo.gitkb("doctor", status=1).stdout and line in repo.gitkb("init").stdout
    config["commit-msg"]["jobs"].append({"run": line})
    repo.commit("Call gitkb from lefthook", files={"lefthook.yml": yaml.dump(config)})
    repo.run("lefthook", "install")
    assert_every_hook_works(repo)
    repo.gitkb("uninstall")
    assert [path.name for path in repo.path.glob(".git/hooks*/*") if path.suffix != ".sample"] == ["commit-msg"]
