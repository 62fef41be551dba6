import pytest

from gitkb.lessons.state.catalog import load_pages
from gitkb.lessons.syntax.message import parse_message


@pytest.mark.parametrize(
    ("body", "guards"),
    [
        ("[PATTERN] One\nGuard: a\n[PATTERN] Two\nguard: /b  +c/\nGuard: d", [["a"], ["/b  +c/", "d"]]),
        ("Pattern: One thing\r\nSpec: x\r\n\r\nGuard: a\r\n  in *.py\r\n", [["a in *.py"]]),
        ("Guard: a\nKnowledge: [PATTERN] One", [[]]),
        ("[PATTERN] One\n\nThe parts:\nGuard: checks the input", [[]]),
        ("[PATTERN] One\n\n```\nGuard: a\n```", [[]]),
    ],
)
def test_a_guard_belongs_to_the_nearest_lesson_above(body, guards):
    assert [mention.guards for mention in parse_message(f"fix: x\n\n{body}").mentions] == guards


def test_a_guard_survives_a_squash_and_lands_in_the_front_matter(repo):
    repo.git("switch", "-qc", "topic")
    repo.commit("fix: x\n\nKnowledge: [PATTERN] Check certificates\nGuard: get($A, verify=False) in *.py\n")
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "--squash", "topic")
    repo.git("commit", "-qm", "Squashed")
    repo.gitkb("flush")
    (page,) = load_pages(repo.project())
    assert page.guards == ["get($A, verify=False) in *.py"]
    assert "Guard:" not in page.body
