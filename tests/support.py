"""A real git repository with sealed config, driven as a user would."""

import json
import os
import shutil
import subprocess
import sys
from functools import partial
from itertools import count
from pathlib import Path

from forkserver import run_gitkb
from gitkb.githooks.stages import STAGES
from gitkb.store.project import Project

CHECKOUT = Path(__file__).resolve().parent.parent
_clock = count(1_750_000_000, 60)


def sealed_environment(home):
    """No setting of this machine's reaches git, and `gitkb` is the one under test."""
    home.mkdir(parents=True, exist_ok=True)
    (home / ".gitconfig").write_text(
        "[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n"
        "[gc]\nauto = 0\n[maintenance]\nauto = false\n[core]\nfsync = none\n"
    )
    leaks = ("GIT_", "GITKB_", "XDG_", "GH_", "PRE_COMMIT", "EDITOR", "VISUAL", "NO_COLOR")
    leaks += ("PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED")  # The second would hide output that is never flushed.
    env = {k: v for k, v in os.environ.items() if not k.startswith(leaks) and not k.lower().endswith("_proxy")}
    path = f"{Path(sys.executable).parent}{os.pathsep}{env['PATH']}"
    return env | {"HOME": str(home), "PATH": path, "GIT_CONFIG_NOSYSTEM": "1", "GIT_EDITOR": "true"}


class Repo:
    # The variables that send gitkb's processes to the fork server. None where each must start afresh.
    forking = None

    def __init__(self, path, env):
        self.path, self.env = Path(path), env

    @classmethod
    def create(cls, path, *init_flags, env=None):
        """An empty repository, with an unborn HEAD."""
        path.mkdir(parents=True)
        repo = cls(path, env or sealed_environment(path.parent / "home"))
        repo.git("init", "-q", *init_flags)
        return repo

    def copy(self, path):
        """Gives a repository of its own in the same state, with a home folder beside it."""
        shutil.copytree(self.path, path, symlinks=True)
        twin = Repo(path, sealed_environment(path.parent / "home"))
        twin.git("update-index", "-q", "--refresh", status=None)  # The index knows files by their inodes.
        return twin

    def without_sample_hooks(self):
        """For a template, since they would be half the files of each copy."""
        for sample in self.path.glob(".git/hooks/*.sample"):
            sample.unlink()
        return self

    def adopt(self, *flags):
        self.gitkb("init", *flags)
        self.commit_all("Adopt gitkb")
        return self

    def run(self, *argv, stdin="", status=0, env=None, cwd=None):
        """Runs a command and checks its exit status (None allows any). `.output` is stdout and stderr together.

        gitkb and its hooks run in forks of a warm process, unless `env` is given: Python reads some of it as it starts.
        """
        argv = [str(word) for word in argv]
        date = f"{next(_clock)} +0000"
        forking = self.forking if env is None else None
        start = run_gitkb if forking and argv[0] == "gitkb" else partial(subprocess.run, capture_output=True)
        done = start(
            argv,
            cwd=self.path / (cwd or ""),
            env=self.env | {"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date} | (forking or env or {}),
            input=stdin if isinstance(stdin, bytes) else stdin.encode(),
            timeout=600,
        )
        done.stdout, done.stderr = done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace")
        done.output = done.stdout + done.stderr
        assert "Traceback (most" not in done.stderr and "this is a bug" not in done.stderr, done.stderr
        assert status in (None, done.returncode), f"{argv} exited {done.returncode}\n{done.output}"
        return done

    def git(self, *args, **options):
        return self.run("git", *args, **options).stdout.strip()

    def gitkb(self, *args, **options):
        return self.run("gitkb", *args, **options)

    def json(self, *args, **options):
        return json.loads(self.gitkb(*args, "--json", **options).stdout)

    def project(self):
        """For calling the library in this process, which is quicker than starting gitkb."""
        return Project.open(self.path)

    def terminal(self, *args, env=None):
        """Starts gitkb on a real pseudo-terminal."""
        import pexpect

        full_env = self.env | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"} | (env or {})
        words = ["-m", "gitkb", *map(str, args)]
        return pexpect.spawn(
            sys.executable, words, cwd=self.path, env=full_env, encoding="utf-8", timeout=60, dimensions=(40, 120)
        )

    def write(self, name, contents):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        return path

    def read(self, name):
        return (self.path / name).read_text(encoding="utf-8")

    def configure(self, settings):
        self.write(".gitkb/config.toml", f"format = 1\n{settings}\n")
        self.commit_all("Configure gitkb")

    def hook(self, stage, script, folder=".git/hooks"):
        self.write(f"{folder}/{stage}", script if script.startswith("#!") else f"#!/bin/sh\n{script}\n").chmod(0o755)

    def commit(self, message, *flags, files=None):
        number = next(_clock)
        files = files or {f"src/file{number}.py": f"value = {number}\n"}
        for name, contents in files.items():
            self.write(name, contents)
        self.git("add", "--", *files)
        self.git("commit", "-q", "--cleanup=verbatim", "-F", "-", *flags, stdin=message)
        return self.head()

    def commit_all(self, message):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "--no-verify", "-m", message)
        return self.head()

    def move(self, old, new):
        self.git("mv", old, new)
        self.git("commit", "-qm", "Move")

    def edit_shims(self, old, new):
        for stage in STAGES:
            self.write(f".git/hooks/{stage}", self.read(f".git/hooks/{stage}").replace(old, str(new)))

    def agent_event(self, name, session="one", **fields):
        """Gives what Claude Code sends to its hook."""
        return json.dumps({"hook_event_name": name, "session_id": session, "cwd": str(self.path), **fields})

    def call_tool(self, tool, **arguments):
        """Gives the result of one MCP tool, or the text of its error."""
        import asyncio

        from mcp import Client

        from gitkb.agents.server import build_server

        async def session():
            async with Client(build_server(self.path)) as client:
                return await client.call_tool(tool, arguments)

        result = asyncio.run(session())
        return result.content[0].text if result.is_error else result.structured_content

    def learn(self, text, tag="PATTERN", spec="core", files=None):
        return self.commit(f"fix: a change\n\nKnowledge: [{tag}] {text}\nSpec: {spec}\n", files=files)

    def plant(self, *messages):
        """Adds empty commits in bulk, with no hook run."""
        branch, stream = self.git("symbolic-ref", "HEAD"), []
        for number, message in enumerate(messages):
            raw = message if isinstance(message, bytes) else message.encode()
            head = f"commit {branch}\ncommitter Dev <dev@example.com> {next(_clock)} +0000\ndata {len(raw)}\n"
            stream += [head.encode(), raw, f"\nfrom {branch}^0\n\n".encode() if number == 0 else b"\n\n"]
        self.git("fast-import", "--quiet", stdin=b"".join(stream))

    def head(self):
        return self.git("rev-parse", "HEAD")

    def dirty(self):
        return self.run("git", "status", "--porcelain").stdout.rstrip()

    def lessons(self):
        return self.json("buffer")["lessons"]

    def pending(self):
        return sorted(lesson["text"] for lesson in self.lessons())

    def pages(self):
        return sorted((self.path / "knowledge").glob("*.md"))

    def page_text(self):
        return "\n".join(page.read_text(encoding="utf-8") for page in self.pages())

    def worktree(self, branch):
        path = self.path.parent / f"worktree-{branch}"
        self.git("worktree", "add", "-q", "-b", branch, path)
        return Repo(path, self.env)

    def clone(self, name, *flags):
        self.git("clone", "-q", *flags, self.path.as_uri(), self.path.parent / name)
        return Repo(self.path.parent / name, self.env)


def converse(terminal, *steps):
    """Types the keys of each step once its question is shown, and gives what was printed after the last."""
    import pexpect

    for question, keys in steps:
        terminal.expect_exact(question)
        terminal.send(keys)
    terminal.expect(pexpect.EOF)
    return terminal.before


def source_copy(path):
    """A repository with what it takes to install gitkb, as the work tree has it now."""
    source = Repo.create(path)
    for name in ("gitkb", "hooks", "templates"):
        shutil.copytree(CHECKOUT / name, path / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".pre-commit-hooks.yaml"):
        shutil.copy(CHECKOUT / name, path)
    source.commit_all("Release")
    return source
