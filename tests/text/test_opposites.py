import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gitkb.text.opposites import contradicts

DISAGREE = [
    ("Vacuum during peak hours", "Don't vacuum during peak hours"),
    ("Log request bodies", "Avoid logging request bodies"),
    ("Deploy with a canary", "Deploy without a canary"),
    ("Compress and sign the upload", "Do not compress and do not sign the upload"),
    ("Prefer tabs, not spaces", "Prefer spaces, not tabs"),
    ("Keep the pool at 10 connections", "Keep the pool at 20 connections"),
    ("Run one worker per core", "Run two workers per core"),
    ("Expire sessions after 30 minutes", "Expire sessions after 30 days"),
    ("Set isolation=serializable for transfers", "Set isolation=snapshot for transfers"),
    ("Publish the event before the commit", "Publish the event after the commit"),
    ("Turn autocommit on for scripts", "Turn autocommit off for scripts"),
    ("It is safe to rerun the import", "It is unsafe to rerun the import"),
    ("Alert when lag > 5", "Alert when lag < 5"),
    ("Lock accounts before orders", "Lock orders before accounts"),
    ("The gateway calls the ledger", "The ledger calls the gateway"),
    ("The gateway calls the ledger", "The gateway is called by the ledger"),
    ("Do not retry POST; retry GET", "Do not retry GET; retry POST"),
    ("Stop using sleep in tests", "Use sleep in tests"),
    ("Skip the cache in tests", "Use the cache in tests"),
    ("Retry all requests", "Retry some requests"),
    ("Deliver events at most once", "Deliver events at least once"),
    ("Set the offset to -1", "Set the offset to 1"),
    ("Cap uploads at 1,000 rows", "Cap uploads at 1,000,000 rows"),
    ("Move backups to the archive", "Move backups from the archive"),
    ("Start service A before service B", "Start service B before service A"),
    ("ログに本文を出力する", "ログへの本文の出力は控える"),
    ("ログに本文を出力する", "ログに本文を出力しない"),
    ("確定前に通知を送る", "確定後に通知を送る"),
    ("検証環境では圧縮を有効にする", "検証環境では圧縮を無効にする"),
    ("CSVからParquetに変換する", "ParquetからCSVに変換する"),
    ("接続数は10にする", "接続数は２０にする"),
]
AGREE = [
    ("Never log request bodies", "Do not log the request body"),
    ("Do not enable the query cache in tests", "Disable the query cache in tests"),
    ("Never deploy without a canary", "Always deploy with a canary"),
    ("Poll with a delay", "Poll with a delay, never in a tight loop"),
    ("Do not use sleep in tests", "Use a fake clock in tests"),
    ("Drain the queue before a restart", "Before a restart, drain the queue"),
    ("The gateway calls the ledger", "The ledger is called by the gateway"),
    ("Sign and compress the upload", "Compress and sign the upload"),
    ("Run two workers", "Run 2 workers"),
    ("Retry 3 times", "Retry 3 times on a 503"),
    ("Don't forget to close the cursor", "Always close the cursor"),
    ("Stop using sleep in tests", "Do not use sleep in tests"),
    ("Batch lookups to avoid slow queries", "Batch lookups when queries are slow"),
    ("Close the cursor before forking", "Fork after closing the cursor"),
    ("Wait 1,000 ms", "Wait 1000 ms"),
    ("カーソルを閉じ忘れない", "カーソルを閉じる"),
    ("入力は必ず検証する", "入力は検証しなければならない"),
    ("本番で直接編集しない", "本番での直接編集は禁止"),
]


@pytest.mark.parametrize(("a", "b"), DISAGREE)
def test_disagreement_is_seen(a, b):
    assert contradicts(a, b) and contradicts(b, a)


@pytest.mark.parametrize(("a", "b"), AGREE)
def test_other_wordings_of_the_same_advice_agree(a, b):
    assert not contradicts(a, b) and not contradicts(b, a)


sentences = st.lists(st.sampled_from(" ".join(a + " " + b for a, b in DISAGREE).split()), max_size=8).map(" ".join)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(sentences | st.text(), sentences)
def test_no_text_contradicts_itself_and_the_answer_is_the_same_both_ways(a, b):
    assert not contradicts(a, a)
    assert contradicts(a, b) == contradicts(b, a)
