import socket

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitkb.explore.pr import remote
from gitkb.explore.pr.citations import cited_tickets
from gitkb.git.objects import patch_ids
from support import Repo


def rebase(author):
    author.git("switch", "-q", "main")
    author.commit("main moves on")
    author.git("rebase", "-q", "main", "feature")


def squash(author, count, message="One commit"):
    author.git("reset", "-q", "--soft", f"HEAD~{count}")
    author.git("commit", "-qm", message)
    return author.head()


def test_a_push_a_rewrite_and_a_rewind_are_told_apart(me, author):
    mine = me.repo.head()
    assert me("sync")["remote"] == "same"
    author.commit("fix: third", files={"c.py": "1\n2\n"})
    author.git("commit", "-q", "--allow-empty", "-m", "ci: again")
    synced = me("sync")
    assert synced["remote"] == "advanced"
    stats = [(commit["subject"], commit["stat"]) for commit in synced["commits"]]
    assert stats == [("fix: third", "1 file changed, 2 insertions(+)"), ("ci: again", "")]
    author.git("reset", "-q", "--hard", "HEAD~2")
    assert me("sync")["remote"] == "rewritten" and me.repo.head() == mine


def test_after_a_rebase_tickets_cite_the_new_commits_at_the_same_length(me, author):
    first, second = author.git("rev-parse", "HEAD~"), author.head()
    number = me.file(
        "Wrong constant", "P1", "--detail", f"From {first[:7]} to `{second}`", "--fix", f"Revert {first[:9]}"
    )
    me.prove(number)
    rebase(author)
    me.repo.git("gc", "-q", "--prune=now")
    new_first, new_second = author.git("rev-parse", "HEAD~"), author.head()
    assert me("sync")["remapped"] == {first: new_first, second: new_second}
    assert f"From {new_first[:7]} to `{new_second}`" in me.ticket_text(number)
    assert me("comment")["tickets"] == [number]


def test_a_ticket_filed_after_the_rewrite_was_noticed_is_remapped_too(me, author):
    old = author.head()
    rebase(author)
    me("sync")
    me.file("Wrong constant", "P2", "--detail", f"From {old[:8]}")
    synced = me("sync")
    assert (synced["remote"], synced["remapped"]) == ("same", {old: author.head()})


def test_after_a_squash_tickets_cite_the_commit_that_holds_the_change(me, author):
    kept = author.git("rev-parse", "HEAD~")
    overwritten = author.commit("fix: try three", files={"c.py": "c = 3\n"})
    last = author.commit("fix: four after all", files={"c.py": "c = 4\n"})
    me("sync")
    me.file("Wrong constant", "P2", "--detail", f"{kept[:8]} {overwritten[:8]} {last[:8]}")
    squashed = squash(author, 3)
    assert me("sync")["remapped"] == {overwritten: squashed, last: squashed}


def test_a_commit_of_only_a_binary_file_is_followed_into_a_squash(me, author):
    picture = author.commit("feat: add a logo", files={"logo.bin": "\0\1"})
    me("sync")
    me.file("The logo is blank", "P2", "--detail", picture[:8])
    squashed = squash(author, 2)
    assert me("sync")["remapped"] == {picture: squashed}


def test_an_amended_commit_is_followed_and_a_dropped_one_is_not_guessed_at(me, author):
    amended, dropped = author.git("rev-parse", "HEAD~"), author.head()
    number = me.file("Wrong constant", "P2", "--detail", f"{amended[:8]} and {dropped[:8]}")
    author.git("reset", "-q", "--hard", "HEAD~")
    new = author.commit("feat: first", "--amend", files={"a.py": "z = 9\n"})
    author.commit("feat: another b", files={"b.py": "something = 'else'\n"})
    synced = me("sync")
    assert (synced["remapped"], synced["lost"]) == ({amended: new}, [dropped])
    assert f"cites {dropped[:8]}, whose change is no longer" in me.said and dropped[:8] in me.ticket_text(number)


@pytest.mark.parametrize("object_format", ["sha1", "sha256"], ids=["pygit2", "git"])
def test_a_patch_id_survives_a_rebase(tmp_path, object_format):
    repo = Repo.create(tmp_path / "repo", f"--object-format={object_format}")
    root = repo.commit("Start")
    repo.git("switch", "-qc", "feature")
    old = repo.commit("Change", files={"a.py": "a = 1\n"})
    rebase(repo)
    new, other = repo.head(), repo.git("rev-parse", "main")
    empty = repo.commit_all("Nothing")
    ids = patch_ids(repo.project().repo, [root, old, new, other, empty])
    assert ids[old] == ids[new] and len(set(ids.values())) == 3 and empty not in ids


def test_a_commit_that_says_fixes_proposes_and_a_person_decides(me, author):
    fixed, mentioned, refuted = (me.file(title, "P1") for title in ("Crash", "Slow start", "Wrong total"))
    commit = author.commit("fix: guard the input\n\nFixes #0001 (P1) and #0003. Refs #0002, #55. Fixes #0999.")
    assert [(p["ticket"], p["commit"]) for p in me("sync")["proposals"]] == [(fixed, commit), (refuted, commit)]
    assert me.tickets()[fixed]["state"] == "active" and me("comment")["tickets"] == [mentioned]
    me("ticket", "move", refuted, "active")
    rebase(author)
    assert [(p["ticket"], p["commit"]) for p in me("sync")["proposals"]] == [(fixed, author.head())]
    author.git("reset", "-q", "--hard", "HEAD~")
    assert me("sync")["proposals"] == []


@pytest.mark.parametrize(
    ("message", "cited"),
    [
        ("Validate early. Fixes #0006 (P1).", {6: True}),
        ("fix: a\n\nfixed:\n#0006 (P1), #0007 / #0008 and #0009", dict.fromkeys([6, 7, 8, 9], True)),
        ("Refs #0009 (P1)", {9: False}),
        ("docs: samples (#issuecomment-1234567890 #0150 / #0171)", {150: False, 171: False}),
        ("Closes #55, #12345, other/repo#0006 and &#0007;", {}),
        ("This does not fix #0006, and only partially fixes #0007", {6: False, 7: False}),
        ('Revert "Guard the input, fixes #0006"', {6: False}),
        ("prefixes #0006", {6: False}),
    ],
)
def test_citations_take_exactly_four_digits(message, cited):
    assert cited_tickets(message) == cited


@given(st.lists(st.sampled_from(["Fixes", "not", "#", "0006", "12", " ", ",", "\n", "(P1)", "and"])).map("".join))
def test_a_citation_always_stands_in_the_message(message):
    assert all(f"#{number:04d}" in message for number in cited_tickets(message))


def test_a_sandbox_follows_the_pr_unless_its_edits_are_in_the_way(me, author):
    me("run", "--cat", 3, "--", "true")
    me("run", "--cat", 4, "--", "sh", "-c", "echo mine > a.py")
    author.commit("fix: a", files={"a.py": "theirs\n"})
    me("sync")
    me("run", "--cat", 3, "--", "grep", "theirs", "a.py")
    me("run", "--cat", 4, "--", "grep", "mine", "a.py")
    assert "stays at the old one" in me.said


def test_reset_moves_the_checkout_but_never_over_work(me, author):
    rebase(author)
    me.repo.write("a.py", "unsaved\n")
    assert "a.py has unsaved work" in me.refused("sync", "--reset")
    own = me.repo.commit_all("My own")
    assert f"holds {own[:10]}" in me.refused("sync", "--reset")
    me.repo.git("reset", "-q", "--hard", "HEAD~")
    assert me("sync", "--reset")["remote"] == "rewritten"
    assert (me.repo.head(), me.repo.git("branch", "--show-current")) == (author.head(), "feature")


def test_reset_leaves_a_branch_that_is_not_the_prs_where_it_is(me, author):
    me.repo.git("switch", "-q", "main")
    main = me.repo.head()
    me("sync", "--reset")
    assert me.repo.head() == author.head() and me.repo.git("rev-parse", "main") == main


def test_a_fix_that_was_reverted_no_longer_holds_its_ticket_back(me, author):
    number = me.file("Crash", "P1")
    author.commit("fix: guard the input\n\nFixes #0001")
    assert me("sync")["proposals"]
    author.git("revert", "--no-edit", "HEAD")
    assert me("sync")["proposals"] == [] and me("comment")["tickets"] == [number]


def test_a_fetch_from_a_server_that_has_gone_silent_ends(me, monkeypatch):
    monkeypatch.setitem(remote._UNATTENDED, "GIT_HTTP_LOW_SPEED_TIME", "1")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        me.repo.git("remote", "set-url", "origin", f"http://127.0.0.1:{silent.getsockname()[1]}/app.git")
        assert "cannot fetch 'feature'" in me.refused("sync")
