import os
import shutil
import time

import pytest

from gitkb.git.repository import Repository
from gitkb.store.lookahead import fingerprint_ahead, looking_ahead
from gitkb.store.snapshots import Snapshot, save_snapshot
from gitkb.store.stamps import fingerprint_of, scan


def snapshot_of(folder, git_dir):
    time.sleep(0.03)  # A file from the current tick has no lasting stamp.
    stamps = {}
    scan(str(folder), stamps)
    return Snapshot(git_dir, folder, fingerprint_of(stamps))


def ahead(folder):
    with looking_ahead():
        return fingerprint_ahead(folder)


@pytest.fixture
def saved(plain, monkeypatch):
    plain.write("knowledge/one.md", "One\n")
    plain.write("knowledge/deep/two.MD", "Two\n")
    plain.write(".gitignore", "*.md\n")
    plain.git("config", "core.ignoreStat", "true")
    monkeypatch.chdir(plain.path / "knowledge")
    snapshot = snapshot_of(plain.path / "knowledge", plain.path / ".git")
    snapshot.label_file.parent.mkdir(exist_ok=True)
    save_snapshot(snapshot)
    return snapshot


def test_git_vouches_once_for_a_folder_whose_pages_are_unchanged(saved):
    (saved.folder / "picture.png").write_text("x")
    (saved.folder / ".draft.md").write_text("x")
    with looking_ahead():
        assert fingerprint_ahead(saved.folder.parent) is None
        assert fingerprint_ahead(saved.folder) == saved.fingerprint
        assert fingerprint_ahead(saved.folder) is None


@pytest.mark.parametrize(
    "change",
    [
        lambda folder: (folder / "one.md").write_text("Uno\n"),
        lambda folder: (folder / "one.md").rename(folder / "One.md"),
        lambda folder: (folder / "deep/new.md").write_text("New\n"),
        lambda folder: shutil.rmtree(folder / "deep"),
    ],
)
def test_a_change_is_seen_and_the_next_snapshot_holds_it(saved, change):
    change(saved.folder)
    assert ahead(saved.folder) is None
    following = snapshot_of(saved.folder, saved.git_dir)
    save_snapshot(following)
    assert ahead(saved.folder) == following.fingerprint
    assert not saved.index_file.exists()


def test_a_flat_folder_is_listed_only_once_its_own_stamp_has_changed(saved, monkeypatch, tmp_path):
    shutil.rmtree(saved.folder / "deep")
    flat = snapshot_of(saved.folder, saved.git_dir)
    save_snapshot(flat)
    monkeypatch.setenv("GIT_TRACE", str(tmp_path / "trace"))
    assert ahead(flat.folder) == flat.fingerprint
    assert "ls-files" not in (tmp_path / "trace").read_text()
    (flat.folder / "new.md").write_text("New\n")
    assert ahead(flat.folder) is None


def test_an_edit_in_the_tick_of_the_snapshot_is_seen_though_it_keeps_size_and_mtime(saved):
    page = saved.folder / "one.md"
    times = (page.stat().st_atime_ns, page.stat().st_mtime_ns)
    os.utime(saved.index_file, ns=times)
    page.write_text("Uno\n")
    os.utime(page, ns=times)
    assert ahead(saved.folder) is None


def test_a_folder_that_changed_before_its_snapshot_is_not_vouched_for(saved):
    (saved.folder / "late.md").write_text("Late\n")
    save_snapshot(saved)
    assert ahead(saved.folder) is None


@pytest.mark.parametrize("damage", [os.unlink, lambda index: index.write_bytes(b"junk" * 50)])
def test_a_damaged_snapshot_vouches_for_nothing_and_is_replaced(saved, damage):
    damage(saved.index_file)
    assert ahead(saved.folder) is None
    save_snapshot(saved)
    save_snapshot(saved)
    assert ahead(saved.folder) == saved.fingerprint


def test_a_repository_whose_owner_git_distrusts_is_not_looked_at(saved, monkeypatch):
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    assert ahead(saved.folder) is None


def test_a_linked_worktree_has_its_own_snapshot(plain, monkeypatch):
    other = plain.worktree("other")
    other.write("knowledge/one.md", "One\n")
    snapshot = snapshot_of(other.path / "knowledge", Repository.discover(other.path).git_dir)
    snapshot.label_file.parent.mkdir(exist_ok=True)
    save_snapshot(snapshot)
    monkeypatch.chdir(other.path)
    assert ahead(snapshot.folder) == snapshot.fingerprint


def test_a_hand_edit_in_a_large_base_is_seen_at_once(plain):
    for number in range(1000):
        plain.write(f"knowledge/reference-data-{number}.md", f"# Page {number}\n")
    for _ in range(3):  # The first may come too soon after the last write for its stamp to last.
        assert plain.json("search", "zeppelin")["hits"] == []
    assert list(plain.path.glob(".git/gitkb/*.index"))
    with plain.pages()[7].open("a") as page:
        page.write("A zeppelin.\n")
    assert [hit["text"] for hit in plain.json("search", "zeppelin")["hits"]] == ["A zeppelin."]
