def lessons_on_the_branch(reviewer):
    return int(reviewer.repo.git("rev-list", "--count", "gitkb/lessons"))


def test_feedback_is_committed_at_once_to_an_orphan_branch_and_nowhere_else(me):
    head = me.repo.head()
    me.repo.write("a.py", "staged\n")
    me.repo.git("add", "a.py")
    given = me("feedback", "Always read\nthe CI warnings")
    assert given["commit"] == me.repo.git("rev-list", "gitkb/lessons")
    assert "[PATTERN] Always read the CI warnings" in me.repo.git("log", "--format=%(trailers)", "gitkb/lessons")
    assert me.repo.git("ls-tree", "gitkb/lessons") == ""
    assert me.repo.head() == head and me.repo.dirty() == "M  a.py"


def test_feedback_raised_four_times_in_any_words_is_advised_for_promotion(me):
    wordings = ["Always read the CI warnings", "Read the warnings in the CI log", "Always read the CI warnings"]
    ratings = [me("feedback", text)["theme"]["rating"] for text in wordings]
    assert ratings == ["best", "room to improve", "room to improve"]
    me("feedback", "Compare with peer projects early")
    me("next", "--sequential")
    assert "promoting to a core constraint" in me.text("feedback", "read the CI warnings!")
    table = [(row["times"], row["lag"], row["promote"]) for row in me("feedback")["themes"]]
    assert table == [(4, "1 iteration", True), (1, "same turn", False)]
    assert "| Always read the CI warnings | 4 |" in me.summary and "(raised 4 times)" in me.text("brief", "--cat", 1)


def test_a_theme_joins_unlike_wordings_and_opposites_stay_apart(me):
    me("feedback", "Do not ask me what is next", "--theme", "Keep looping")
    assert me("feedback", "Go on until the deadline", "--theme", "keep looping")["theme"]["times"] == 2
    me("feedback", "Run the slow integration tests")
    assert me("feedback", "Never run the slow integration tests")["theme"]["times"] == 1


def test_repeated_feedback_becomes_a_skill_candidate(me):
    for _ in range(3):
        me("feedback", "Always read the CI warnings")
    me.repo.gitkb("flush", "--from", "gitkb/lessons")
    assert [candidate["occurrences"] for candidate in me.repo.json("skills")["candidates"]] == [3]


def test_feedback_that_must_not_be_committed_is_refused(me):
    assert "1 to 2,000 characters" in me.refused("feedback", "x" * 2001)
    assert "1 to 2,000 characters" in me.refused("feedback", " ")
    assert "holds a secret" in me.refused("feedback", "Log in with ghp_" + "aB3dE5gH7jK9" * 3)
    assert me.repo.git("branch", "--list", "gitkb/lessons") == ""


def test_close_commits_each_resolved_serious_ticket_once(me):
    me("ticket", "move", me.file("Crash on empty input", "P0", "--detail", "[PATTERN] not a lesson"), "resolved")
    me("ticket", "move", me.file("A typo", "P3"), "resolved")
    late = me.file("Totals are doubled", "P1")
    assert me("close")["incidents"] == [1]
    assert me("close")["incidents"] == [] and lessons_on_the_branch(me) == 1
    me("ticket", "move", late, "resolved")
    assert lessons_on_the_branch(me) == 2
    assert len(me.repo.json("flush", "--from", "gitkb/lessons")["pages"]) == 2


def test_the_review_at_close_feeds_the_next_exploration(me):
    me("next", "--sequential")
    me("ticket", "move", me.file("Crash on empty input", "P0"), "resolved")
    me("ticket", "move", me.file("Two workers shared a port"), "methodology")
    for _ in range(2):
        me("close", "--keep", "Short briefs", "--problem", "A late start", "--try", "Give each worker its own port")
    keep, problem, to_try = me.summary.partition("## Keep / Problem / Try")[2].split("###")[1:]
    assert "Short briefs" in keep and "Category 1 (Static source reading) found P0 or P1: #0001" in keep
    assert "A late start" in problem and "Two workers shared a port" in problem
    assert to_try.count("its own port") == 1 and "Category 2 (PR, docs and CI) filed nothing" in to_try
    assert "## Ticket clusters (close-time snapshot)" in me.summary and "- Status: closed" in me.summary

    assert me("start", "pr-8", "--branch", "feature")["feedback"] == 1
    brief = me("next", "--sequential")["workers"][0]["brief"]
    assert "Give each worker its own port" in brief and "Crash on empty input" in brief


def test_a_brief_names_a_mistake_whose_lesson_the_reviewer_has_not_pulled(author, newcomer):
    author.git("switch", "-q", "main")
    author.commit("fix: tls\n\nKnowledge: [INCIDENT] Certificate checks were off\nGuard: verify=False\n")
    author.git("switch", "-qC", "feature")
    author.commit("feat: sync", files={"sync.py": "get(feed, verify=False)\n"})
    newcomer("start", "pr-7", "--branch", "feature")
    assert "- sync.py:1: this matches the guard" in newcomer("next", "--sequential")["workers"][0]["brief"]
