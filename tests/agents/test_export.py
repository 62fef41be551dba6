import pytest
import yaml

LESSON = "Deduplicate webhooks on their event id"
RULES = ".claude/rules/gitkb-src.md"


@pytest.fixture
def stocked(repo):
    repo.learn(LESSON, files={"src/pay.py": "x = 1\n", "tests/test_pay.py": "y = 1\n"})
    repo.gitkb("flush")
    return repo


@pytest.mark.parametrize(
    ("agent", "path", "key", "scope"),
    [
        ("claude", RULES, "paths", ["src/?id??a.py", "src/pay.py"]),
        ("cursor", ".cursor/rules/gitkb-src.mdc", "globs", "src/?id??a.py,src/pay.py"),
        ("copilot", ".github/instructions/gitkb-src.instructions.md", "applyTo", "src/?id??a.py,src/pay.py"),
    ],
)
def test_each_agent_gets_its_own_format(stocked, agent, path, key, scope):
    stocked.learn("Never load @secrets/keys.txt or <script>", files={"src/[id],a.py": "z = 1\n"})
    assert stocked.json("agent", "export", "--for", agent)["files"] == [path]
    _, header, body = stocked.read(path).split("---\n", 2)
    assert yaml.safe_load(header)[key] == scope
    assert LESSON in body and "`@secrets/keys.txt` or \\<script>" in body


def test_a_clone_writes_the_same_bytes_whatever_this_machine_holds(stocked):
    stocked.worktree("topic").learn("Only on a branch", files={"src/new.py": "n = 1\n"})
    clone = stocked.clone("clone")
    for repo in (stocked, clone):
        repo.gitkb("agent", "export")
    assert stocked.read(RULES) == clone.read(RULES)
    stocked.write(RULES, stocked.read(RULES).replace("\n", "\r\n").encode())
    again = stocked.json("agent", "export")
    assert again["written"] == again["kept"] == []


def test_a_doubted_lesson_takes_its_file_away(stocked):
    stocked.gitkb("agent", "export")
    (hit,) = stocked.json("list")["hits"]
    stocked.commit(f"retire\n\nSupersedes: {hit['id']}\n")
    exported = stocked.json("agent", "export")
    assert (exported["files"], exported["removed"], exported["doubted"]) == ([], [RULES], 1)
    assert not (stocked.path / RULES).exists()


def test_an_edited_file_is_never_replaced(stocked):
    stocked.gitkb("agent", "export")
    edited = stocked.read(RULES).replace("Deduplicate", "Please deduplicate")
    stocked.write(RULES, edited)
    exported = stocked.json("agent", "export")
    assert (exported["kept"], exported["files"]) == ([RULES], [".claude/rules/gitkb-src-2.md"])
    assert stocked.read(RULES) == edited


def test_many_folders_make_few_short_files(repo):
    files = {f"apps/app{number}/main.py": "x = 1\n" for number in range(40)}
    repo.commit("apps", files=files)
    for number, path in enumerate(files):
        page = f"---\ntype: pattern\ntitle: Topic{number} needs thing{number}\npaths: [{path}]\n---\n\nText.\n"
        repo.write(f"knowledge/pattern-api-{number}.md", page)
    exported = repo.json("agent", "export")
    assert len(exported["files"]) <= 12 and exported["lessons"] == 40
    assert all(len(repo.read(path)) <= 4000 for path in exported["files"])


def test_a_guard_does_not_trip_on_the_rule_that_quotes_it(repo):
    repo.commit("fix\n\nKnowledge: [PATTERN] Avoid utcnow() here\nGuard: utcnow()\n", files={"src/a.py": "x = 1\n"})
    repo.gitkb("agent", "export")
    repo.commit_all("rules")
    assert "utcnow()" in repo.read(RULES) and not repo.dirty()
