"""Where the site goes, and what a build may touch there."""

import shutil

import pytest

from support import Repo


def snapshot(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_default_folder_leaves_git_status_clean(plain):
    plain.learn("Back off with jitter")
    built = plain.json("site", cwd="src")
    assert (built["out"], built["pages"], built["pending"]) == (".gitkb/site", 0, 1)
    assert built["url"] == (plain.path / ".gitkb/site/index.html").as_uri()
    assert plain.dirty() == ""
    assert ".gitkb/site is up to date: 1 pending lesson." in plain.gitkb("site").stdout


def test_a_repository_with_no_commit_gets_a_site_that_says_how_to_begin(tmp_path):
    repo = Repo.create(tmp_path / "new")
    repo.gitkb("site")
    assert "No lessons yet" in repo.read(".gitkb/site/index.html")


def test_a_chosen_folder_is_relative_to_where_one_stands_and_can_be_committed(plain):
    plain.learn("Back off with jitter")
    assert plain.json("site", "--out", "public", cwd="src")["out"] == "src/public"
    assert plain.dirty() == "?? src/public/"


def test_the_same_knowledge_gives_the_same_bytes_in_another_clone(plain, tmp_path):
    plain.learn("Back off with jitter")
    plain.gitkb("flush")
    plain.learn("The cache was never emptied", "INCIDENT")
    plain.gitkb("site", "--out", tmp_path / "one")
    plain.clone("elsewhere/repo").gitkb("site", "--out", tmp_path / "two")
    assert snapshot(tmp_path / "one") == snapshot(tmp_path / "two")


def test_a_rebuild_removes_its_own_stale_page_and_nobody_elses_file(plain, tmp_path):
    out = tmp_path / "out"
    plain.learn("Back off with jitter")
    plain.gitkb("site", "--out", out)
    (page,) = (out / "lessons").iterdir()
    theirs = [out / "CNAME", out / "about.html", out / "assets/theme.css"]
    for path in theirs:
        path.write_text("mine\n")
    copy = shutil.copy(page, out / "lessons/my-copy.html")
    plain.gitkb("discard", page.stem)
    assert plain.json("site", "--out", out)["removed"] == 1
    assert list((out / "lessons").iterdir()) == [copy]
    assert [path.read_text() for path in theirs] == ["mine\n"] * 3
    assert b"jitter" not in b"".join(data for name, data in snapshot(out).items() if name.name != copy.name)


def test_it_writes_nothing_when_somebodys_file_is_in_the_way(plain):
    plain.write("docs/index.html", "<h1>Our manual</h1>")
    refusal = plain.gitkb("site", "--out", "docs", status=1).stderr
    assert "will not overwrite" in refusal and "docs/index.html" in refusal
    assert [path.name for path in (plain.path / "docs").iterdir()] == ["index.html"]
    assert plain.read("docs/index.html") == "<h1>Our manual</h1>"


def test_an_edited_page_is_neither_overwritten_nor_removed(plain):
    plain.learn("Back off with jitter")
    plain.gitkb("site")
    (page,) = (plain.path / ".gitkb/site/lessons").iterdir()
    page.write_text(edited := page.read_text().replace("<main", "<p>A note</p><main"))
    assert "edited" in plain.gitkb("site", status=1).stderr
    plain.gitkb("discard", page.stem)
    assert f"{page.name} is no longer part of the site" in plain.gitkb("site").stderr
    assert page.read_text() == edited


def test_a_checkout_with_other_line_ends_is_still_its_own(plain):
    plain.gitkb("site", "--out", "docs")
    for path in (plain.path / "docs").rglob("*.*"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    plain.learn("Back off with jitter")
    plain.gitkb("site", "--out", "docs")
    assert "Back off with jitter" in plain.read("docs/index.html")


def test_a_rebuild_writes_only_what_changed_or_is_missing(plain):
    plain.learn("Back off with jitter")
    plain.learn("Quote shell variables")
    plain.gitkb("site")
    lost, kept = (plain.path / ".gitkb/site/lessons").iterdir()
    lost.unlink()
    inode = kept.stat().st_ino
    assert plain.json("site")["written"] == 1
    assert lost.exists() and kept.stat().st_ino == inode


@pytest.mark.parametrize(
    ("link", "flags"),
    [
        (".gitkb/site", []),
        (".gitkb/site/lessons", []),
        (".gitkb/site/index.html", []),
        ("public", ["--out", "public"]),
        ("public", ["--out", "public/site"]),
    ],
)
def test_no_link_in_the_repository_leads_a_build_out(plain, tmp_path, link, flags):
    outside = tmp_path / "outside"
    outside.mkdir()
    plain.learn("Back off with jitter")
    (plain.path / link).parent.mkdir(parents=True, exist_ok=True)
    (plain.path / link).symlink_to(outside / "file" if link.endswith(".html") else outside)
    assert link in plain.gitkb("site", *flags, status=1).stderr
    assert list(outside.iterdir()) == []


def test_a_link_that_the_user_keeps_outside_the_repository_is_followed(plain, tmp_path):
    (tmp_path / "www").mkdir()
    (tmp_path / "current").symlink_to("www")
    plain.gitkb("site", "--out", tmp_path / "current")
    assert (tmp_path / "www/index.html").is_file()


@pytest.mark.parametrize(
    ("out", "cause"),
    [
        ("README.md", "not a folder"),
        ("README.md/site", "README.md is not a folder"),
        (".git/hooks", "git's own"),
        ("", "empty"),
    ],
)
def test_a_folder_that_will_not_do_is_refused(plain, out, cause):
    assert cause in plain.gitkb("site", "--out", out, status=1).stderr
    assert plain.dirty() == ""
