from gitkb.lessons.fixes.commits import MAX_HUNKS, fixes_of
from gitkb.lessons.fixes.occurrences import fixes_for
from gitkb.lessons.fixes.record import Hunk
from gitkb.lessons.state.catalog import load_pages
from gitkb.text.code import fingerprints

BEFORE = "def fits(size):\n\n    return size < LIMIT\n\nrun()\n"
AFTER = BEFORE.replace("<", "<=")


def expected(path):
    above, removed, added, below = fingerprints(
        path, ["def fits(size):", "return size<LIMIT", "return size<=LIMIT", "run()"]
    )
    return [Hunk(path, 3, 1, above, (removed,), (added,), below)]


def test_a_page_keeps_the_fix_when_its_commit_is_gone(repo):
    path = "src/größe: 1.py"
    repo.commit("feat: sizes", files={path: BEFORE})
    repo.learn("The limit itself fits", files={path: AFTER})
    repo.gitkb("flush")
    project = repo.clone("shallow", "--depth=1").project()
    assert fixes_for(project, load_pages(project)[0].sources) == [expected(path)]


def test_a_page_without_one_falls_back_on_its_commit(repo):
    repo.commit("feat: sizes", files={"a.py": BEFORE})
    commit = repo.commit("fix: sizes", files={"a.py": AFTER})
    sources = "".join(f"  - id: k000000000000\n    commit: '{name}'\n" for name in (commit[:9], "0" * 40))
    repo.write("knowledge/pattern-api-x.md", f"---\nsources:\n{sources}---\n")
    project = repo.project()
    assert fixes_for(project, load_pages(project)[0].sources) == [expected("a.py"), []]


def test_layout_is_no_fix_and_a_large_change_is_sampled(repo):
    lines = [f"step({number})\n" for number in range(900)]
    repo.commit("feat: steps", files={"a.py": "".join(lines)})
    layout = repo.commit("style: indent", files={"a.py": "".join(lines).replace("0)", "0 )")})
    large = repo.commit("fix: steps", files={"a.py": "".join(lines).replace("0)", "0, safe)")})
    fixes = fixes_of(repo.project(), [layout, large])
    assert fixes[layout] == []
    assert len(fixes[large]) == MAX_HUNKS and fixes[large][-1].line > 800
