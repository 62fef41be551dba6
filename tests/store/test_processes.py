import os
import subprocess

from gitkb.store.processes import is_alive, is_running_git


def test_only_a_live_git_counts_as_one(plain):
    pipe = subprocess.PIPE
    with subprocess.Popen(["git", "cat-file", "--batch"], cwd=plain.path, stdin=pipe, stdout=pipe) as git:
        assert is_running_git(git.pid)
    assert not is_running_git(git.pid)
    assert is_alive(os.getpid()) and not is_running_git(os.getpid())


def test_a_number_that_no_process_can_have_is_not_alive():
    assert not any(is_alive(pid) for pid in (0, -1, 10**30))
