import dataclasses
import inspect
import typing

import pytest

import gitkb
from gitkb import Decision, GitkbError, KnowledgeBase
from gitkb.cli.summaries import SUMMARIES
from support import CHECKOUT

A = "Pin the base image by digest"
TOKEN = "ghp_" + "aB3dE5" * 6
NOT_LESSON_OR_RECALL = {
    *("init", "uninstall", "status", "doctor", "demo", "completion"),
    *("site", "wiki", "explore", "agent", "mcp", "hook"),
}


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


def public_methods():
    methods = inspect.getmembers(KnowledgeBase, inspect.isroutine)
    return {name: method for name, method in methods if not name.startswith("_")}


def records_in(annotation):
    """Yields gitkb's own classes in a type, and in their fields."""
    for argument in typing.get_args(annotation):
        yield from records_in(argument)
    if inspect.isclass(annotation) and annotation.__module__.startswith("gitkb."):
        yield annotation
        for field in typing.get_type_hints(annotation).values():
            yield from records_in(field)


def test_every_lesson_and_recall_command_has_a_method():
    assert set(SUMMARIES) - NOT_LESSON_OR_RECALL - set(public_methods()) == set()


@pytest.mark.parametrize("name", public_methods())
def test_a_method_is_documented_and_its_records_are_exported(name):
    method, manual = public_methods()[name], (CHECKOUT / "docs/python.md").read_text(encoding="utf-8")
    assert method.__doc__ and f"{name}(" in manual
    for annotation in typing.get_type_hints(method).values():
        for record in records_in(annotation):
            assert record.__name__ in gitkb.__all__ and getattr(gitkb, record.__name__) is record
            assert f"`{record.__name__}`" in manual


def test_a_lesson_goes_from_capture_to_discard(plain):
    base = KnowledgeBase.open(plain.path)
    plain.commit("Start", files={"Dockerfile": "FROM scratch\n"})
    start = plain.head()
    (pinned,) = base.capture(f"\ufeff[PATTERN] {A}\r\n").lessons
    (rounded,) = base.record("Reference", "Amounts are in cents", category="data").lessons
    for lessons in (base.buffer().lessons, base.check(f"{start}..HEAD")):
        assert sorted(lessons, key=lambda lesson: lesson.type) == [pinned, rounded]
    assert pinned.text == A and rounded.category == "data"

    with pytest.raises(GitkbError, match="'reject' is not a decision"):
        base.review(Decision(pinned.id, "reject"))
    (page,) = base.review(Decision(pinned.id, "accept")).pages
    (twin,) = base.add("pattern", "Never build from a moving tag", paths="Dockerfile").pages
    assert base.show(twin).anchors == ["Dockerfile"]
    assert [hit.path for hit in base.context("Dockerfile")] == [twin]
    assert base.fold(page, plain.path / twin).removed == [twin]
    assert [hit.path for hit in base.list(type="pattern")] == [page]
    assert base.discard(rounded.id).discarded == [rounded.id]
    assert (base.pending(), base.recover().lessons) == ([], [])


def test_mining_writes_only_what_is_decided(plain):
    plain.commit(f"Build the image\n\nDirective: {A}")
    base = KnowledgeBase.open(plain.path)
    mined = base.mine()
    (lesson,) = mined.lessons
    assert (mined.subjects, mined.reviewed) == ({lesson.id: "Build the image"}, None)
    assert base.mine(accept_rest=True).reviewed.accepted == [lesson.id]
    assert base.mine(Decision(lesson.id, "discard"), skip_settled=True).reviewed.commit is None
    assert "settled meanwhile" in base.warnings[0]


def test_one_string_is_one_path_or_check(plain):
    plain.write("knowledge/pattern-api-broken.md", "---\ntype: [\n---\n")
    base = KnowledgeBase.open(plain.path)
    findings = base.lint("knowledge")
    assert findings and findings == base.lint(["knowledge"])
    assert base.lint(checks=findings[0].check)[0] == findings[0]


def test_no_face_gives_a_secret(plain):
    plain.learn(f"The deploy log printed {TOKEN} (source: {TOKEN} Builder, task 1)", tag="INCIDENT")
    (lesson,) = KnowledgeBase.open(plain.path).pending()
    assert lesson.text == "The deploy log printed [redacted]" and TOKEN not in repr(lesson)
    assert plain.lessons() == [dataclasses.asdict(lesson)]


def test_warnings_are_those_of_the_latest_call(plain):
    base = KnowledgeBase.open(plain.path)
    base.capture(f"[PATERN] {A}")
    assert "not a lesson" in base.warnings[0]
    base.pending()
    assert base.warnings == []
