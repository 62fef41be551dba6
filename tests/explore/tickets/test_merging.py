def test_a_ticket_on_the_same_line_draws_a_warning_and_merges_without_loss(me, author):
    first = me.file("An hour is short", "P2", "--location", "a.py:1-4", "--detail", "Seen by reading.")
    flags = ["--location", "./a.py:3", "--detail", "Seen by running.", "--fix", "Use 3600"]
    second = me.file("The multiplier is off", "P1", *flags)
    assert f"ticket merge {second} {first}" in me.said
    assert me("ticket", "clusters")["same_line"] == [[first, second]]
    me.prove(second)
    written = me.ticket_text(second).splitlines()[1:]
    me("ticket", "merge", second, first)
    (left,) = me.tickets().values()
    assert (left["severity"], left["detail"], left["fix"]) == ("P1", "Seen by reading.", "Use 3600")
    assert all(line in me.ticket_text(first) for line in [*written, "The multiplier is off"])
    assert "fails without" in me("comment")["body"]
    assert "was merged into #0001" in me.refused("ticket", "rate", second, "P0")
    assert "into itself" in me.refused("ticket", "merge", first, first)
    author.commit("Mend it\n\nFixes #0002")
    assert [each["ticket"] for each in me("sync")["proposals"]] == [first]


def test_what_was_posted_is_not_posted_again_after_a_merge(on_pr):
    posted = on_pr.file("An hour is short", "P1")
    on_pr("comment", "--post")
    on_pr("ticket", "merge", posted, on_pr.file("The multiplier is off", "P1"))
    assert on_pr("comment", "--anyway")["decision"] == "hold"


def test_a_title_and_the_locations_can_be_changed(me):
    number = me.file("Vague", "P2", "--location", "a.py:1")
    edited = me("ticket", "edit", number, "--title", "An *hour* is short", "--location", "b.py:2")
    assert (edited["title"], edited["locations"]) == ("An *hour* is short", ["b.py:2"])
    assert "1 to 300" in me.refused("ticket", "edit", number, "--title", " ")


def test_the_line_of_a_posted_ticket_draws_a_warning_at_an_edit_and_at_the_comment(on_pr):
    on_pr.file("An hour is short", "P1", "--location", "a.py:1")
    on_pr("comment", "--post")
    on_pr("ticket", "edit", on_pr.file("The multiplier is off", "P1"), "--location", "a.py:1")
    assert "ticket merge 2 1" in on_pr.said
    on_pr("comment", "--anyway")
    assert "#0001, #0002 are on the same line" in on_pr.said
