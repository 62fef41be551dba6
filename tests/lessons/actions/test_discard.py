import pytest

WORDINGS = ["Drain the queue before a restart", "Before restarting, always drain all queues"]


@pytest.fixture
def repo(plain):
    """No hooks: these commands are right without them."""
    return plain


def test_a_discarded_lesson_stays_away_even_when_it_is_repeated(repo):
    repo.learn("Tabs look better")
    id_ = repo.lessons()[0]["id"]
    repo.gitkb("discard", id_[:6], "--reason", "a matter of taste")
    repo.learn("Tabs look better", spec="other")

    assert repo.json("buffer") == {"lessons": [], "candidates": []}
    assert "a matter of taste" in repo.read(f".gitkb/discarded/{id_}.md")
    assert "Already discarded" in repo.gitkb("discard", id_).stdout
    assert "was discarded" in repo.gitkb("add", "pattern", "Tabs look better", status=1).stderr


def test_a_line_added_by_hand_is_kept_in_git(repo):
    repo.write(".gitkb/buffer.md", "## Knowledge Buffer\n- [INCIDENT] Only the buffer knew this\n")
    repo.gitkb("discard", repo.lessons()[0]["id"])
    assert "Only the buffer" in repo.git("show") and "Only the buffer" not in repo.read(".gitkb/buffer.md")


def test_a_page_goes_with_its_last_lesson_unless_it_has_uncommitted_text(repo):
    repo.learn("Tabs look better")
    (path,) = repo.json("flush")["pages"]
    repo.write(path, repo.read(path) + "\nMy own note.\n")
    assert "uncommitted changes" in repo.gitkb("discard", path, status=1).stderr

    repo.commit_all("Add a note")
    assert repo.json("discard", path)["removed"] == [path]
    assert repo.pages() == [] and repo.pending() == [] and repo.gitkb("lint").output == ""


@pytest.mark.parametrize("which", [0, 1])
def test_a_shared_page_keeps_its_other_wording(repo, which):
    for text in WORDINGS:
        repo.learn(text)
    lesson = repo.lessons()[which]
    id_ = lesson["id"]
    repo.gitkb("flush")
    repo.gitkb("discard", id_)

    page = repo.page_text()
    assert WORDINGS[which] not in page and id_ not in page and "Also written as" not in page
    assert f"# {WORDINGS[1 - which]}" in page and lesson["sources"][0]["commit"][:10] not in page
    assert repo.pending() == [] and repo.gitkb("lint").output == ""


def test_a_hand_written_page_goes_by_its_stem(repo):
    repo.commit("Add", files={"knowledge/pattern-api-mine.md": "---\ntype: pattern\ncategory: api\ntitle: Mine\n---\n"})
    repo.gitkb("discard", "pattern-api-mine")
    assert repo.pages() == []


def test_the_start_of_a_stem_names_the_page_that_show_finds(repo):
    repo.learn("Back off with jitter", tag="PATTERN:api")
    repo.gitkb("flush")
    path = repo.json("show", "pattern-api-back")["path"]
    assert repo.json("discard", "pattern-api-back")["removed"] == [path]


def test_a_lesson_that_was_folded_in_takes_its_own_part_of_the_page_and_no_more(repo):
    mine, text = "knowledge/pattern-api-mine.md", "---\ntype: pattern\ncategory: api\ntitle: Mine\n---\nMy words.\n"
    repo.commit("Add", files={mine: text})
    repo.learn("Tabs look better")
    id_ = repo.lessons()[0]["id"]
    repo.gitkb("fold", mine, *repo.json("flush")["pages"])

    assert repo.json("discard", id_)["edited"] == [mine]
    assert repo.read(mine).endswith("---\nMy words.\n") and "Tabs" not in repo.read(mine) and repo.pending() == []


def test_two_branches_that_discard_one_lesson_merge(repo):
    repo.learn("Tabs look better")
    id_, other = repo.lessons()[0]["id"], repo.worktree("other")
    repo.gitkb("discard", id_)
    other.gitkb("discard", id_)
    repo.git("merge", "--no-edit", "other")
    assert repo.pending() == []
