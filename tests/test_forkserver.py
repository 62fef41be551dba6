"""The other tests rely on a forked command being as separate, and as capped, as one that starts afresh."""

import shutil

import pytest

# A hook of the repository's own runs under the command, so it shows what the command was given.
SHOW = 'echo "$(ulimit -t) $(ulimit -d) ${COLOUR:-none}" >.git/seen'


def flush_under(repo, prelude):
    repo.learn(f"Pin image {len(repo.pages())} by its digest")
    repo.run("sh", "-c", f"{prelude}; gitkb flush")
    return repo.read(".git/seen").split()


def test_a_command_takes_its_callers_caps_and_environment_and_leaves_none_to_the_next(repo):
    repo.hook("pre-commit", SHOW)
    usual = flush_under(repo, "true")
    capped = flush_under(repo, "ulimit -t 50; ulimit -d 900000; export COLOUR=red")
    assert capped == ["50", "900000", "red"] != usual
    assert flush_under(repo, "true") == usual


@pytest.mark.skipif(not shutil.which("ps"), reason="ps is not on PATH")
def test_a_command_is_a_fork_unless_it_is_given_an_environment(repo):
    repo.hook("pre-commit", "ps -ww -o args= -p $(ps -o ppid= -p $PPID) >.git/seen")
    repo.learn("Pin the image by its digest")
    repo.gitkb("flush")
    assert "forkserver" in repo.read(".git/seen")
    repo.learn("Retry with jitter")
    repo.gitkb("flush", env={})
    assert "gitkb flush" in repo.read(".git/seen")
