import json
import shutil

import pytest

from gitkb.git.repository import Repository
from support import Repo

LESSON = "Never call sleep_forever in a webhook handler, since deliveries time out"


@pytest.fixture
def library(repo, tmp_path):
    other = Repo.create(tmp_path / "elsewhere/payments").adopt()
    other.commit(f"fix: hooks\n\nKnowledge: [INCIDENT] {LESSON}\nGuard: sleep_forever(\n", files={"pay.py": "x = 1\n"})
    other.gitkb("flush")
    other.learn("A webhook draft that is still pending")
    repo.git("config", "--add", "gitkb.library", str(other.path))
    return other


def hits(repo, *command):
    return [(hit["text"], hit["repository"]) for hit in repo.json(*command)["hits"]]


def told(repo, event, **fields):
    call = {"hook_event_name": event, "session_id": event, "cwd": str(repo.path), **fields}
    said = repo.gitkb("agent", "hook", stdin=json.dumps(call))
    assert said.stderr == ""
    return said.stdout


def files_of(repo):
    return {path: path.stat().st_mtime_ns for path in repo.path.rglob("*")}


def test_flushed_lessons_come_after_ours_and_the_library_is_untouched(repo, library):
    repo.learn("Log every webhook")
    before = files_of(library)
    expected = [("Log every webhook", None), (LESSON, "payments")]
    assert hits(repo, "search", "webhook handler deliveries") == expected
    assert hits(repo, "context", "--text", "webhook handler deliveries") == expected
    ours, theirs = repo.json("search", "webhook handler deliveries")["hits"]
    assert ours["score"] > theirs["score"]
    shown = repo.json("show", theirs["id"])
    assert shown["repository"] == "payments" and "sleep_forever" in shown["body"]
    repo.gitkb("guard", "--all")
    assert files_of(library) == before and not repo.dirty()


def test_its_paths_anchor_nothing_and_it_is_in_no_list(repo, library):
    repo.commit("add", files={"pay.py": "y = 1\n"})
    assert hits(repo, "context", "pay.py") == hits(repo, "context") == hits(repo, "list") == []


def test_an_agent_hears_of_it_at_a_prompt_and_a_failure(repo, library):
    repo.configure("[agent]\nwait_seconds = 8")
    prompt = told(repo, "UserPromptSubmit", prompt="why do deliveries to the webhook handler time out?")
    failed = {"tool_name": "Bash", "tool_input": {"command": "pytest"}, "error": "TimeoutError in sleep_forever"}
    for said in (prompt, told(repo, "PostToolUseFailure", **failed)):
        assert LESSON in said and "another repository, payments" in said


def test_its_guard_warns_and_the_commit_goes_through(repo, library):
    repo.write("app.py", "sleep_forever()\n")
    repo.git("add", "app.py")
    (finding,) = repo.json("guard")["findings"]
    assert (finding["severity"], finding["repository"]) == ("warning", "payments")
    assert "in the repository payments" in repo.run("git", "commit", "-m", "wait").stderr

    library.commit(f"retire\n\nSupersedes: {finding['lesson']}\n")
    assert repo.json("guard", "--all")["findings"] == []
    assert repo.json("search", "deliveries")["hits"][0]["doubts"] == ["superseded"]


def test_a_missing_or_broken_one_costs_one_warning_and_this_repository_none(repo, library):
    repo.learn("Log every webhook")
    for path in ("../nowhere", "../nowhere/", "."):
        repo.git("config", "--add", "gitkb.library", path)
    library.write(".gitkb/config.toml", "format = [")
    said = repo.gitkb("search", "webhook")
    assert said.stdout.count("Log every webhook") == 1
    assert [line.partition(" the library ")[0] for line in said.stderr.splitlines()] == ["warning: left out"] * 2


def test_without_libraries_or_documents_a_search_pays_for_neither(repo, tmp_path):
    repo.learn("Log every webhook")
    for _ in range(2):
        trace = tmp_path / "trace"
        trace.write_text("")
        said = repo.gitkb("search", "webhook", env={"GIT_TRACE": str(trace), "PYTHONPROFILEIMPORTTIME": "1"})
    assert "gitkb.recall.search" in said.stderr and "git rev-parse" in trace.read_text()
    assert "libraries" not in said.stderr and "document_files" not in said.stderr
    assert "git config" not in trace.read_text() and "git ls-files" not in trace.read_text()


def test_a_library_may_be_named_in_an_included_file(repo, library, tmp_path):
    repo.git("config", "--remove-section", "gitkb")
    assert hits(repo, "search", "deliveries") == []
    repo.git("config", "--file", str(tmp_path / "shared"), "gitkb.library", str(library.path))
    repo.git("config", "include.path", str(tmp_path / "shared"))
    assert hits(repo, "search", "deliveries") == [(LESSON, "payments")]


def test_settings_are_seen_in_the_system_file_of_a_git_that_has_its_own_prefix(repo, tmp_path, monkeypatch):
    prefix = tmp_path / "homebrew"
    (prefix / "etc").mkdir(parents=True)
    (prefix / "etc/gitconfig").write_text("[GitKB]\n\tembeddings\n\tlibrary = ../payments\n")
    wrapper = f'unset GIT_CONFIG_NOSYSTEM; GIT_CONFIG_SYSTEM={prefix}/etc/gitconfig exec {shutil.which("git")} "$@"'
    repo.hook("git", wrapper, folder=str(prefix / "bin"))
    monkeypatch.delenv("GIT_CONFIG_SYSTEM", raising=False)
    monkeypatch.setenv("PATH", str(prefix / "bin"), prepend=":")
    settings = Repository.discover(repo.path).own_settings()
    assert settings == {"gitkb.embeddings": ["true"], "gitkb.library": ["../payments"]}


def commit_starts_python(repo, name, text):
    repo.write(name, text)
    repo.git("add", name)
    said = repo.run("git", "commit", "-m", "Change", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    return "import time" in said, "in the repository payments" in said


@pytest.mark.parametrize("scope", ["--local", "--global"])
def test_a_commit_starts_python_only_for_the_files_that_its_guards_cover(repo, tmp_path, scope):
    library = Repo.create(tmp_path / "elsewhere/payments").adopt()
    library.commit(f"fix: hooks\n\nKnowledge: [INCIDENT] {LESSON}\nGuard: sleep_forever( in *.py\n")
    library.gitkb("flush")
    repo.commit("Start", files={"a.txt": "a\n"})
    repo.env = repo.env | {"GIT_CONFIG_GLOBAL": str(shutil.copy(f"{repo.env['HOME']}/.gitconfig", tmp_path / "own"))}
    repo.gitkb("init")
    repo.git("config", scope, "gitkb.library", str(library.path))
    assert commit_starts_python(repo, "a.py", "sleep_forever()\n") == (True, True)
    assert commit_starts_python(repo, "a.js", "one()\n") == (False, False)
    assert commit_starts_python(repo, "b.py", "sleep_forever()\n") == (True, True)

    library.commit("fix: eval\n\nKnowledge: [INCIDENT] Input was run as code\nGuard: eval( in *.js\n")
    library.gitkb("flush")
    assert commit_starts_python(repo, "b.js", "eval(x)\n") == (True, True)
    assert commit_starts_python(repo, "a.txt", "b\n") == (False, False)


@pytest.mark.parametrize("fault", ["missing", "broken"])
def test_one_that_cannot_be_read_starts_python_once_and_guards_again_when_it_is_back(repo, library, fault):
    away, config = library.path.with_name("away"), library.read(".gitkb/config.toml")
    if fault == "missing":
        library.path.rename(away)
    else:
        library.write(".gitkb/config.toml", "format = [")
    assert commit_starts_python(repo, "a.py", "sleep_forever()\n") == (True, False)
    assert commit_starts_python(repo, "b.py", "sleep_forever()\n") == (False, False)
    if fault == "missing":
        away.rename(library.path)
    else:
        library.write(".gitkb/config.toml", config)
    assert commit_starts_python(repo, "c.py", "sleep_forever()\n") == (True, True)
