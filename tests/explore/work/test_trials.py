import re

import pytest


@pytest.fixture
def number(me):
    return me.file("Wrong constant", "P1", "--fix", "Use 2", "--detail", "It is 1.\n\n```sh\ncat a.py\n```")


def test_an_untouched_sandbox_proves_nothing_even_with_build_output(me, number):
    me.apply(r"printf '\0' > a.o")
    assert me("poc", number, "--", "true")["verdict"] == "unchanged"
    assert me("comment", "--anyway")["decision"] == "hold"


def test_a_comment_carries_the_reproduction_the_command_and_the_patch(me, number):
    me.apply("echo 'a = 2' > a.py; echo new > c.py; rm b.py; git add c.py")
    trial = me("poc", number, "--", "sh", "-c", "cat a.py $PWD/b.py; grep -q 2 a.py")
    assert (trial["verdict"], trial["without_patch"]["exit_code"]) == ("proven", 1)
    body = me("comment")["body"]
    shown = [
        "```sh\ncat a.py\n```",
        "grep -q 2 a.py",
        "-a = 1\n+a = 2",
        "fails without",
        "a = 1\nb = 2",
        "`Fixes #0001`",
    ]
    assert [text for text in shown if text not in body] == []
    assert me("run", "--cat", 1, "--", "git", "status", "-s")["excerpt"] == [" M a.py", " D b.py", "A  c.py"]


def test_a_command_that_passes_either_way_only_builds(me, number):
    me.apply("seq 9000 > a.py")
    assert me("poc", number, "--", "true")["verdict"] == "builds"
    body = me("comment")["body"]
    assert "only builds" in body and "is cut here" in body and "fails without" not in body and len(body) < 8000


def test_a_missing_test_or_dependency_is_not_taken_for_the_fault(me, number):
    me.repo.write(".git/info/exclude", ".local\ninstalled\n")
    me.apply("touch installed; echo 'test -f installed' > check.sh")
    assert me("poc", number, "--", "sh", "check.sh")["verdict"] == "builds"
    me.apply("echo 'a = 2' > a.py")
    assert me("poc", number, "--", "sh", "check.sh")["verdict"] == "builds"
    me.apply("echo 'grep -q 2 a.py' > check.sh")
    assert me("poc", number, "--", "sh", "check.sh")["verdict"] == "proven"


@pytest.mark.parametrize(("pushed", "verdict"), [("mended\n", "fixed"), ("other\n", "stale")])
def test_a_trial_is_repeated_on_the_new_head(me, author, pushed, verdict):
    number = me.file("Wrong constant", "P1", "--fix", "Mend it", "--location", "a.py:1")
    me.prove(number)
    author.commit("Change it", files={"a.py": pushed})
    assert f"gitkb explore recheck {number}" in me.text("sync")
    trial = me("recheck", number)
    assert (trial["verdict"], trial["unchecked"]) == (verdict, True)
    assert me("comment", "--anyway")["decision"] == "hold"


def test_a_trial_that_still_shows_the_fault_lifts_the_hold(me, author):
    number = me.file("Wrong constant", "P1", "--fix", "Mend it", "--location", "b.py")
    me.prove(number)
    author.commit("Change it", files={"b.py": "b = 3\n"})
    assert me("sync")["touched"] == [number] and me("comment")["decision"] == "hold"
    assert me("recheck", number)["verdict"] == "proven"
    assert author.head()[:10] in me("comment")["body"]


def test_what_a_build_or_an_earlier_trial_wrote_is_no_patch(me, number):
    me.apply("mkdir -p build/lib; cp a.py build/lib; echo ok | tee make.log coverage.xml uv.lock")
    for _ in range(3):
        assert me("poc", number, "--", "sh", "-c", "date +%N > generated.py")["verdict"] == "unchanged"
    assert "left out of the patch" in me.said and "coverage.xml" in me.said
    me.apply("echo 'load(\"units.json\")' > a.py; echo {} > units.json; git add uv.lock")
    patch = me.repo.read(me("poc", number, "--", "true")["patch"])
    assert re.findall(r"\+\+\+ b/(.*)", patch) == ["a.py", "units.json", "uv.lock"]


def test_a_command_that_cannot_run_twice_proves_nothing(me, number):
    me.apply("echo 'a = 2' > a.py")
    assert me("poc", number, "--", "mkdir", "once")["verdict"] == "builds"
    assert "failed with the patch too" in me.said and "fails without" not in me("comment")["body"]


def test_the_fix_of_another_ticket_is_not_shown_as_this_one(me, number):
    me.prove(me.file("Another fault", "P2", "--fix", "Mend it"))
    assert me("poc", number, "--", "true")["verdict"] == "borrowed"
    assert "holds the fix of #0002" in me.said and me("comment")["decision"] == "hold"


def test_a_fix_that_the_worker_committed_follows_the_pr(me, author, number):
    me.apply("echo 'a = 2' > a.py; git commit -qam Mend")
    author.commit("Change another file", files={"b.py": "b = 3\n"})
    me("sync")
    assert me("poc", number, "--", "grep", "-q", "2", "a.py")["verdict"] == "proven"
    assert author.head()[:10] in me("comment")["body"]


def test_a_push_that_took_the_patch_with_its_test_holds_the_ticket(me, author, number):
    me.apply("echo 'a = 2' > a.py; echo 'grep -q 2 a.py' > test_a.sh")
    me("poc", number, "--", "sh", "test_a.sh")
    author.commit("Take the patch", files={"a.py": "a = 2\n", "test_a.sh": "grep -q 2 a.py\n"})
    assert me("sync")["touched"] == []
    assert me("recheck", number)["verdict"] == "fixed"
    assert me("comment", "--anyway")["decision"] == "hold"


@pytest.mark.parametrize("command", ["sh -e check.sh", "true && env A=1 sh ./check.sh"])
def test_a_new_script_stays_wherever_the_command_runs_it(me, number, command):
    me.apply("echo true > check.sh")
    assert me("poc", number, "--", "sh", "-c", command)["verdict"] == "builds"


def test_a_new_file_is_the_fix_unless_it_only_feeds_the_command(me, number):
    me.apply("echo 'c = 3' > 時間.py")
    assert me("poc", number, "--", "grep", "-q", "3", "時間.py")["verdict"] == "proven"
    assert "+++ b/時間.py" in me("comment")["body"]
    me.apply("echo 'a = 2' > a.py")
    assert me("poc", number, "--", "grep", "-q", "3", "時間.py")["verdict"] == "builds"
