import pytest

from gitkb.lessons.categories import glossed, guess_category
from gitkb.text.tokens import slug


@pytest.mark.parametrize(
    ("text", "category"),
    [
        ("The dirty flag was never reset after recovery", "state"),
        ("Invalidate cached prices when the plan changes", "state"),
        ("Retried requests need an Idempotency-Key header", "api"),
        ("Return 429 with Retry-After", "api"),
        ("Two workers deadlocked on the same job", "async"),
        ("Give each its own AsyncSession", "async"),
        ("Backfill new columns in batches", "data"),
        ("Store every timestamp in UTC", "data"),
        ("Check the signature of a JWT before trusting its claims", "security"),
        ("Prevent SQL injection by sanitizing input", "security"),
        ("Pin the Docker base image in CI", "integration"),
        ("Nothing here points anywhere", "integration"),
        ("キャッシュの無効化は確定後に行う", "state"),
        ("ＡＰＩのリトライには上限を設ける", "api"),
        ("非同期タスクはキャンセルを考慮する", "async"),
        ("マイグレーションは小さく分ける", "data"),
        ("パスワードをログに出さない", "security"),
        ("外部サービスとの連携はモックする", "integration"),
    ],
)
def test_the_category_follows_the_lessons_words(text, category):
    assert guess_category(text) == category


@pytest.mark.parametrize(
    ("text", "name"),
    [("ログファイルはサーバーで非同期に圧縮する", "log-file-server-async-compress"), ("プログラムのカタログ", "")],
)
def test_japanese_terms_are_glossed_but_not_sounds_inside_other_words(text, name):
    assert slug(glossed(text)) == name
