import pytest

from gitkb.store.pages import read_page

POOL, CLOCK = "The connection pool leaked on timeout", "Allow thirty seconds of clock skew"
FILES = {"db.py": "pool.release(connection)\n", "auth.py": "CLOCK_SKEW = 30\n"}


def flushed(repo):
    repo.gitkb("flush")
    pages = [read_page(path.name, path.read_bytes()) for path in repo.pages()]
    return {page.title: page for page in pages}


def squash(repo, *flags):
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "--squash", "topic")
    repo.git("commit", "-q", *flags)


@pytest.mark.parametrize("flags", [("-m", "Harden it"), ()], ids=["own message", "git's message"])
def test_a_local_squash_keeps_each_lessons_files_fix_and_severity(repo, flags):
    awkward = ["a dir/100% né.py", "deep/" * 25 + "end.py"]
    repo.git("switch", "-qc", "topic")
    repo.commit(f"fix: a\n\nKnowledge: [INCIDENT] {POOL}\nSeverity: high\n", files={"one.py": "first = 1\n"})
    repo.commit("Tidy", files={"other.py": "other = 0\n"})
    repo.learn(CLOCK, files=dict.fromkeys(awkward, "second = 2\n"))
    squash(repo, *flags)
    assert max(map(len, repo.git("log", "-1", "--format=%B").split("\n"))) <= 100

    pages = flushed(repo.clone("clone", "--single-branch"))
    assert (pages[POOL].paths, pages[CLOCK].paths) == (["one.py"], awkward)
    assert list(pages[POOL].sources[0].fix) == ["one.py"] and pages[POOL].details["severity"] == "high"
    assert "first = 1" in pages[POOL].body and "second = 2" in pages[CLOCK].body
    assert "Lesson-Files" not in pages[POOL].body + pages[CLOCK].body


def test_lessons_that_share_a_file_do_not_show_each_others_code(repo):
    repo.commit("Add it", files={"app.py": "start()\n"})
    repo.git("switch", "-qc", "topic")
    repo.learn(POOL, files={"app.py": FILES["db.py"] + "start()\n"})
    repo.learn(CLOCK, files={"app.py": FILES["db.py"] + "start()\n" + FILES["auth.py"]})
    squash(repo, "-m", "Harden it")
    pages = flushed(repo)
    assert "release" in pages[POOL].body and "SKEW" not in pages[POOL].body and "release" not in pages[CLOCK].body


@pytest.mark.parametrize(
    "message",
    [
        "Harden it (#7)\n\n* one\n\n[INCIDENT] {}\n\n* two\n\n[PATTERN] {}\n",
        "Harden it (#7)\n\nKnowledge: [INCIDENT] {}\nKnowledge: [PATTERN] {}\n",
        "Harden it\n\n[INCIDENT] {}\n\nAnother commit's subject\n\n[PATTERN] {}\n",
    ],
    ids=["commits", "description", "rebase"],
)
def test_any_other_squash_is_shared_out_by_words(repo, message):
    repo.commit(message.format(POOL, CLOCK), files=FILES)
    pages = flushed(repo)
    assert (pages[POOL].paths, pages[CLOCK].paths) == (["db.py"], ["auth.py"])
    assert "pool.release" in pages[POOL].body and "CLOCK_SKEW" in pages[CLOCK].body


def test_a_lesson_whose_words_match_nothing_gets_the_unclaimed_files_and_no_excerpt(repo):
    repo.commit(
        f"Harden it (#7)\n\n* mend the pool\n\n* two\n\n[PATTERN] {CLOCK}\n", files={"db.py": "x\n", "pool.py": "y\n"}
    )
    page = flushed(repo)[CLOCK]
    assert page.paths == ["db.py"] and "```" not in page.body


def test_one_shared_word_is_too_little_for_an_excerpt(repo):
    message = f"Harden it (#7)\n\n* tidy the imports\n\n* two\n\n[PATTERN] {CLOCK}\n"
    repo.commit(message, files={"cors.py": "ALLOW_ORIGIN = site\n"})
    assert "ALLOW_ORIGIN" not in flushed(repo)[CLOCK].body


def test_a_word_in_a_files_name_outweighs_one_in_its_code(repo):
    message = f"Harden it (#7)\n\n* one\n\n[INCIDENT] {POOL}\n\n* two\n\n[PATTERN] {CLOCK}\n"
    repo.commit(message, files={"pool.py": "wait(seconds=thirty)\n", "auth.py": "CLOCK_SKEW = 30\n"})
    pages = flushed(repo)
    assert (pages[POOL].paths, pages[CLOCK].paths) == (["pool.py"], ["auth.py"])


def test_the_lessons_of_an_ordinary_commit_share_its_files(repo):
    repo.commit(f"Harden it\n\nKnowledge: [INCIDENT] {POOL}\nKnowledge: [PATTERN] {CLOCK}\n", files=FILES)
    assert [page.paths for page in flushed(repo).values()] == [["auth.py", "db.py"]] * 2
