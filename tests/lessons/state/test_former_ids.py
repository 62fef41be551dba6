import shutil
import textwrap

import pytest

from gitkb.text.keys import lesson_id

TEXT = "Keep a dropped column for one release"
AS_FIRST_READ = f"{TEXT} Closes SHOP-481"
MESSAGE = f"fix: schema\n\nKnowledge: [PATTERN] {TEXT}\nCloses SHOP-481\n"
ID, FORMER_ID = lesson_id("pattern", TEXT), lesson_id("pattern", AS_FIRST_READ)


def listed(repo):
    return [hit["id"] for hit in repo.json("list")["hits"]]


def settle_as_first_read(repo, *command):
    """Leaves the files that the first release wrote for MESSAGE."""
    repo.write(".gitkb/buffer.md", f"- [PATTERN] {AS_FIRST_READ}\n")
    repo.gitkb(*command)


@pytest.mark.parametrize(("command", "ids"), [(["flush"], [FORMER_ID]), (["discard", FORMER_ID], [])])
def test_a_lesson_settled_under_its_former_id_stays_settled_while_the_file_lasts(repo, command, ids):
    base = repo.head()
    settle_as_first_read(repo, *command)
    settlement = repo.head()
    repo.plant(MESSAGE)
    assert (repo.pending(), listed(repo)) == ([], ids)
    repo.gitkb("check", f"{base}..HEAD")

    repo.git("revert", "--no-edit", settlement)
    assert (repo.pending(), listed(repo)) == ([TEXT], [ID])
    repo.git("revert", "--no-edit", "HEAD")
    assert (repo.pending(), listed(repo)) == ([], ids)
    shutil.rmtree(repo.path / ".git/gitkb")
    assert (repo.pending(), listed(repo)) == ([], ids)


def test_a_squash_carries_a_lesson_as_it_was_settled(repo):
    settle_as_first_read(repo, "flush")
    repo.git("switch", "-qc", "topic")
    repo.commit(MESSAGE, files={"schema.sql": "-- keep\n"})
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "--squash", "topic")
    repo.git("commit", "-qm", "fix: schema")
    assert repo.pending() == []


def test_a_forges_wrap_makes_no_flushed_lesson_pending(repo):
    line = "Knowledge: [INCIDENT] The deploy to the staging cluster stopped halfway - the disk was full"
    repo.commit(f"fix: deploy\n\n{line}\n")
    repo.gitkb("flush")
    repo.plant(f"Mend the deploy (#4)\n\n{textwrap.fill(line, 72)}\n")
    assert repo.pending() == [] and len(listed(repo)) == 1


def test_a_former_id_resolves_through_a_new_reading_and_a_rewording(repo):
    repo.plant(MESSAGE)
    assert repo.json("show", FORMER_ID[:7])["id"] == ID
    repo.gitkb("review", "--edit", FORMER_ID, "--text", "Keep a dropped column for two releases")
    (reworded,) = listed(repo)
    assert repo.json("show", ID)["id"] == reworded
    assert repo.json("discard", FORMER_ID)["discarded"] == [reworded]
