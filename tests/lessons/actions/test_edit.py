import pexpect
import pytest

OLD, NEW = "Labels hold 36 characters", "Labels hold 63 characters"
BROKEN, FIXED = "label = name[:100]\nsend(label)\n", "label = name[:MAX_LABEL_LENGTH]\nsend(label)\n"
SDD_PAGE = "# Incident: The pool ran dry\n\n| Field | Value |\n|---|---|\n| Category | data |\n\nOur own words.\n"


@pytest.fixture
def repo(plain):
    plain.commit("Send labels", files={"a.py": BROKEN, "b.py": "x = 1\n"})
    message = f"fix: cut labels\n\nThe resolver drops them.\n\nKnowledge: [INCIDENT:api] {OLD}\nGuard: [:100]\n"
    plain.commit(message, files={"a.py": FIXED})
    return plain


@pytest.fixture
def id_(repo):
    return repo.lessons()[0]["id"]


@pytest.fixture(params=["pending", "flushed"])
def either(request, repo, id_):
    if request.param == "flushed":
        repo.gitkb("flush")


def test_new_words_replace_the_old_everywhere_and_keep_the_evidence(repo, id_, either):
    learned, before = repo.git("rev-parse", ":/cut labels"), repo.head()
    edited = repo.json("edit", id_, "--text", NEW)

    assert repo.git("rev-parse", "HEAD^") == before and not repo.dirty() and repo.gitkb("lint").output == ""
    assert all(kept in repo.page_text() for kept in (learned, "The resolver drops them", "MAX_LABEL_LENGTH", "[:100]"))
    assert OLD not in repo.page_text() and "hold-63-characters" in edited["pages"][0]
    clone = repo.clone("clone")
    assert clone.pending() == [] and clone.json("show", id_)["id"] == edited["id"] != id_
    assert [hit["text"] for hit in clone.json("context", "a.py")["hits"]] == [NEW]
    repo.write("a.py", BROKEN)
    repo.git("add", "a.py")
    findings = repo.json("guard", status=1)["findings"]
    assert {(each["check"], each["lesson"]) for each in findings} == {
        ("guard", edited["id"]),
        ("undoes-fix", edited["id"]),
    }


def test_the_other_values_change_without_a_new_id(repo, id_, either):
    flags = ["--category", "Data", "--severity", "HIGH", "--path", "b.py", "--guard", "eval( in *.py"]
    done = repo.gitkb("edit", id_, *flags)
    assert id_ in done.stdout and "removed the guard: [:100]" in done.stderr and repo.gitkb("lint").output == ""
    page = repo.page_text()
    assert all(line in page for line in ("| Category | data |", "| Severity | high |", "paths: [b.py]", "- `b.py`"))
    assert "eval( in *.py" in page and "- `a.py`" not in page and repo.pages()[0].name.startswith("incident-data-")

    repo.gitkb("edit", id_, "--severity", "", "--path", "", "--guard", "")
    assert not any(word in repo.page_text() for word in ("everity", "b.py", "guards", "### Where"))


def test_editing_back_restores_the_page_and_every_id_resolves(repo, id_):
    repo.gitkb("flush")
    before = repo.pages(), repo.page_text()
    second = repo.json("edit", id_, "--text", NEW)["id"]
    repo.gitkb("edit", id_, "--text", "Labels hold 64 characters")
    repo.gitkb("edit", second, "--text", OLD)
    assert (repo.pages(), repo.page_text()) == before and repo.json("show", second)["id"] == id_
    assert repo.gitkb("edit", id_, "--text", OLD).stdout == "Nothing changed.\n"


def test_somebodys_own_edits_and_line_ends_stay_and_links_follow(repo, id_):
    (path,) = repo.json("flush")["pages"]
    note = f"We believed that {OLD} for a year."
    text = repo.read(path).replace(f"title: {OLD}", "title: DNS trouble\nowner: dana  # ask first") + f"\n{note}\n"
    repo.write(path, "\ufeff" + text.replace("\n", "\r\n"))
    repo.write("knowledge/reference-api-dns.md", f"# DNS\n\nSee [labels]({path.split('/')[1]}).\n")
    repo.commit_all("Annotate")

    (moved,) = repo.json("edit", path, "--text", NEW)["pages"]
    data = (repo.path / moved).read_bytes().decode()
    assert data.startswith("\ufeff") and data.count("\n") == data.count("\r\n")
    assert all(kept in data for kept in (note, "title: DNS trouble", "owner: dana  # ask first", f"# {NEW}"))
    assert moved.split("/")[1] in repo.read("knowledge/reference-api-dns.md")


def test_a_correction_made_by_hand_is_corrected_again(repo, id_):
    (path,) = repo.json("flush")["pages"]
    repo.write(path, repo.read(path).replace(f"# {OLD}", "# Labels hold 46 characters"))
    repo.commit_all("Correct")
    long = f"{NEW}. " + "The resolver drops a longer one and says nothing at all about it. " * 2
    repo.gitkb("edit", id_, "--text", long)
    assert "46 char" not in repo.page_text() and repo.json("show", id_)["text"] == long.strip()


def test_one_of_several_lessons_on_a_page_changes_alone_and_can_join_another(repo, id_):
    repo.learn("A label was cut in the middle of a character", tag="INCIDENT")
    other = repo.lessons()[1]["id"]
    repo.gitkb("flush")
    repo.gitkb("fold", id_, other)
    assert f"also holds {id_}" in repo.gitkb("edit", other, "--text", "A label was cut inside a rune").stderr
    assert f"# {OLD}" in repo.page_text() and "inside a rune" in repo.page_text() and "middle" not in repo.page_text()
    assert "cannot change its type" in repo.gitkb("edit", id_, "--text", f"[PATTERN] {NEW}", status=1).stderr
    repo.gitkb("edit", other, "--text", OLD)
    assert repo.json("show", other)["lessons"] == [id_] and repo.pending() == []


def test_twins_are_both_corrected(repo, id_):
    repo.gitkb("flush")
    repo.gitkb("add", "incident", OLD, "--name", "labels")
    pages = repo.json("edit", id_, "--text", f"[PATTERN:data] {NEW}")["pages"]
    assert len(pages) == 2 and "knowledge/pattern-data-labels.md" in pages and OLD not in repo.page_text()


def test_a_hand_written_page_keeps_its_form_and_its_old_name_resolves(plain):
    plain.commit("Write", files={"knowledge/incident-data-pool.md": SDD_PAGE})
    plain.gitkb("edit", "incident-data-pool", "--text", "The pool was too small", "--category", "async")
    assert plain.page_text() == SDD_PAGE.replace("ran dry", "was too small").replace("| data", "| async")
    plain.gitkb("edit", "incident-data-pool", "--category", "data", "--guard", "Pool(1)")
    shown = plain.json("show", "incident-async-pool")
    assert (shown["id"], shown["title"]) == ("incident-data-pool", "The pool was too small")
    assert "Pool(1)" in plain.page_text() and plain.gitkb("lint").output == ""


def test_old_words_in_the_commits_subject_do_not_show(plain):
    plain.commit(f"[REFERENCE] {OLD}")
    plain.gitkb("edit", plain.lessons()[0]["id"], "--text", NEW)
    assert OLD not in plain.page_text()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ([], "nothing says what to change"),
        (["--text", " "], "has no text"),
        (["--category", "misc"], "not a category"),
        (["--severity", "dire"], "not a value of severity"),
        (["--text", "[PATTERN] Cut labels", "--severity", "low"], "only incident pages"),
        (["--guard", "/(/"], "is not valid"),
        (["--path", "../outside"], "outside the repository"),
    ],
)
def test_bad_input_changes_nothing(repo, id_, flags, cause):
    before = repo.head()
    assert cause in repo.gitkb("edit", id_, *flags, status=1).stderr
    assert repo.head() == before and not repo.dirty()


def test_a_discarded_lesson_and_a_page_with_uncommitted_changes_are_refused(repo, id_):
    (path,) = repo.json("flush")["pages"]
    repo.write(path, repo.read(path) + "Draft\n")
    assert "uncommitted" in repo.gitkb("edit", id_, "--text", NEW, status=1).stderr
    repo.git("checkout", path)
    repo.gitkb("discard", id_, "--reason", "Wrong")
    assert "was discarded: Wrong" in repo.gitkb("edit", id_, "--text", NEW, status=1).stderr


def test_the_editor_offers_a_refused_form_again(repo, id_, tmp_path):
    script = tmp_path / "edit.sed"
    script.write_text("s/36/63/; s/^Severity: dire/Severity: low/; s/^Severity: $/Severity: dire/; s/a.py/b.py/")
    terminal = repo.terminal("edit", id_, env={"GIT_EDITOR": f"sed -i -f {script}"})
    terminal.expect_exact("Edit it again?")
    terminal.send("y")
    terminal.expect_exact("Edited lesson")
    terminal.expect(pexpect.EOF)
    assert all(line in repo.page_text() for line in (f"# {NEW}", "severity: low", "paths: [b.py]", "[:100]"))


def test_the_editor_keeps_a_wrapped_line_and_refuses_a_misspelt_field(repo, id_, tmp_path):
    script = tmp_path / "edit.sed"
    script.write_text("/^Gaurd/d; /36/s/.*/[INCIDENT] 接続が\\n漏れた after\\n#482 closed it/; s/^Guard/Gaurd/")
    terminal = repo.terminal("edit", id_, env={"GIT_EDITOR": f"sed -i -f {script}"})
    terminal.expect_exact("is not a field")
    terminal.expect_exact("Edit it again?")
    terminal.send("y")
    terminal.expect_exact("Edited lesson")
    terminal.expect(pexpect.EOF)
    assert [hit["text"] for hit in repo.json("list")["hits"]] == ["接続が漏れた after #482 closed it"]


def test_an_allowance_and_a_supersession_may_name_the_old_id(repo, id_):
    repo.gitkb("edit", id_, "--text", NEW)
    repo.write("b.py", f"title = text[:100]  # gitkb: allow {id_[:7]}\n")
    repo.git("add", "b.py")
    assert repo.json("guard")["findings"] == []
    repo.commit(f"Drop the limit\n\nSupersedes: {id_}\n", files={"b.py": "title = text[:100]\n"})
    assert "superseded" in repo.gitkb("context", "a.py").stdout and repo.json("guard", "--all")["findings"] == []
