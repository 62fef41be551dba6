import pytest

from gitkb.store.stamps import fingerprint_ahead, fingerprint_of, looking_ahead, scan


@pytest.fixture
def large(plain):
    for number in range(1500):
        plain.write(f"knowledge/reference-data-{'long-' * 12}{number}.md", f"# Page {number}\n")
    return plain


def test_a_second_process_finds_what_this_one_would(large, monkeypatch):
    monkeypatch.chdir(large.path / "knowledge")
    monkeypatch.setattr("gitkb.store.stamps._WORTH_A_PROCESS", 0)  # File systems differ in a folder's size.
    folder, stamps = str(large.path / "knowledge"), {}
    scan(folder, stamps)
    with looking_ahead():
        assert fingerprint_ahead(str(large.path)) is None
        assert fingerprint_ahead(folder) == fingerprint_of(stamps)
        assert fingerprint_ahead(folder) is None


def test_a_hand_edit_in_a_large_base_is_seen_at_once(large):
    assert large.json("search", "zeppelin")["hits"] == []
    with large.pages()[7].open("a") as page:
        page.write("A zeppelin.\n")
    assert [hit["text"] for hit in large.json("search", "zeppelin")["hits"]] == ["A zeppelin."]
