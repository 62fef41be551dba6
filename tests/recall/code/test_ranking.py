import json
import shutil

from gitkb import KnowledgeBase

STAGES = ["parse", "check", "store"]


def pipeline(guarded):
    lines = []
    for stage in STAGES:
        lines += [f"def {stage}(batch):", *(f"    batch.apply('{stage}', step={n})" for n in range(30))]
        if stage in guarded:
            lines.append(f"    batch.verify('{stage} is complete')")
    return "\n".join(lines) + "\n"


def crowd(repo):
    repo.commit("Add the pipeline", files={"flow.py": pipeline([])})
    for count, text in enumerate(["Rows went missing", "Totals were wrong", "Disks filled up"], start=1):
        repo.learn(text, files={"flow.py": pipeline(STAGES[:count])})


def first(repo, *paths, **options):
    hit = KnowledgeBase.open(repo.path).context(paths, **options)[0]
    return hit.text, hit.why


def test_lines_are_found_after_the_file_has_grown_and_moved(plain):
    crowd(plain)
    plain.git("mv", "flow.py", "jobs.py")
    plain.commit("Move", files={"jobs.py": "import os\n" * 5 + pipeline(STAGES)})
    assert first(plain, "jobs.py:37") == ("Rows went missing", "these are its lines, at jobs.py:37")
    assert first(plain, "jobs.py:64-66") == ("Totals were wrong", "its code is close by, at jobs.py:69")
    (plain.path / "jobs.py").write_text("import os\n" * 5 + pipeline(["parse", "store"]))
    assert first(plain, diff="HEAD") == ("Totals were wrong", "you are changing its lines, at jobs.py:69")
    both = KnowledgeBase.open(plain.path).context(["jobs.py:37"], diff="HEAD")
    assert {hit.why for hit in both[:2]} == {
        "these are its lines, at jobs.py:37",
        "you are changing its lines, at jobs.py:69",
    }


def test_an_agents_ranged_read_brings_the_nearest_first(plain):
    plain.configure("[agent]\nwait_seconds = 8")
    crowd(plain)
    read = {"file_path": str(plain.path / "flow.py"), "offset": 60, "limit": 4}
    event = {"hook_event_name": "PreToolUse", "session_id": "s", "cwd": str(plain.path), "tool_name": "Read"}
    plain.gitkb("context", "flow.py:1")
    said = plain.gitkb("agent", "hook", stdin=json.dumps({**event, "tool_input": read})).stdout
    assert said.index("Totals were wrong") < said.index("Disks filled up")


def test_a_line_may_be_named_as_git_or_a_forge_does_and_one_that_is_not_there_is_said_to_be(plain):
    crowd(plain)
    for place in ("flow.py:30,33", "flow.py#L32", "flow.py#L30-L33", "flow.py:32:5:"):
        assert first(plain, place) == ("Rows went missing", "these are its lines, at flow.py:32")
    for place in ("flow.py:900", "flwo.py:1"):
        assert "found no such line in fl" in plain.gitkb("context", place).stderr


def test_writing_a_whole_file_changes_only_the_lines_that_differ(plain):
    crowd(plain)
    plain.configure("[agent]\nwait_seconds = 8\n")
    content = "import os\n" + pipeline(STAGES).replace("store is complete", "store is whole")
    event = {"hook_event_name": "PreToolUse", "cwd": str(plain.path), "tool_name": "Write"}
    event["tool_input"] = {"file_path": "flow.py", "content": content}
    said = plain.gitkb("agent", "hook", stdin=json.dumps(event)).stdout
    assert said.count("you are changing its lines") == 1 and "changing its lines, at flow.py:96" in said


def test_a_sweep_speaks_only_near_its_own_lines(plain):
    names = [f"m{n}.py" for n in range(32)]
    plain.commit("Add", files=dict.fromkeys(names, pipeline([])))
    plain.learn("Rows went missing", files=dict.fromkeys(names, pipeline(["parse"])))
    assert first(plain, "m7.py:32")[0] == "Rows went missing"
    assert KnowledgeBase.open(plain.path).context(["m7.py:80"]) == []
    assert first(plain, "m7.py:27") == ("Rows went missing", "its code is close by, at m7.py:32")


def test_a_sweep_that_moves_files_has_not_written_their_lines(plain):
    plain.commit("Add", files={f"old/m{n}.py": pipeline([]) + f"number = {n}\n" for n in range(32)})
    plain.git("mv", "old", "new")
    plain.learn("Keep the modules together")
    assert KnowledgeBase.open(plain.path).context(["new/m7.py:3"]) == []


def test_a_keyword_is_found_when_it_is_asked_for(plain):
    plain.learn("Open files in a with block")
    plain.learn("Drain the pool first")
    base = KnowledgeBase.open(plain.path)
    assert [hit.text for hit in base.search("with")] == ["Open files in a with block"]
    assert [hit.text for hit in base.search("trouble with the pool")] == ["Drain the pool first"]


def test_a_line_added_by_hand_follows_its_file_without_the_cache(repo):
    repo.commit("Add", files={"flow.py": pipeline([])})
    repo.gitkb("buffer")
    with (repo.path / ".gitkb/buffer.md").open("a") as buffer:
        buffer.write("- [PATTERN] Keep flow.py free of state\n")
    repo.git("mv", "flow.py", "jobs.py")
    repo.git("commit", "-qm", "Move")
    shutil.rmtree(repo.path / ".git/gitkb")
    assert first(repo, "jobs.py") == ("Keep flow.py free of state", "about jobs.py (once flow.py)")


def test_a_twin_pages_files_do_not_depend_on_when_it_was_indexed(plain):
    plain.learn("Drain the pool first", files={"one.py": "one = 1\n"})
    plain.gitkb("flush")
    (page,) = plain.pages()
    twin = page.read_text()
    plain.git("revert", "--no-edit", "HEAD")
    plain.learn("Drain the pool first", files={"two.py": "two = 2\n"})
    plain.gitkb("flush")
    plain.gitkb("context", "two.py")
    plain.commit("Merge a twin", files={"knowledge/pattern-data-a-twin.md": twin})

    def files_of_twin():
        return KnowledgeBase.open(plain.path).show("knowledge/pattern-data-a-twin.md").anchors

    warm = files_of_twin()
    shutil.rmtree(plain.path / ".git/gitkb")
    assert files_of_twin() == warm == ["one.py", "two.py"]
