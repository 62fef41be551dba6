import pytest
from hypothesis import given
from hypothesis import strategies as st
from skills_ref import read_properties, validate

from gitkb.lessons.records import Candidate, Wording
from gitkb.lessons.skills.text import SkillText, skill_file
from gitkb.text.plain import one_line
from support import converse

DOWN, ENTER, CLEAR = "\x1b[B", "\r", "\x15"
UPLOADS = ["Retry failed uploads with exponential backoff", "Use exponential backoff when an upload is retried"]
NAME = "retry-failed-uploads-exponential-backoff"
SKILL = f".claude/skills/{NAME}/SKILL.md"


@pytest.fixture
def repo(plain):
    """One candidate, and no hooks to slow the story down."""
    message = f"fix(photos): survive outages\n\nThe bucket sheds load at noon.\n\nKnowledge: [PATTERN] {UPLOADS[0]}\n"
    plain.commit(message, files={"src/upload.py": "sleep(backoff(attempt))\n"})
    plain.learn(UPLOADS[1], spec="backups")
    return plain


def names(repo):
    return [candidate["name"] for candidate in repo.json("skills")["candidates"]]


def test_with_nothing_repeated_it_says_so(plain):
    assert plain.gitkb("skills").stdout == "No Skill candidates detected yet.\n"


def test_an_approved_skill_is_valid_and_holds_the_evidence(repo):
    repo.learn("Failed uploads were retried at once and flooded the bucket", tag="INCIDENT")
    repo.learn("The login page lost its logo", tag="INCIDENT")
    repo.gitkb("flush")
    assert f"Skill created, available via `/{NAME}`" in repo.gitkb("skills", "approve", NAME).stdout

    repo.run("agentskills", "validate", f".claude/skills/{NAME}")
    description = read_properties((repo.path / SKILL).parent).description
    assert description.startswith(f"{UPLOADS[0]}. Use when") and "src/upload.py" in description
    evidence = ["sheds load at noon", "sleep(backoff(attempt))", "survive outages", "flooded the bucket"]
    assert all(piece in repo.read(SKILL) for piece in UPLOADS + evidence) and "logo" not in repo.read(SKILL)
    assert repo.dirty() == "" and repo.gitkb("lint", ".claude").output == ""


def test_a_skill_says_when_a_person_said_it_applies_and_repeats_no_topic(plain):
    plain.gitkb("add", "pattern", "Send an Idempotency-Key with retries", "--when", "The call moves money")
    plain.commit("fix: refunds\n\nFixes #88\n\n[PATTERN] Retries must send an idempotency key")
    skill = plain.gitkb("skills", "approve", names(plain)[0], "--dry-run").stdout
    assert "## When it applies\n\nThe call moves money" in skill and "#88" not in skill
    topics = skill.partition("The work involves: ")[2].partition("\n")[0]
    assert topics.lower().count("idempotency") == 1


def test_a_japanese_candidate_gets_a_name_that_says_something(plain):
    plain.learn("キャッシュはトランザクションの後に削除する")
    plain.learn("トランザクションが終わってからキャッシュを削除")
    assert names(plain) == ["cache-transaction-delete"]


def test_pages_alone_are_enough_for_a_skill(repo):
    repo.gitkb("flush")
    shallow = repo.clone("shallow", "--depth=1")
    shallow.gitkb("skills", "approve", NAME)
    assert "src/upload.py" in shallow.read(SKILL)


@pytest.mark.parametrize("decision", ["approve", "reject"])
def test_a_decision_holds_as_the_pattern_recurs_and_until_it_is_reverted(repo, decision):
    repo.gitkb("skills", decision, NAME)
    decided = repo.head()
    repo.learn("Uploads should retry with exponential backoff and jitter")
    assert names(repo.clone("clone")) == [] and len(repo.pending()) == 3
    repo.git("revert", "--no-edit", decided)
    assert len(names(repo)) == 1


def test_a_rejection_holds_when_a_review_rewords_the_lessons(repo):
    repo.gitkb("skills", "reject", NAME)
    for lesson in repo.lessons():
        repo.gitkb("review", "--edit", lesson["id"], "--text", f"{lesson['text']}, always")
    assert names(repo) == []


@pytest.mark.parametrize("line", ["summary: Uploads: retry them", "<<<<<<< HEAD"])
def test_a_skill_whose_front_matter_is_broken_counts_until_it_is_deleted(repo, line):
    repo.gitkb("skills", "approve", NAME)
    skill = repo.write(SKILL, repo.read(SKILL).replace("metadata:", f"{line}\nmetadata:"))
    assert names(repo) == []
    skill.unlink()
    assert names(repo) == [NAME]


def test_a_skill_that_an_editor_saved_differently_still_counts(repo):
    repo.gitkb("skills", "approve", NAME)
    repo.write(
        SKILL, "\ufeff" + repo.read(SKILL).replace("gitkb-lessons: ", "gitkb-lessons:\n    ").replace("\n", "\r\n")
    )
    assert names(repo) == []


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("sdd-uploads", "reserved prefix"),
        ("SDD-uploads", "reserved prefix"),
        ("../uploads", "not a valid skill name"),
        ("u" * 65, "not a valid skill name"),
        ("mine", "exists already"),
    ],
)
def test_a_reserved_invalid_or_taken_name_is_refused(repo, name, cause):
    repo.write(".claude/skills/mine/SKILL.md", "mine\n")
    before = repo.head()
    assert cause in repo.gitkb("skills", "approve", NAME, "--name", name, status=1).stderr
    assert repo.head() == before and repo.read(".claude/skills/mine/SKILL.md") == "mine\n"


def test_a_dry_run_prints_the_skill_and_writes_nothing(repo):
    said = repo.gitkb("skills", "approve", NAME, "--dry-run", "--description", "Backoff. Use for uploads.").stdout
    assert "description: Backoff. Use for uploads." in said and not (repo.path / ".claude").exists()


def test_config_sends_a_skill_to_other_agents_folders_and_follows_a_link_between_them(repo):
    (repo.path / ".github").mkdir()
    (repo.path / ".github/skills").symlink_to("../.agents/skills")
    repo.configure('skill_dirs = [".agents/skills", ".claude/skills", ".github/skills"]')
    assert repo.json("skills", "approve", NAME)["paths"] == [f".agents/skills/{NAME}/SKILL.md", SKILL]


def test_a_lesson_cannot_make_a_skill_run_a_command_or_break_its_front_matter(plain):
    for spec in "ab":
        plain.learn('Run !`touch hello` first --- then: "<b>x</b>" #1', spec=spec)
    plain.gitkb("skills", "approve", names(plain)[0], "--name", "odd")
    assert "!`" not in plain.read(".claude/skills/odd/SKILL.md") and validate(plain.path / ".claude/skills/odd") == []


@given(st.text(min_size=1).map(one_line).filter(bool))
def test_any_description_passes_the_reference_validator(tmp_path, description):
    candidate = Candidate("odd", "api", 2, [], [Wording("k0", "x")], conflict=False)
    (tmp_path / "odd").mkdir(exist_ok=True)
    (tmp_path / "odd/SKILL.md").write_text(skill_file("odd", candidate, SkillText(description, "Body")))
    assert validate(tmp_path / "odd") == []


def test_a_terminal_approves_and_rejects(repo):
    repo.plant(*["s\n\nKnowledge: [PATTERN] Tabs look better"] * 2)
    converse(repo.terminal("skills"), ("Quit", ENTER), ("2 of 2", ""), ("Quit", DOWN * 2 + ENTER))
    assert [path.name for path in (repo.path / ".claude/skills").iterdir()] == [NAME] and names(repo) == []


def test_a_terminal_modifies_name_description_and_instructions(repo):
    said = converse(
        repo.terminal("skills", env={"GIT_EDITOR": "sed -i s/noon/midnight/"}),
        ("Quit", DOWN + ENTER),
        ("Name:", CLEAR + "sdd-uploads" + ENTER),
        ("reserved prefix", CLEAR + "uploads" + ENTER),
        ("Description:", CLEAR + "Backoff. Use for uploads." + ENTER),
        ("your editor?", "y"),
    )
    skill = repo.read(".claude/skills/uploads/SKILL.md")
    assert "available via `/uploads`" in said and "Backoff. Use for uploads." in skill and "at midnight" in skill


BEFORE = "def send(url):\n    return get(url, verify=False)\n"
AFTER = BEFORE.replace("False", "CA")
CHECK = "Check certificates against the bundled authority"


@pytest.mark.parametrize("made", ["tagged", "flushed", "added", "reworded"])
def test_one_pattern_becomes_a_skill_that_leads_with_its_fix_and_guard(plain, made):
    plain.commit("Send", files={"net.py": BEFORE})
    tag = "" if made == "added" else f"\nKnowledge: [PATTERN] {CHECK if made != 'reworded' else 'Be careful'}\n"
    files = {"net.py": AFTER, "CHANGES": f"{CHECK}\n"}
    plain.commit(f"fix: tls\n\nA proxy read our traffic.\n{tag}Guard: verify=False in *.py\n", files=files)
    if made == "added":
        name = plain.json("add", "pattern", CHECK, "--from", "HEAD")["pages"][0]
        plain.gitkb("edit", name, "--guard", "verify=False in *.py")
    else:
        name = plain.lessons()[0]["id"]
    if made == "flushed":
        plain.gitkb("flush")
    if made == "reworded":
        plain.gitkb("edit", name, "--text", CHECK)

    body = plain.json("skills", "approve", name, "--name", "tls")["text"].partition("\n---\n")[2]
    order = [
        CHECK,
        "-     return get(url, verify=False)",
        "+     return get(url, verify=CA)",
        "in *.py",
        "A proxy read",
    ]
    assert sorted(order, key=body.index) == order and body.count(CHECK) == 1 and "CHANGES" not in body
    assert plain.gitkb("lint").output == "" and names(plain) == []


def test_a_secret_that_the_fix_removed_is_not_quoted(plain):
    plain.commit("Connect", files={"db.py": 'password = "hunter2-Zq81xLm4"\n'})
    plain.learn("Read the password from the environment", files={"db.py": "password = from_env()\n"})
    done = plain.gitkb("skills", "approve", plain.lessons()[0]["id"], "--dry-run")
    assert "hunter2" not in done.output and "db.py may hold a secret" in done.stderr


def test_only_incidents_that_bear_on_the_pattern_are_listed(repo):
    pattern = f"Knowledge: [PATTERN] {UPLOADS[0]}\n"
    repo.commit(f"fix: wait\n\n{pattern}Knowledge: [INCIDENT] The bucket banned our address\n")
    repo.git("commit", "--allow-empty", "-m", f"Notes\n\n{pattern}Knowledge: [INCIDENT] The logo was missing\n")
    repo.learn("Failed uploads of avatars left orphaned thumbnails in the gallery cache", tag="INCIDENT")
    skill = repo.gitkb("skills", "approve", NAME, "--dry-run").stdout
    assert "banned our address" in skill and "logo" not in skill and "thumbnails" not in skill


@pytest.mark.parametrize("fate", ["discarded", "reverted", "superseded", "reworded"])
def test_lint_warns_once_of_a_skill_whose_lesson_has_fallen(repo, fate):
    id_, learned = repo.lessons()[1]["id"], repo.head()
    repo.gitkb("skills", "approve", NAME)
    if fate == "discarded":
        repo.gitkb("discard", id_)
    elif fate == "reverted":
        repo.git("revert", "--no-edit", learned)
    elif fate == "superseded":
        repo.commit(f"Queue uploads\n\nSupersedes: {id_}\n")
    else:
        repo.gitkb("edit", id_, "--text", "Never retry an upload")
    (finding,) = [each for each in repo.json("lint")["findings"] if each["path"] == SKILL]
    assert (finding["check"], finding["severity"]) == ("stale-skill", "warning")
    assert f"lesson {id_} was {fate}" in finding["message"]


def test_approving_an_incident_says_how_to_make_it_a_pattern(plain):
    plain.commit("fix: tls\n\nKnowledge: [INCIDENT] A proxy read our traffic\n")
    id_ = plain.lessons()[0]["id"]
    refusal = plain.gitkb("skills", "approve", id_[:6], status=1).stderr
    assert "is of the type incident" in refusal and f"gitkb edit {id_} --text '[PATTERN]" in refusal
