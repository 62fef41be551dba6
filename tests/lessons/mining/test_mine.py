import time

import pexpect

from support import Repo

WHY = "It served stale prices after a sale."
REVERTED = f'Reverted "Cache prices": {WHY}'
DIRECTIVE, CONSTRAINT = "Keep the retry handler broad", "The provider allows ten calls a minute"


def proposed(repo, *flags):
    return {lesson["text"]: lesson for lesson in repo.json("mine", *flags)["lessons"]}


def revert_with_reason(repo):
    repo.commit("Add prices", files={"shop/prices.py": "price = fetch()\n"})
    culprit = repo.commit("Cache prices", files={"shop/prices.py": "price = cached()\n"})
    repo.git("revert", "--no-commit", culprit)
    repo.git("commit", "-m", 'Revert "Cache prices"', "-m", f"This reverts commit {culprit}.", "-m", WHY)
    return repo.head()


def record_two(repo):
    repo.commit(f"Retry calls\n\nConstraint: {CONSTRAINT}\nDirective: {DIRECTIVE}\n")
    return [lesson["id"] for lesson in proposed(repo).values()]


def test_a_repository_that_never_met_gitkb_gets_a_page_with_the_original_commit(plain):
    commit = revert_with_reason(plain)
    plain.commit("Something else")
    plain.git("revert", "--no-edit", "HEAD")
    before, (lesson,) = plain.head(), proposed(plain).values()
    assert (lesson["text"], lesson["type"], lesson["sources"][0]["commit"]) == (REVERTED, "incident", commit)
    assert lesson["id"] in plain.gitkb("mine").stdout and (plain.head(), plain.dirty()) == (before, "")

    result = plain.json("mine", "--accept", lesson["id"][:7])
    assert result["lessons"] == [lesson] and result["commit"] == plain.head() and plain.dirty() == ""
    assert commit in plain.read(*result["pages"]) and proposed(plain) == {}
    assert [hit["path"] for hit in plain.json("context", "shop/prices.py")["hits"]] == result["pages"]
    assert plain.json("lint")["findings"] == []


def test_a_revert_that_removed_a_file_comes_back_for_that_file_without_doubt(plain):
    plain.git("revert", "--no-commit", plain.commit("Cache prices", files={"shop/cache.py": "cache = {}\n"}))
    plain.git("commit", "-m", 'Revert "Cache prices"', "-m", WHY)
    plain.gitkb("mine", "--yes")
    (hit,) = plain.json("context", "shop/cache.py")["hits"]
    assert "paths: [shop/cache.py]" in plain.page_text() and hit["doubts"] == []


def test_a_proposal_is_not_pending(repo):
    record_two(repo)
    assert repo.pending() == [] and repo.json("flush")["pages"] == []


def test_a_discard_and_an_edit_are_remembered_by_every_clone(plain):
    first, second = record_two(plain)
    plain.gitkb("mine", "--discard", first, "--edit", second, "--text", "[INCIDENT:api] We hit the rate limit")
    assert [page.name[:13] for page in plain.pages()] == ["incident-api-"]
    assert proposed(plain.clone("other")) == {}
    assert "'gitkb mine' shows the ids" in plain.gitkb("mine", "--accept", first, status=1).stderr


def test_yes_accepts_what_is_within_the_limit_and_not_decided_otherwise(plain):
    _, second = record_two(plain)
    revert_with_reason(plain)
    plain.gitkb("mine", "--yes", "--limit", "1")
    assert DIRECTIVE in plain.page_text() and list(proposed(plain)) == [CONSTRAINT, REVERTED]
    plain.gitkb("mine", "--yes", "--discard", second)
    assert WHY in plain.page_text() and CONSTRAINT not in plain.page_text()
    assert plain.json("mine", "--yes")["commit"] is None


def test_the_most_telling_come_first(plain):
    culprit = plain.head()
    undone = plain.commit("Pool\n\nDirective: Share one pool")
    plain.plant(
        f'Revert "Pool"\n\nThis reverts commit {undone}.',
        f'Revert "Batch writes"\n\nThis reverts commit {"1a" * 20}.\n\nIt caused data loss.',
        "Once\n\nConstraint: Builds run offline",
        "Twice\n\nConstraint: Builds run offline",
        "Later\n\nConstraint: Logs are kept a week",
        f"Mend the count\n\nFixes: {culprit}",
        f"Mend a typo\n\nFixes: {culprit}",
    )
    assert list(proposed(plain)) == [
        "Builds run offline",
        'Reverted "Batch writes": It caused data loss.',
        "Logs are kept a week",
        "Share one pool",
        "Mend the count",
    ]


def test_fixes_must_look_like_a_commit(plain):
    plain.plant(*(f"Mend the ticket\n\nFixes: {ticket}" for ticket in ("20250131", "DE123456", "defaced page")))
    plain.plant("Mend the rebased one\n\nFixes: 1a2b3c4d5e6f")
    assert list(proposed(plain)) == ["Mend the rebased one"]


def test_a_tagged_commit_needs_no_guess(repo):
    repo.commit(f"Mend it\n\nIt was slow.\n\nFixes: {repo.head()}\nKnowledge: [INCIDENT] The index was missing")
    assert proposed(repo) == {}


def test_since_takes_a_date_or_a_revision_and_sees_past_a_wrong_clock(plain):
    for year, text in [(2020, "Old rule"), (2024, "New rule"), (2001, "Skewed rule")]:
        dates = dict.fromkeys(["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"], f"{year}-06-01T12:00:00Z")
        plain.git("commit", "--allow-empty", "-m", "s", "-m", f"Directive: {text}", env=dates)
    for date in ("2024", "2024-05", "2024/1/1", "2024-01-01", "2024-06-01T11:00:00Z"):
        assert list(proposed(plain, "--since", date)) == ["New rule"]
    assert list(proposed(plain, "--since", "HEAD~")) == ["Skewed rule"]
    plain.git(
        "commit", "--allow-empty", "-ms", "-mWarn: Fresh rule", env={"GIT_AUTHOR_DATE": f"{time.time():.0f} +0000"}
    )
    for when in ("2 weeks ago", "last month"):
        assert list(proposed(plain, "--since", when)) == ["Fresh rule"]
    assert "neither a date nor a revision" in plain.gitkb("mine", "--since", "2024-13-45", status=1).stderr


def test_bad_messages_are_named_and_stop_nothing(plain):
    token = "ghp_" + "aB3dE6gH9jK2" * 3
    huge = "Huge\n\nDirective: Too much to read\n\n" + "word " * 220_000
    long = "Long\n\nDirective: " + "word " * 2000
    plain.plant(f"Leak\n\nWarn: Sign in with {token}", huge, long, b"Latin\n\nWarn: The caf\xe9 is shut")
    done = plain.gitkb("mine", "--yes")
    assert "holds a secret" in done.stderr and "over the limit of 1 MiB" in done.stderr
    assert token not in done.output + plain.page_text() and len(plain.pages()) == 2 and "word…" in plain.page_text()


def test_an_empty_or_shallow_repository_says_so(plain, tmp_path):
    assert "Nothing to propose" in Repo.create(tmp_path / "empty").gitkb("mine").stdout
    record_two(plain)
    assert "--unshallow" in plain.clone("shallow", "--depth=1").gitkb("mine").stderr


def test_a_terminal_asks_about_each_and_an_interrupt_keeps_the_answers(plain):
    record_two(plain)
    terminal = plain.terminal("mine")
    for text, keys in [(DIRECTIVE, "\r"), (CONSTRAINT, "\x03")]:
        terminal.expect_exact(text)
        terminal.expect_exact("Quit")
        terminal.send(keys)
    terminal.expect_exact("1 accepted")
    terminal.expect(pexpect.EOF)
    assert DIRECTIVE in plain.page_text() and list(proposed(plain)) == [CONSTRAINT]


def test_a_teams_own_trailers_are_captured_once_they_are_mapped(repo):
    record_two(repo)
    repo.configure('[trailers]\nGotcha = "incident"\nDirective = "pattern"')
    repo.commit("Mend the import\n\ngotcha: The export has a byte order mark\n")
    assert "- [INCIDENT] The export has a byte order mark" in repo.read(".gitkb/buffer.md")
    assert repo.pending() == [DIRECTIVE, "The export has a byte order mark"] and list(proposed(repo)) == [CONSTRAINT]
    assert len(repo.json("flush")["pages"]) == 2


def test_a_merge_that_restates_the_subject_of_a_fix_is_not_proposed_beside_it(plain):
    subject = "fix deadlock when the queue is empty"
    plain.commit("Start", files={"queue.py": "send()\n"})
    plain.git("switch", "-c", "side")
    fix = plain.commit(f"{subject}\n\nThe lock was kept, so the next writer hung.", files={"queue.py": "unlock()\n"})
    plain.git("switch", "-")
    plain.git("merge", "--no-ff", "side", "-m", f"Merge pull request #3 from shop/side\n\n{subject}")
    assert [lesson["sources"][0]["commit"] for lesson in proposed(plain).values()] == [fix]
