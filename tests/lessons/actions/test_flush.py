import pytest

from gitkb.store import frontmatter

A, B = "Pin the base image by digest", "Drain the queue before a deploy"
MADE_UP_TOKEN = "ghp_" + "Zq8Lm3Xv7Rt1Nb5Kd9Wc2Hy6Fg4Js0PaUe7T"


def only_page(repo):
    (page,) = repo.pages()
    return frontmatter.parse(page.read_text())


def test_a_page_tells_the_whole_story(repo):
    message = (
        f"fix(images): pin it\n\nTags move under us.\n\nKnowledge: [PATTERN:security] {A}\nRole: Builder\nTask: 2\n"
    )
    repo.commit("Add it", files={"Dockerfile": "FROM base:latest\nRUN make\n"})
    commit = repo.commit(message, files={"Dockerfile": "FROM base@sha256:1\nRUN make\n", "uv.lock": "image digest\n"})
    (path,) = repo.json("flush", "--wave", 3)["pages"]
    page = only_page(repo)

    assert path.startswith("knowledge/pattern-security-pin-") and "Wave 3" in repo.git("log", "-1", "--format=%s")
    assert page.meta["paths"] == ["Dockerfile", "uv.lock"]
    (source,) = page.meta["sources"]
    assert (source["commit"], source["spec"], source["role"], source["text"]) == (commit, "images", "Builder", A)
    assert "Tags move under us." in page.body and "```\nFROM base@sha256:1\n```" in page.body
    assert "base:latest" not in page.body and "## Solution" not in page.body and " \n" not in page.body
    assert repo.json("lint")["findings"] == [] and not repo.dirty()


def test_two_clones_write_the_same_bytes(repo):
    repo.learn(A)
    repo.learn("キャッシュは確定後に消す", tag="INCIDENT")
    other = repo.clone("other")
    assert repo.json("flush")["pages"] == other.json("flush", env={"TZ": "Asia/Tokyo"})["pages"]
    assert repo.page_text() == other.page_text()


def test_near_identical_wordings_share_a_page_and_opposites_do_not(repo):
    for text in (A, "Pin base images by digest", "Do not pin the base image by digest"):
        repo.learn(text)
    result = repo.json("flush")
    assert (len(result["pages"]), result["flushed"]) == (2, 3) and "- Pin base images by digest" in repo.page_text()


def test_a_dry_run_changes_nothing(repo):
    repo.learn(A)
    planned = repo.json("flush", "--dry-run", "--gate", "false")
    assert planned["commit"] is None and repo.pages() == []
    assert repo.json("flush", "--gate", "echo passed")["pages"] == planned["pages"]


def test_flush_from_another_branch(repo):
    repo.worktree("topic").learn(A)
    repo.gitkb("flush", "--from", "main..topic")
    assert A in repo.page_text()


def test_flush_can_join_a_merge_commit(repo):
    repo.worktree("wave").learn(A)
    repo.git("merge", "--no-ff", "--no-commit", "wave")
    repo.gitkb("flush", "--no-commit")
    repo.git("commit", "-qm", "Wave 1")
    assert (repo.pending(), repo.dirty(), len(repo.pages())) == ([], "", 1)


def test_flush_never_overwrites(repo):
    repo.learn(A)
    repo.gitkb("flush")
    (page,) = repo.pages()
    repo.commit("Rewrite it", "--no-verify", files={f"knowledge/{page.name}": "Mine now\n"})
    repo.gitkb("flush")
    assert page.read_text() == "Mine now\n" and len(repo.pages()) == 2


def test_a_sweeping_commit_anchors_only_what_its_lesson_names(repo):
    files = {f"src/m{number}.py": f"x = {number}\n" for number in range(60)}
    repo.learn("Keep m7.py and README.md in step, unlike Node.js", files=files)
    repo.gitkb("flush")
    assert only_page(repo).meta["paths"] == ["README.md", "src/m7.py"]


def test_secrets_never_reach_a_page(repo):
    repo.plant(f"s\n\n[REFERENCE] Deploy with {MADE_UP_TOKEN}\n")
    repo.commit(f"s\n\nI used {MADE_UP_TOKEN}\n\n[PATTERN] {A}\n", files={"a.py": f"token = '{MADE_UP_TOKEN}'\n"})
    done = repo.gitkb("flush")
    assert all(f"left out {part}" in done.stderr for part in ("lesson", "the explanation", "the excerpt"))
    assert MADE_UP_TOKEN not in repo.page_text() + done.output and A in repo.page_text()


def test_nothing_is_quoted_from_a_file_that_holds_a_key(repo):
    key = "-----BEGIN EC PRIVATE " + "KEY-----\n{}\n-----END EC PRIVATE KEY-----\n"
    repo.commit("Add it", files={"signer": key.format("Old=")})
    repo.learn(A, files={"signer": key.format("New=")})
    assert "signer may hold a secret" in repo.gitkb("flush").stderr and "New=" not in repo.page_text()


def test_a_masked_password_is_flushed_and_passes_lint(repo):
    repo.learn("The log shows https://bot:***@git.acme.io and ftp://bot:<secret>@acme.io")
    repo.gitkb("flush")
    assert repo.pages() and repo.json("lint")["findings"] == []


def test_config_sets_the_folder_categories_excerpts_and_subject(repo):
    repo.configure(
        'pages_dir = "docs/kb"\ncategories = ["ui"]\nexcerpts = false\n[subjects]\nflush = "kb: {count} new"'
    )
    repo.learn(A, tag="PATTERN:ui")
    (path,) = repo.json("flush")["pages"]
    assert path.startswith("docs/kb/pattern-ui-") and "```" not in repo.read(path)
    assert repo.git("log", "-1", "--format=%s") == "kb: 1 new"


def test_markup_in_a_lesson_stays_text(repo):
    text = 'Never put <script> or {{NAME}} or {{ 7*7 }} in "a: b" # c | d, see [x](gone.md)'
    repo.commit(f"s\n\n# Heading\n![i](gone.md) {{{{OTHER}}}}\n\n[INCIDENT] {text}\n", files={"a.md": "```\n{{X}}\n"})
    repo.gitkb("flush")
    page = only_page(repo)
    assert page.meta["title"] == text and "\\<script>" in page.body and "\n# Heading" not in page.body
    assert repo.json("lint")["findings"] == []


def test_a_template_override_writes_the_body(repo):
    repo.write(".gitkb/templates/pattern.md", "\ufeff# Rule: {{ text | inline }}\r\n")
    repo.learn(A)
    repo.gitkb("flush")
    assert only_page(repo).body == f"\n# Rule: {A}\n" and repo.pending() == []


@pytest.mark.parametrize(
    "template", ["{% if %}", "{{ nothing }}", "{{ text.__class__.__mro__ }}", "{{ 'x' * 10**10 }}"]
)
def test_a_broken_template_falls_back_with_a_warning(repo, template):
    repo.write(".gitkb/templates/pattern.md", template)
    repo.learn(A)
    assert "using the built-in template" in repo.gitkb("flush").stderr
    assert "## Metadata" in repo.page_text()


def test_a_missing_template_falls_back_with_a_warning(repo):
    repo.configure('templates_dir = "our-templates"')
    repo.learn(A)
    assert "our-templates/pattern.md is missing" in repo.gitkb("flush").stderr and A in repo.page_text()


def test_a_placeholder_template_leaves_out_what_it_cannot_fill(repo):
    template = (
        "# Our Template\n\n---\n**Purpose**: for authors\n---\n\n"
        "## Summary\n<!-- keep it short -->\n**{{PATTERN_NAME}}**\n\n"
        "## Points\n1. {{KEY_POINT_1}}\n\n## Table\n| A | B |\n|---|---|\n| {{ITEM_1}} | x |\n\n"
        "## Code\n### Good\n```\n{{GOOD_EXAMPLE}}\n```\n### Bad\n```\n{{BAD_EXAMPLE}}\n```\n"
    )
    repo.write(".gitkb/templates/pattern.md", template)
    repo.learn(A, files={"a.py": "pinned = True\n"})
    repo.gitkb("flush")
    body = only_page(repo).body.partition("## Origin")[0]
    assert body == f"\n# {A}\n\n## Summary\n**{A}**\n\n## Code\n### Good\n```\npinned = True\n```\n\n"


def test_a_commit_at_a_shallow_cut_anchors_only_what_its_lesson_names(repo):
    repo.learn(f"{A} in ci/build.sh", files={"ci/build.sh": "pin\n"})
    clone = repo.clone("clone", "--depth=1")
    clone.gitkb("flush")
    page = only_page(clone)
    assert page.meta["paths"] == ["ci/build.sh"] and "```" not in page.body


def test_an_excerpt_shows_the_whole_of_a_small_fix_and_not_its_import(repo):
    before = "import os\n\ndef refund(order):\n    cents = 0\n    log(order)\n    send(cents)\n"
    after = "import os\nimport decimal\n\ndef refund(order):\n    cents = exact()\n    log(order)\n    post(cents)\n"
    repo.commit("Add it", files={"pay.py": before})
    repo.learn("Count money with Decimal", files={"pay.py": after})
    repo.gitkb("flush")
    assert "```py\ncents = exact()\n...\npost(cents)\n```" in only_page(repo).body


def test_an_excerpt_of_a_new_file_is_the_block_that_the_lesson_is_about(repo):
    names = ("setup", "image", "pin_image_digest", "push", "tidy", "report")
    repo.learn(A, files={"build.py": "\n\n".join(f"def {name}():\n    run()\n" for name in names)})
    repo.gitkb("flush")
    assert "```py\ndef pin_image_digest():\n    run()\n```" in only_page(repo).body


def test_a_submodules_hash_is_no_excerpt(repo):
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{repo.head()},lib")
    repo.git("commit", "-qm", f"[PATTERN] {A}")
    repo.gitkb("flush")
    assert only_page(repo).meta["paths"] == ["lib"] and "Subproject" not in repo.page_text()
