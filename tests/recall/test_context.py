import pytest

from gitkb import GitkbError, KnowledgeBase
from gitkb.recall.budget import estimate_tokens
from gitkb.recall.context import render_context


def context(repo, *paths, **options):
    return KnowledgeBase.open(repo.path).context(paths, **options)


def texts(repo, *paths, **options):
    return [hit.text for hit in context(repo, *paths, **options)]


def test_a_file_or_its_folder_gives_its_lessons_narrowest_first(plain):
    plain.learn("Close every cursor", files={"src/db.py": "a = 1\n"})
    plain.learn("Log with the request id", files={"src/db.py": "a = 1\nb = 1\n", "web.py": "b = 1\n"})
    assert texts(plain, "src/db.py") == texts(plain, "src") == ["Close every cursor", "Log with the request id"]
    assert [hit.why for hit in context(plain, "web.py")] == ["about web.py"]
    assert context(plain, "README.md") == context(plain, "sr") == []
    assert len(plain.json("context", "db.py", cwd="src")["hits"]) == 2


def test_a_sweep_belongs_only_to_the_files_that_its_lesson_names(plain):
    plain.learn("Keep the imports of src/f7.py lazy", files={f"src/f{n}.py": f"a = {n}\n" for n in range(500)})
    for _ in ("pending", "flushed"):
        assert context(plain, "src/f1.py") == [] and len(context(plain, "src/f7.py")) == 1
        KnowledgeBase.open(plain.path).flush()


def test_a_lesson_repeated_after_its_flush_gains_that_commits_files(plain):
    plain.learn("Close every cursor", files={"a.py": "a = 1\n"})
    KnowledgeBase.open(plain.path).flush()
    assert context(plain, "b.py") == []
    plain.learn("Close every cursor", files={"b.py": "b = 1\n"})
    assert texts(plain, "a.py") == texts(plain, "b.py") == ["Close every cursor"]


@pytest.mark.parametrize("anchor", ["paths: [db/]", "paths: ['db/**/*.sql']", "keywords: [sql]"])
def test_a_page_may_name_a_folder_a_pattern_or_a_file_in_its_text(plain, anchor):
    body = "See `db/001.sql`." if anchor.startswith("keywords") else "They run once."
    plain.write("knowledge/pattern-data-a.md", f"---\ntype: pattern\ntitle: Migrations\n{anchor}\n---\n{body}\n")
    (hit,) = context(plain, "db/001.sql")
    assert hit.statement == f"Migrations: {body}" and hit.doubts == [] and context(plain, "web/001.sql") == []


def test_a_diff_gives_the_lessons_of_its_files_and_of_the_names_that_it_uses(plain):
    plain.learn("Close every cursor", files={"db.py": "a = 1\n"})
    plain.learn("Keep a reference to what asyncio.create_task returns")
    plain.learn("Escape the search box", files={"web.py": "a = 1\n"})
    plain.git("switch", "-qc", "topic")
    plain.commit("Work", files={"db.py": "a = 1\nloop.create_task(search())\n"})
    plain.git("switch", "-q", "main")
    plain.commit("Meanwhile", files={"web.py": "a = 1\nb = 2\n"})
    assert [hit.why for hit in context(plain, diff="main..topic")] == ["about db.py", "the change matches create_task"]
    plain.write("web.py", "uncommitted\n")
    assert texts(plain, diff="HEAD") == ["Escape the search box"]
    with pytest.raises(GitkbError, match="not a revision"):
        context(plain, diff="--output=x")


def test_a_phase_chooses_and_orders_by_type(plain):
    plain.plant(
        "a\n\n[INCIDENT:data] A typo dropped a column",
        "b\n\n[INCIDENT:data] The schema had no room for refunds",
        "c\n\n[PATTERN:data] Wrap transfers in one transaction",
        "d\n\n[REFERENCE:api] The gateway allows 100 calls a second",
    )
    assert [hit.type for hit in context(plain, phase="impl", category="data")] == ["incident", "incident", "pattern"]
    design = texts(plain, phase="design")
    assert len(design) == 3 and "A typo dropped a column" not in design
    assert texts(plain, text="add refunds", phase="design") == ["The schema had no room for refunds"]
    with pytest.raises(GitkbError, match="not a phase"):
        context(plain, phase="later")


def test_near_duplicates_are_shown_once_and_opposites_both(plain):
    plain.plant(
        "a\n\n[PATTERN] Retry failed uploads with exponential backoff",
        "b\n\n[PATTERN] Always retry the failed uploads with an exponential backoff delay",
        "c\n\n[PATTERN] Never retry failed uploads with exponential backoff",
    )
    assert sorted(text.split()[0] for text in texts(plain, text="uploads")) == ["Never", "Retry"]


@pytest.mark.parametrize("budget", [5, 70, 200, 1000])
def test_the_markdown_stays_within_the_budget(plain, budget):
    plain.plant(*(f"a\n\n[PATTERN] Rule {n} " + f"word{n} 規則{n} " * 30 for n in range(20)))
    hits = context(plain, budget=budget)
    assert estimate_tokens(render_context(hits)) <= budget and bool(hits) == (budget > 5)


def test_a_lesson_stays_text_in_the_markdown(plain):
    plain.learn("Mind <script> and [links](x) near @property", files={"a.py": "a = 1\n"})
    printed = plain.gitkb("context", "a.py").stdout
    assert "- **Pattern:** Mind \\<script> and [links\\](x) near `@property`\n  (about a.py; pending `k" in printed
    assert plain.gitkb("context", "README.md").stdout == ""


def test_a_rename_counts_as_soon_as_it_is_staged(plain):
    plain.learn("Round amounts once", files={"pay.py": "a = 1\n"})
    plain.git("mv", "pay.py", "billing.py")
    assert [hit.text for hit in KnowledgeBase.open(plain.path).context("billing.py")] == ["Round amounts once"]


def test_an_empty_text_or_range_asks_for_nothing(plain):
    plain.learn("Round amounts once")
    base = KnowledgeBase.open(plain.path)
    assert base.context() and not base.context(text="") and not base.context(diff="")
