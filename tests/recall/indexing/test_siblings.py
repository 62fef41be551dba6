from gitkb import KnowledgeBase

LESSON = "Queue consumers must acknowledge late"


def search(repo, query="acknowledge"):
    return KnowledgeBase.open(repo.path).search(query)


def test_a_lesson_is_labelled_with_its_branch_until_it_is_merged(plain):
    first, second = plain.worktree("first"), plain.worktree("second")
    assert search(second) == []
    first.learn(LESSON, files={"queue.py": "ack = 'late'\n"})
    for repo in (plain, second):
        assert [(hit.branch, hit.doubts) for hit in search(repo)] == [("first", [])]
    assert KnowledgeBase.open(second.path).context("queue.py")[0].branch == "first"
    assert search(first)[0].branch is None and KnowledgeBase.open(second.path).pending() == []
    assert not (plain.dirty() or first.dirty() or second.dirty())
    second.git("merge", "-q", "first")
    assert [hit.branch for hit in search(second)] == [None]


def test_what_the_sibling_flushes_writes_reverts_or_discards_counts(plain):
    sibling = plain.worktree("sibling")
    commit = sibling.learn(LESSON)
    KnowledgeBase.open(sibling.path).flush()
    sibling.commit("Add", files={"knowledge/reference-api-a.md": "---\ntitle: Quotas\n---\nTen calls a second.\n"})
    assert [hit.branch for hit in search(plain, "acknowledge quotas")] == ["sibling", "sibling"]
    assert plain.json("show", "reference-api-a")["body"] == "Ten calls a second."
    sibling.git("revert", "--no-edit", commit)
    (hit,) = search(plain)
    assert hit.doubts == ["reverted"]
    sibling.commit("Discard", files={f".gitkb/discarded/{hit.id}.md": "Wrong.\n"})
    assert search(plain) == []


def test_a_sandbox_a_removed_worktree_and_the_setting_leave_a_lesson_out(plain):
    sibling = plain.worktree("sibling")
    sibling.learn(LESSON)
    plain.git("worktree", "add", "-q", "-b", "trial", ".local/review/tmp/iter1-cat2", "sibling")
    plain.write(".gitkb/config.toml", "[recall]\nworktrees = false\n")
    assert search(plain) == []
    plain.write(".gitkb/config.toml", "")
    assert len(search(plain)) == 1
    plain.git("worktree", "remove", sibling.path)
    assert search(plain) == []
