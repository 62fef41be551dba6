import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gitkb.wiki.web.charsets import decode
from gitkb.wiki.web.errors import SourceError

JAPANESE = "キャッシュは五分で期限が切れる①。この設定は管理画面から変更することができます。"
META = '<meta charset="Shift_JIS">'


@pytest.mark.parametrize(
    ("text", "encoding", "header"),
    [
        (JAPANESE, "cp932", "text/html; charset=shift_jis"),
        (META + JAPANESE, "cp932", "text/html"),
        (JAPANESE, "utf-8", ""),
        ("Le café est très bon.", "cp1252", ""),
        (JAPANESE, "utf-8-sig", ""),
        (JAPANESE, "utf-16", ""),
        (JAPANESE * 3, "cp932", ""),
        ("期限が切れる", "iso-2022-jp", "text/plain; charset=ISO-2022-JP"),
        ("“café” costs €3", "cp1252", "text/html; charset=latin1"),
        ("plain", "ascii", "text/html; charset=nonsense"),
    ],
)
def test_text_is_read_by_its_mark_its_label_or_its_bytes(text, encoding, header):
    assert decode(text.encode(encoding), header, "page") == text


def test_one_torn_character_is_forgiven():
    assert decode(JAPANESE.encode() + b"\xe3\x81", "charset=utf-8", "page").startswith(JAPANESE)


@pytest.mark.parametrize("data", [b"%PDF-1.7 text", b"\x89PNG\r\n", b"abc\0def"])
def test_binary_files_are_refused(data):
    with pytest.raises(SourceError, match="binary file"):
        decode(data, "text/html", "page")


@settings(derandomize=True, deadline=None)
@given(st.binary(), st.sampled_from(["utf-8", "utf-16", "euc-jp", "hex", "idna", "latin1"]))
def test_any_bytes_give_clean_text_or_a_refusal(data, charset):
    with contextlib.suppress(SourceError):
        assert not {"\r", "\0", "\x1b"} & set(decode(data, f"charset={charset}", "page"))
