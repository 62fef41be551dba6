import hashlib

import pytest

from gitkb.text.keys import lesson_id, lesson_key


@pytest.mark.parametrize(
    "text, key",
    [
        ("Use  WAL\tmode.", "use WAL mode"),
        ("Use WAL mode (#123)", "use WAL mode"),
        ("Use WAL mode. (source: db Builder, task 1) (#4)", "use WAL mode"),
        ("Ｕｓｅ ＷＡＬ", "use WAL"),
        ("競合で 古い値が残る。", "競合で古い値が残る"),
        ("ｷｬｯｼｭ を UTC で", "キャッシュを UTC で"),
        ("Call close() last!", "call close() last!"),
        ("Limits (source: https://example.com)", "limits (source: https://example.com)"),
        ("A (source: b) and c (d)", "a (source: b) and c (d)"),
    ],
)
def test_keys_are_frozen(text, key):
    assert lesson_key(text) == key


def test_ids_are_frozen():
    assert lesson_id("pattern", "Send an Idempotency-Key with every retried POST") == "k1612899ba4aa"
    assert lesson_id("incident", "競合。") == "k" + hashlib.sha256("incident\n競合".encode()).hexdigest()[:12]
