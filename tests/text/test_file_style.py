import codecs

import pytest

from gitkb.text.file_style import FileStyle, saved_like, usual_newline
from gitkb.text.plain import decode

ENCODINGS = [
    (b"", "utf-8"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
]


@pytest.mark.parametrize(("bom", "encoding"), ENCODINGS)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_an_edit_is_saved_the_way_the_file_was(bom, encoding, newline):
    original = bom + f"冪等{newline}".encode(encoding)
    assert saved_like(original, decode(original) + "more\n") == original + f"more{newline}".encode(encoding)


def test_a_new_file_is_plain_utf8():
    assert saved_like(None, "é\n") == "é\n".encode()


def test_a_style_leaves_mixed_line_ends_and_stray_bytes_alone():
    original = codecs.BOM_UTF8 + b"caf\xe9\r\nb\nc\r\n"
    style = FileStyle.of(original)
    assert style.encode(style.decode(original) + f"d{style.newline}") == original + b"d\r\n"


@pytest.mark.parametrize(("text", "newline"), [("", "\n"), ("a\r\nb\n", "\n"), ("a\nb\r\nc\r\n", "\r\n")])
def test_one_stray_line_end_does_not_decide_for_the_file(text, newline):
    assert usual_newline(text) == newline
