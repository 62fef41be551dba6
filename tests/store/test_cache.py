import shutil
import sqlite3

import pytest

A, B = "Pin the base image by digest", "Drain the queue before a deploy"


@pytest.fixture
def stocked(repo):
    repo.learn(A)
    repo.gitkb("flush")
    repo.learn(B)
    return repo


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"junk" * 500,
        lambda data: data[: len(data) // 2],
        lambda data: data[:4096].ljust(len(data), b"\xff"),
    ],
)
def test_a_damaged_cache_is_rebuilt(stocked, damage):
    for file in (stocked.path / ".git/gitkb").glob("*.sqlite"):
        file.write_bytes(damage(file.read_bytes()))
    assert stocked.pending() == [B]
    assert len(stocked.json("flush")["pages"]) == 1


def test_answers_are_the_same_with_no_cache_or_no_room_for_one(stocked):
    warm = stocked.json("buffer")
    shutil.rmtree(stocked.path / ".git/gitkb")
    assert stocked.json("buffer") == warm
    shutil.rmtree(stocked.path / ".git/gitkb")
    stocked.write(".git/gitkb", "a file where the folder should be")
    assert stocked.json("buffer") == warm
    assert len(stocked.json("flush")["pages"]) == 1


def test_a_hook_does_not_wait_for_a_busy_cache(stocked):
    (file,) = (stocked.path / ".git/gitkb").glob("history-*.sqlite")
    other = sqlite3.connect(file, isolation_level=None)
    other.execute("BEGIN IMMEDIATE")
    done = stocked.run("git", "commit", "-q", "--allow-empty", "-m", "s", "-m", "[PATTERN] Rotate keys each quarter")
    other.close()
    assert done.output == "" and "Rotate" not in stocked.read(".gitkb/buffer.md")
    assert len(stocked.pending()) == 2


def test_a_worktree_that_starts_from_the_main_cache_has_its_own_answers(stocked):
    other = stocked.worktree("other")
    other.git("reset", "-q", "--hard", "HEAD~2")
    assert (other.pending(), stocked.pending()) == ([A], [B])


def test_a_hook_trusts_a_large_folders_timestamp_and_a_command_looks_at_every_file(stocked):
    for number in range(1000):
        stocked.write(f"knowledge/reference-data-{number}.md", "Text\n")
    stocked.gitkb("buffer")
    (page,) = (stocked.path / "knowledge").glob("pattern-*")
    page.unlink()
    stocked.learn("Rotate keys each quarter")
    assert A in stocked.read(".gitkb/buffer.md")
    stocked.write("knowledge/reference-data-7.md", f"---\nlessons: [{stocked.lessons()[0]['id']}]\n---\n")
    assert A not in stocked.pending()


def test_the_files_of_the_first_release_are_removed(plain):
    names = ["clusters-280b5ac3.sqlite", "tallies-830fc559.sqlite", "tallies-830fc559.sqlite-wal"]
    files = [plain.write(f".git/gitkb/{name}", "old") for name in [*names, "history-368bc9ea.sqlite"]]
    plain.gitkb("buffer")
    assert not any(file.exists() for file in files)


def test_a_message_that_git_replace_corrects_is_read_again(plain):
    plain.learn(A, spec="web")
    plain.learn(A, spec="workers")
    questions = [["skills"], ["search", "digest"], ["list"]]
    for question in questions:
        plain.json(*question)
    corrected = plain.git("cat-file", "commit", "HEAD~").replace("Spec: web", "Spec: images")
    plain.git("replace", "HEAD~", plain.git("hash-object", "-t", "commit", "-w", "--stdin", stdin=corrected))
    warm = [plain.json(*question) for question in questions]
    shutil.rmtree(plain.path / ".git/gitkb")
    assert warm == [plain.json(*question) for question in questions]
    assert warm[0]["candidates"][0]["specs"] == ["images", "workers"]
