import os

import pytest

from gitkb.lessons.actions.refresh import refresh_buffer
from gitkb.lessons.state import buffer_file

A, B, LATE = "Pin the base image by digest", "Drain the queue before a deploy", "The quota is ten"


@pytest.mark.parametrize("has_buffer", [True, False])
def test_a_line_appended_just_before_the_swap_is_in_the_new_buffer(repo, monkeypatch, has_buffer):
    repo.learn(A)
    repo.plant(f"fix: deploy\n\n[PATTERN] {B}\n")
    if not has_buffer:
        (repo.path / ".gitkb/buffer.md").unlink()
    replace = os.replace

    def append_then_replace(source, target):
        if str(target).endswith("buffer.md"):
            with open(target, "a") as file:
                file.write(f"- [REFERENCE] {LATE}\n")
        replace(source, target)

    monkeypatch.setattr(os, "replace", append_then_replace)
    refresh_buffer(repo.project())
    assert [repo.read(".gitkb/buffer.md").count(text) for text in (A, B, LATE)] == [1, 1, 1]


def test_a_writer_that_opened_the_buffer_two_refreshes_ago_loses_nothing(repo):
    repo.gitkb("buffer")
    with open(repo.path / ".gitkb/buffer.md", "a") as file:
        repo.learn(A)
        repo.learn(B)
        file.write(f"- [REFERENCE] {LATE}\n")
    assert repo.pending() == sorted([A, B, LATE])

    repo.write(".gitkb/buffer.md", repo.read(".gitkb/buffer.md").replace(f"- [REFERENCE] {LATE}\n", ""))
    assert repo.pending() == sorted([A, B])


def test_replaced_buffers_do_not_pile_up(repo, monkeypatch):
    repo.learn(A)
    folder = repo.path / ".git/gitkb-replaced"
    assert list(folder.iterdir())
    monkeypatch.setattr(buffer_file, "_KEPT_SECONDS", -1)
    refresh_buffer(repo.project())
    assert not list(folder.iterdir())
