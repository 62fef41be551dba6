import json
import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitkb.explore.books.latency import band_of
from gitkb.explore.pr import posting
from gitkb.explore.workspace.github import _documents


def post_one(reviewer, title, severity="P1", *flags):
    number = reviewer.file(title, severity, *flags)
    assert reviewer("comment", "--post")["tickets"] == [number]
    reviewer("next")
    return number


def test_serious_tickets_are_bundled_worst_first_and_minor_ones_stay_tickets(me):
    me("next")
    me.file("A comment is stale", "P3")
    assert me("comment")["decision"] == "hold"
    me.file("Wrong total", "P1", "--location", "a.py:1", "--detail", "It sums twice.\n\nA long trace.")
    me.file("Crash at start", "P0", "--fix", "No fix exists: upstream forbids it")
    draft = me("comment")
    assert (draft["decision"], draft["tickets"], draft["url"]) == ("post", [3, 2], None)
    assert draft["body"].split("\n\n") == [
        "## Iter 1 exploration — P0/P1 cluster (2 issues)",
        *("### #0003 — Crash at start", "**P0**", "**Fix proposal**", "No fix exists: upstream forbids it"),
        *("### #0002 — Wrong total", "**P1** · `a.py:1`", "It sums twice.", "A long trace."),
        "Write `Fixes #0003` in the message of the commit that fixes it, and likewise for the others."
        " That ties the commit to the finding.\n",
    ]
    assert me("comment") == draft and "no PR number" in me.refused("comment", "--post")
    me.configure('language = "ja"')
    assert me("comment")["body"].startswith("## Iter 1 探索 — P0/P1 課題 2 件\n")


def test_a_fix_proposal_is_held_until_a_poc_passes_for_that_very_proposal(me):
    number = me.file("Crash on empty input", "P1", "--fix", "Return early")
    me("poc", number, "--", "false", status=1)
    assert "no passing PoC" in me("comment", "--anyway")["reason"]
    me.prove(number)
    assert "tried in a sandbox" in me("comment")["body"]
    me("ticket", "edit", number, "--fix", "Raise instead")
    assert me("comment")["decision"] == "hold"


def test_a_comment_leaks_no_secret_notifies_nobody_and_fits(me):
    token = "ghp_" + "aB3dE5gH7jK9" * 3
    me.file("@Preview breaks <script>", "P0", "--detail", f"`@Preview` logs {token} for dev@example.com")
    for n in range(45):
        me.write_ticket(f"01{n:02d}-x.md", f"# 01{n:02d}. Finding {n}\n## Severity\nP1\n## Detail\n{'word ' * 400}")
    draft = me("comment")
    assert token not in draft["body"] and "@&#8288;Preview breaks \\<script>" in draft["body"]
    assert "`@Preview`" in draft["body"] and "dev@example.com" in draft["body"]
    assert len(draft["body"]) < 65_536 and len(draft["tickets"]) + len(draft["held"]) == 46 and draft["held"]


def test_no_part_of_a_comment_names_a_folder_of_this_machine(on_pr):
    file = on_pr.folder / "tmp/iter1-cat1/a.py"
    number = on_pr.file(f"{file} crashes", "P1")
    assert "— a.py crashes" in on_pr("comment", "--post")["body"]
    assert "Only a.py does" in on_pr("comment", "--correct", number, "--text", f"Only {file} does")["body"]


def test_a_draft_sends_nothing_and_an_iteration_has_one_comment(on_pr, github):
    on_pr.file("Crash on empty input", "P1")
    draft = on_pr("comment")
    assert github.posted == []
    posted = on_pr("comment", "--post")
    assert github.posted[0].startswith(draft["body"]) and posted["url"] in on_pr.summary
    late = on_pr.file("Totals are doubled", "P0")
    assert on_pr("comment", "--post")["reason"] == "this iteration has had its comment"
    assert on_pr("comment", "--anyway")["tickets"] == [late]
    on_pr("next")
    on_pr.file("Crashes on empty input", "P1")
    assert on_pr("comment", "--post")["tickets"] == [late] and len(github.posted) == 2


def test_the_twelfth_comment_is_the_last_and_the_ninth_enters_the_warning_zone(on_pr, github):
    for n in range(7):
        github.say(f"From an earlier exploration\n<!-- gitkb-explore {n:016x} -->", "reviewer")
        github.say("Other people's comments do not count")
    reasons = []
    for n in range(5):
        on_pr.file(f"Crash in module {n}", "P0")
        reasons.append(on_pr("comment", "--post", "--anyway")["reason"])
    assert ["warning zone" in reason for reason in reasons] == [False, True, True, True, True]
    on_pr.file("Yet another crash", "P0")
    assert on_pr("comment", "--post", "--anyway")["decision"] == "stop"
    assert on_pr("comment", "--post", "--correct", 1, "--text", "Wrong")["decision"] == "stop"
    assert len(github.posted) == 12


def test_what_somebody_said_on_any_page_is_not_repeated(on_pr, github):
    for n in range(230):
        github.say(f"Remark {n} about naming.")
    earlier = github.say("Thanks! One thing though: I saw that the parser crashes on empty input files, on Linux.")
    github.say("Large uploads seem to ignore our retry budget here", on=github.line_comments)
    github.say("The exporter does not drop the header row.")
    repeat, _ = on_pr.file("Parser crashes on empty input", "P1"), on_pr.file("Uploads ignore the retry budget", "P1")
    opposite = on_pr.file("The exporter drops the header row", "P1")
    decision = on_pr("comment", "--post")
    assert decision["tickets"] == [opposite]
    assert decision["held"][0] == {"ticket": repeat, "reason": f"it repeats {earlier['html_url']}"}


@pytest.mark.parametrize("failure", ["before", "after"])
def test_a_retry_after_a_failed_post_never_posts_twice(on_pr, github, pass_time, failure):
    on_pr.file("Crash on empty input", "P1")
    github.fail_post = failure
    assert "never posts it twice" in on_pr.refused("comment", "--post")
    pass_time(minutes=1)
    on_pr("comment", "--post")
    on_pr("next")
    assert on_pr("comment", "--post")["decision"] == "hold"
    assert len(github.posted) == len(on_pr("status")["comments"]) == 1


def test_a_prompt_retry_waits_for_a_post_that_is_still_on_its_way(on_pr, github, monkeypatch):
    on_pr.file("Crash on empty input", "P1")
    github.fail_post = "after"
    monkeypatch.setattr(posting, "_IN_FLIGHT_SECONDS", 3600)
    on_pr.refused("comment", "--post")
    late = github.comments.pop()
    monkeypatch.setattr(posting, "time", SimpleNamespace(sleep=lambda _: github.comments.append(late)))
    assert on_pr("comment", "--post")["decision"] == "hold" and "may still arrive" in on_pr.said
    assert github.comments == [late]


def test_the_comment_goes_to_the_repositorys_host_and_not_to_the_default_one(on_pr, github, monkeypatch):
    monkeypatch.delenv("GH_HOST")
    Path(github.environment["GH_CONFIG_DIR"], "hosts.yml").write_text("default.invalid:\n  user: reviewer\n")
    on_pr.file("Crash on empty input", "P1")
    on_pr("comment", "--post")
    assert github.hosts == {"gh.invalid"} and len(github.posted) == 1


@pytest.mark.parametrize(
    ("refusal", "message"),
    [
        ((403, "API rate limit exceeded for user ID 1."), "rate limit was reached"),
        ((429, "Too many requests"), "rate limit was reached"),
        ((401, "Bad credentials"), "gh auth login"),
        ((404, "Not Found"), "check --pr"),
    ],
)
def test_when_github_refuses_a_draft_still_works_and_nothing_is_posted(on_pr, github, refusal, message):
    on_pr.file("Crash on empty input", "P1")
    github.refuse = refusal
    assert message in on_pr.refused("comment", "--post")
    assert on_pr("comment")["decision"] == "post" and "comments were not read" in on_pr.said
    assert all(method == "GET" for method, _ in github.requests)
    github.refuse = None
    assert on_pr("comment", "--post")["url"]


def test_a_missing_login_is_named(on_pr, github, monkeypatch):
    on_pr.file("Crash on empty input", "P1")
    monkeypatch.delenv("GH_ENTERPRISE_TOKEN")
    for name in ("GITHUB_TOKEN", "GITHUB_ENTERPRISE_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    assert "gh auth login" in on_pr.refused("comment", "--post") and github.posted == []


def test_without_gh_everything_local_works(newcomer, tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/git").symlink_to(shutil.which("git"))
    monkeypatch.setitem(os.environ, "PATH", str(tmp_path / "bin"))
    newcomer("start", "pr-7", "--branch", "feature", "--pr", 7)
    newcomer.file("Crash on empty input", "P1")
    assert newcomer("comment")["decision"] == "post" and newcomer("sweep", "hello")["sweeps"][1]["result"] == "skipped"
    assert "gh CLI is not on PATH" in newcomer.refused("comment", "--post")


def test_a_correction_is_a_comment_of_its_own_and_is_posted_once(on_pr, github, pass_time):
    number = on_pr.file("Crash on empty input", "P1")
    correct = ("comment", "--post", "--correct", number, "--text", "It happens on Windows only.")
    assert "nothing to correct" in on_pr.refused(*correct)
    url = on_pr("comment", "--post")["url"]
    github.fail_post = "after"
    on_pr.refused(*correct)
    pass_time(minutes=1)
    assert on_pr(*correct)["reason"] == "this correction is posted already"
    assert len(github.posted) == 2 and f"This corrects {url}\n\nIt happens on Windows only." in github.posted[1]


def test_a_posted_claim_that_stops_being_true_is_corrected(on_pr, github):
    disproved = on_pr.file("Wrong total", "P1", "--fix", "Round first")
    demoted, outside, fixed = (on_pr.file(title, "P1") for title in ("Slow start", "Mirror is down", "Crash"))
    on_pr.prove(disproved)
    on_pr("comment", "--post")
    on_pr("ticket", "edit", disproved, "--fix", "Round last")
    on_pr("ticket", "rate", demoted, "P3")
    on_pr("ticket", "move", outside, "non-pr")
    on_pr("ticket", "move", fixed, "resolved")
    correction = on_pr("comment", "--post")
    assert (correction["kind"], correction["tickets"]) == ("correction", [disproved, demoted, outside])
    said = ["fix proposal is withdrawn", "P1 → **P3**", "finding is withdrawn"]
    assert all(text in correction["body"] for text in said) and "Round last" not in correction["body"]
    assert on_pr("comment", "--post")["decision"] == "hold"

    on_pr("next")
    on_pr("ticket", "rate", demoted, "P0")
    on_pr("ticket", "move", outside, "active")
    assert on_pr("comment", "--post")["tickets"] == [demoted, outside]


@pytest.mark.usefixtures("stopped_clock")
def test_latency_runs_from_our_post_to_the_first_reaction_and_steers_the_policy(on_pr, github, pass_time):
    post_one(on_pr, "Crash on empty input")
    pass_time(minutes=5)
    github.say("Coverage rose", "coverage[bot]")
    github.say("Also see this", "reviewer")
    on_pr("sync")
    assert on_pr("status")["latency"]["band"] == "none"
    pass_time(hours=10)
    github.say("Looking")
    pass_time(hours=30)
    github.say("Done")
    on_pr.file("Totals are doubled", "P1")
    assert "lone P1 waits" in on_pr("comment")["reason"] and "10 h 5 min (quiet)" in on_pr.summary

    on_pr.file("Uploads hang", "P1")
    on_pr("comment", "--post")
    pass_time(minutes=40)
    github.say("On it", on=github.line_comments)
    on_pr("sync")
    latency = on_pr("status")["latency"]
    assert latency["band"] == "active" and latency["sharp_fall"] and "consider closing" in latency["advice"]


def test_a_commit_that_cites_a_posted_ticket_is_a_reaction(on_pr, author, github):
    post_one(on_pr, "Crash on empty input")
    later = f"{int(on_pr.folder.stat().st_mtime) + 2 * 3600} +0000"
    author.git("commit", "--allow-empty", "-qm", "Refs #0001", env={"GIT_COMMITTER_DATE": later})
    on_pr("sync")
    assert on_pr("status")["latency"]["band"] == "normal"


def test_the_four_bands_and_their_bounds():
    waits = [0, 3599, 3600, 10_799, 10_800, 32_399, 32_400, None]
    assert list(map(band_of, waits)) == ["active", "active", "normal", "normal", "busy", "busy", "quiet", "none"]


@given(st.lists(st.lists(st.fixed_dictionaries({"body": st.text('][\n"x')}))), st.sampled_from(["", "\n"]))
def test_pages_are_read_however_gh_joins_them(pages, separator):
    assert list(_documents(separator.join(map(json.dumps, pages)))) == pages
