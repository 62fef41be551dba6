import pytest

SHA = "1a2b3c4d5e6f"


def mined(repo):
    return [lesson["text"] for lesson in repo.json("mine")["lessons"]]


@pytest.mark.parametrize(("path", "count"), [("commands/revert.py", 1), ("commands/undo.py", 2)])
def test_the_prefix_revert_needs_more_proof_where_it_names_a_component(plain, path, count):
    plain.commit("Add the command", files={path: "steps = []\n"})
    plain.commit("revert: list the steps\n\nPeople want to see them first.")
    plain.commit(f"revert: cache prices\n\nIt served stale prices after a sale.\n\nRefs: {SHA}")
    texts = mined(plain)
    assert len(texts) == count and any("stale prices" in text for text in texts)


def test_the_body_gives_the_reason_before_the_title_and_a_decision_on_the_title_stands(plain):
    plain.commit(f"mem: drop arena\n\nThis reverts commit {SHA} (Add an arena, 2024-03-01). It leaked pages.")
    assert mined(plain) == ['Reverted "Add an arena": It leaked pages.']
    plain.gitkb("add", "incident", 'Reverted "Add an arena": mem: drop arena')
    assert mined(plain) == []
