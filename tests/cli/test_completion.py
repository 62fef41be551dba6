"""Presses Tab in each real shell."""

import shutil

import pexpect
import pytest

from gitkb.cli.summaries import SUMMARIES

# How to start each shell with no user settings, and have it load the script as the docs say.
SHELLS = {
    "bash": (["--norc"], "source ../completions/gitkb", "gitkb"),
    "zsh": (["-f"], "fpath+=${PWD:h}/completions; autoload compinit; compinit -u", "_gitkb"),
    "fish": (["--no-config", "-i"], "source ../completions/gitkb.fish", "gitkb.fish"),
}
COMPLETED = {
    "doct": "doctor",
    "mine --si": "mine --since",
    "-C . flush --dr": "-C . flush --dry-run",
    "status --js": "status --json",
    "skills app": "skills approve",
    "wiki ingest --cla": "wiki ingest --claims",
    "explore ticket new --sev": "explore ticket new --severity",
    "hook prep": "hook prepare-commit-msg",
    "lint READ": "lint README.md",
}


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes_commands_flags_choices_and_files(plain, tmp_path, shell):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    flags, load, file = SHELLS[shell]
    script = plain.gitkb("completion", shell, cwd=tmp_path).stdout
    assert all(name in script for name in SUMMARIES)
    plain.write(f"../completions/{file}", script)
    plain.hook("gitkb", 'echo "ran<$*>"', folder=tmp_path / "bin")
    env = plain.env | {"TERM": "dumb", "PATH": f"{tmp_path / 'bin'}:{plain.env['PATH']}"}
    with pexpect.spawn(shell, flags, cwd=plain.path, env=env, encoding="utf-8", timeout=60) as terminal:
        terminal.sendline(f"{load}; gitkb ready")
        terminal.expect_exact("ran<ready>")
        for typed, completed in COMPLETED.items():
            terminal.sendline(f"gitkb {typed}\t")
            terminal.expect("ran<(.*?)>")
            assert terminal.match[1] == completed


def test_json_holds_the_script_and_an_unknown_shell_is_bad_usage(plain):
    assert "#compdef gitkb" in plain.json("completion", "zsh")["script"]
    assert "fish" in plain.gitkb("completion", "cmd", status=2).stderr
