def test_a_brief_shows_the_angles_the_last_result_and_the_conversation(on_pr, github):
    github.description = "Adds durations."
    github.say("Mind the leap second")
    on_pr("covered", "--cat", 1, "negative durations")
    on_pr.file("Wrong constant")
    brief = on_pr("next")["workers"][0]["brief"]
    shown = [
        "- negative durations (iteration 1)",
        "filed #0001.",
        "Adds durations.",
        "maintainer: Mind the leap second",
    ]
    assert [text for text in shown if text not in brief] == []
    assert "1 to 500" in on_pr.refused("covered", "--cat", 1, " ")


def test_the_loop_goes_on_until_every_category_has_slowed_down(me):
    me.configure('dry_iterations = 1\ncategories = { 2 = "", 3 = "", 4 = "", 5 = "" }')
    me("next")
    me.file("A typo")
    assert "no slowing down in cat1" in me("next")["reason"]
    assert me("next")["action"] == "stop"


def test_the_summary_proposes_follow_up_prs(me):
    me.file("Errors vanish", "P2", "--family", "C-3", "--location", "a.py:1")
    assert "### C-3 silent failure\n\n- #0001 P2 Errors vanish\n\nFiles: `a.py`" in me.summary


def test_the_sweep_knows_a_changelog_by_its_other_names(me, author):
    author.commit("Add notes", files={"CHANGES.rst": "Durations.\n", "src/history.py": ""})
    me("sync")
    sweeps = {each["check"]: each["detail"] for each in me("sweep", "durations")["sweeps"]}
    assert sweeps["changelog"] == "there is CHANGES.rst" and "is in CHANGES.rst" in sweeps["docs"]
