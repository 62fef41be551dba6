import pytest

LESSON = "Release the pooled connection on timeout"


def page_of(repo, explanation="", files=None):
    repo.commit(f"fix: pool\n\n{explanation}\n\nKnowledge: [INCIDENT] {LESSON}\n", files=files)
    repo.gitkb("flush")
    return repo.page_text()


def test_an_explanation_may_cite_an_earlier_commit_by_its_bare_hash(plain):
    plain.commit("Add the pool")
    explanation = f"It leaked ever after {plain.head()}."
    assert explanation in page_of(plain, explanation)


def test_a_value_that_only_looks_like_a_hash_is_left_out(plain):
    plain.commit("Add the pool")
    value = "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b"
    assert value not in page_of(plain, f"After {plain.head()} we rotated it to {value}.")


@pytest.mark.parametrize("notes", ["CHANGES", "RELEASE-NOTES", "NEWS.md", "doc/changelog/unreleased/12.rst"])
def test_release_notes_are_no_excerpt(plain, notes):
    page = page_of(plain, files={notes: f"Noted: {LESSON}\n", "changes.py": "finally_close()\n"})
    assert "finally_close" in page and "Noted" not in page
