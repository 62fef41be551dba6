import pytest

A, B = "Pin the base image by digest", "Drain the queue before a deploy"


def lost(repo):
    return sorted(lesson["text"] for lesson in repo.json("recover")["lessons"])


def test_a_lesson_amended_away_is_named_and_comes_back_with_its_source(repo):
    repo.learn(A, tag="PATTERN:security", spec="images")
    assert A in repo.run("git", "commit", "--amend", "-m", "Tidier").stderr
    assert (repo.pending(), lost(repo)) == ([], [A])
    repo.gitkb("recover", "--apply")
    (lesson,) = repo.lessons()
    assert (lesson["category"], lesson["sources"][0]["spec"], lost(repo)) == ("security", "images", [])


def test_a_fixup_names_the_lesson_it_drops_once(repo):
    repo.learn(A)
    repo.commit(f"fixup! fix: a change\n\n[PATTERN] {B}\n")
    said = repo.run("git", "rebase", "-i", "--autosquash", "HEAD~2").stderr
    assert said.count(B) == 1 and A not in said and lost(repo) == [B]


def test_a_lesson_on_a_living_branch_is_not_lost_until_the_branch_goes(repo):
    repo.git("switch", "-qc", "topic")
    repo.learn(A)
    repo.git("switch", "-q", "main")
    assert lost(repo) == []
    repo.git("branch", "-D", "topic")
    assert lost(repo) == [A]


def test_the_journal_outlives_the_buffer(repo):
    repo.write(".gitkb/buffer.md", f"- [INCIDENT] {A}\n- [INCIDENT] {B}\n")
    first = repo.lessons()[0]
    assert lost(repo) == []
    repo.git("clean", "-fdx")
    assert lost(repo) == [B, A]
    repo.gitkb("recover", "--apply", first["id"][:6])
    assert repo.pending() == [A]


def test_a_stash_a_tag_or_the_pushed_copy_does_not_keep_a_lesson_safe(repo):
    repo.learn(A, files={"a.txt": "1\n"})
    clone = repo.clone("clone")
    clone.git("tag", "before")
    clone.write("a.txt", "2\n")
    clone.git("stash", "-q")
    clone.git("commit", "-q", "--amend", "-m", "Tidier")
    assert lost(clone) == [A]


def test_the_hooks_advice_brings_back_what_it_named_and_no_more(repo):
    repo.learn(B)
    repo.git("commit", "-q", "--amend", "-m", "Dropped on purpose")
    repo.learn(A)
    repo.git("branch", "backup")
    advice = repo.run("git", "commit", "--amend", "-m", "Tidier").stderr.split("'")[1]
    repo.run(*advice.split())
    assert repo.pending() == [A]


def test_amending_a_secret_away_is_not_called_a_loss(repo):
    token = "ghp_" + "Zq8Lm3Xv7Rt1Nb5Kd9Wc2Hy6Fg4Js0PaUe7T"
    repo.commit(f"s\n\n[INCIDENT] We logged {token}\n", "--no-verify")
    assert repo.run("git", "commit", "--amend", "-m", "Clean").stderr == ""


@pytest.mark.parametrize("made_in_main", [False, True])
def test_a_branch_deleted_in_one_worktree_is_found_from_another(repo, made_in_main):
    here, there = (repo.worktree("other"), repo)[:: 1 if made_in_main else -1]
    there.git("switch", "-qc", "topic")
    there.learn(A)
    there.git("switch", "-q", "-")
    there.git("branch", "-qD", "topic")
    assert [lesson["text"] for lesson in here.json("recover")["lessons"]] == [A]
