import dataclasses

import pytest

import gitkb
from gitkb import GitkbError, KnowledgeBase

A = "Pin the base image by digest"


def test_every_exported_name_exists():
    assert all(getattr(gitkb, name) for name in gitkb.__all__)


def test_one_object_follows_the_repository_and_matches_the_json(repo, capsys):
    base = KnowledgeBase.open(repo.path / ".gitkb")
    assert base.pending() == []
    repo.learn(A)
    assert [dataclasses.asdict(lesson) for lesson in base.pending()] == repo.lessons()
    assert base.flush(wave=1).commit == repo.head()
    assert (base.pending(), base.lint(), base.candidates(), base.warnings) == ([], [], [], [])
    assert capsys.readouterr() == ("", "")


def test_it_is_not_misled_by_the_variables_that_git_gives_a_hook(repo, monkeypatch):
    other = repo.clone("other")
    other.learn(A)
    monkeypatch.setenv("GIT_DIR", str(repo.path / ".git"))
    assert [lesson.text for lesson in KnowledgeBase.open(other.path).pending()] == [A]


def test_outside_a_repository(tmp_path):
    with pytest.raises(GitkbError, match="not a git repository"):
        KnowledgeBase.open(tmp_path)
