"""Guesses a lesson's category from its own words, English or Japanese."""

import re
import unicodedata
from functools import cache

# What fits nowhere else is mostly about tools and how parts meet.
DEFAULT_CATEGORY = "integration"

# For each category: the words that settle the matter, then the words that only lean its way. A tie goes to the
# category listed first.
_VOCABULARY = {
    "security": (
        """security secure insecure vulnerability vulnerable exploit attack attacker xss csrf ssrf cors csp injection
        sanitize sanitise auth authn authz authenticate authentication authorize authorization oauth oidc saml sso jwt
        password credential secret encrypt encryption decrypt tls ssl certificate bcrypt argon2 hmac rbac acl iam
        privilege cve httponly samesite pii untrusted traversal mfa redact nonce csprng
        セキュリティ 脆弱 攻撃 認証 認可 パスワード 暗号 秘密 機密 証明書
        サニタイズ インジェクション 個人情報 シークレット""",
        """token permission login logout cookie escape sandbox signature salt role trust audit leak admin allowlist
        権限 トークン ログイン エスケープ 署名 漏洩 漏えい""",
    ),
    "async": (
        """async asynchronous asynchronously await asyncio coroutine goroutine concurrency concurrent concurrently
        thread threading threadpool multiprocessing deadlock livelock race mutex semaphore promise celery sidekiq tokio
        backpressure debounce throttle starvation reentrant gil contention
        非同期 並行 並列 スレッド デッドロック 競合 排他 コルーチン イベントループ""",
        """lock queue worker task job parallel background cancel cancellation callback loop block schedule scheduler
        cron timer sleep wait future consumer producer channel event atomic spawn sync signal hang poll kafka gather
        ロック キュー ワーカー タスク ジョブ 待機 同期 キャンセル バックグラウンド イベント""",
    ),
    "api": (
        """api http endpoint rest restful graphql grpc openapi swagger pagination paginate idempotency fastapi etag
        websocket rpc 400 404 409 422 429 502 503 504 4xx 5xx
        エンドポイント ページネーション ページング レート制限 ステータスコード 冪等""",
        """request response header route router url uri post payload client status retry backoff timeout idempotent
        redirect rate handler middleware param parameter deprecate contract jitter https 200 401 403 500
        リクエスト レスポンス ヘッダ リトライ 再試行 タイムアウト クライアント ルーティング バックオフ""",
    ),
    "data": (
        """database db sql sqlite postgres postgresql mysql mongodb mongo dynamodb sqlalchemy sqlmodel orm prisma
        alembic migration migrate schema column csv parquet dataframe pandas etl utc timezone timestamp datetime
        decimal unicode utf wal upsert backfill varchar jsonb vacuum
        データベース マイグレーション スキーマ カラム テーブル クエリ 外部キー 主キー タイムゾーン 文字コード 日時""",
        """data table row query index transaction json yaml xml serialize serialization deserialize encode parse
        parser record field null nullable foreign constraint join insert model relationship float money currency date
        backup replica truncate sort validate pydantic bom rollback
        データ インデックス トランザクション レコード 保存 日付 金額 モデル リレーション バリデーション 集計""",
    ),
    "state": (
        """state stateful stateless cache stale invalidate invalidation memoize memoization redux reducer zustand
        usestate useeffect usememo rerender singleton mutable immutable lifecycle ttl evict eviction localstorage fsm
        状態 ステート キャッシュ 再描画 再レンダリング シングルトン ライフサイクル""",
        """session store reset flag global mutate mutation render transition context snapshot restore initialize undo
        refresh persist component mount unmount react redis memory dirty toggle
        セッション リセット フラグ 初期化 グローバル 遷移 復元 無効化 メモリ""",
    ),
    "integration": (
        """integration integrate webhook sdk ci docker dockerfile kubernetes k8s helm terraform deploy deployment
        dependency npm pip uv gradle maven webpack lockfile plugin upstream vendor stripe twilio github gitlab jenkins
        連携 統合 デプロイ 依存 外部サービス プラグイン パッケージ""",
        """build install package release version upgrade import config configuration environment env pipeline service
        external library module git test mock fixture container compatibility provider aws s3 pin tool script agent
        ビルド インストール リリース バージョン 設定 環境 外部 ライブラリ テスト モック エージェント""",
    ),
}
_CATEGORIES = tuple(_VOCABULARY)
_DECISIVE, _LEANING = 5, 2
_ASCII_WORDS = bytes(byte if chr(byte).isalnum() and byte < 128 else 32 for byte in range(256))


def guess_category(text: str) -> str:
    clues = _clues()
    words = []
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text)
        words += _japanese_clue().findall(text)
    words += text.lower().encode(errors="replace").translate(_ASCII_WORDS).decode().split()
    found = clues.keys() & words
    if not found:  # the only clue may be inside an identifier, as in `AsyncSession`
        found = clues.keys() & map(str.lower, re.findall("[A-Z][a-z]+", text))
    if not found:
        return DEFAULT_CATEGORY
    scores = [0] * len(_CATEGORIES)
    for word in found:
        category, weight = clues[word]
        scores[category] += weight
    return _CATEGORIES[scores.index(max(scores))]


@cache
def _clues() -> dict[str, tuple[int, int]]:
    """Every inflection is listed ahead, because looking a word up is far cheaper than stemming it."""
    return {
        form: (category, weight)
        for category, lists in enumerate(_VOCABULARY.values())
        for words, weight in zip(lists, (_DECISIVE, _LEANING), strict=True)
        for word in words.split()
        for form in _inflections(word)
    }


def _inflections(word: str) -> tuple[str, ...]:
    if not word.isascii() or not word.isalpha():
        return (word,)
    if word.endswith("y"):
        return (word, word + "s", word + "ed", word + "ing", word[:-1] + "ies", word[:-1] + "ied")
    if len(word) < 4:
        return (word, word + "s")
    base = word.removesuffix("e")
    return (word, word + "s", base + "es", base + "ed", base + "ing")


@cache
def _japanese_clue() -> re.Pattern[str]:
    return re.compile("|".join(sorted((word for word in _clues() if not word.isascii()), key=len, reverse=True)))
