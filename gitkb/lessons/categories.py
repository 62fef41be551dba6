"""Tells what a lesson is about from its own words, English or Japanese: its category, and the words for its name."""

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
# File and skill names are ASCII, and would otherwise say nothing of a Japanese lesson.
_GLOSSARY = """
    キャッシュ:cache トランザクション:transaction リトライ:retry 再試行:retry タイムアウト:timeout バックオフ:backoff
    リクエスト:request レスポンス:response エンドポイント:endpoint ヘッダ:header クライアント:client サーバ:server
    データベース:database マイグレーション:migration スキーマ:schema テーブル:table カラム:column クエリ:query
    インデックス:index レコード:record モデル:model データ:data ファイル:file ディレクトリ:directory パス:path
    セッション:session トークン:token パスワード:password ログイン:login ログ:log エラー:error 例外:exception
    デッドロック:deadlock ブロック:block ロック:lock スレッド:thread プロセス:process ワーカ:worker キュー:queue
    ジョブ:job タスク:task イベント:event メッセージ:message メモリ:memory バッチ:batch プール:pool フラグ:flag
    テスト:test モック:mock ビルド:build デプロイ:deploy リリース:release バージョン:version パッケージ:package
    コミット:commit ブランチ:branch マージ:merge レビュー:review エージェント:agent ユーザ:user コンテナ:container
    アップロード:upload ダウンロード:download タイムゾーン:timezone バリデーション:validate ロールバック:rollback
    非同期:async 同期:sync 並列:parallel 並行:concurrent 競合:conflict 冪等:idempotent 循環:circular 依存:dependency
    認証:auth 認可:authorize 権限:permission 暗号:encrypt 署名:signature 証明書:certificate 個人情報:pii 漏洩:leak
    無効化:invalidate 無効:disable 有効:enable 確定:commit 検証:validate 保存:store 削除:delete 更新:update
    作成:create 変換:convert 接続:connection 圧縮:compress 分割:split 待機:wait 監視:monitor 通信:network
    送信:send 受信:receive 通知:notify 入力:input 出力:output 検索:search 初期化:init 設定:config 環境変数:env
    本番:production 状態:state 日時:datetime 日付:date 金額:amount 決済:payment 注文:order 在庫:stock 画像:image
    失敗:failure 障害:outage 重複:duplicate 二重:double 上限:limit 制限:limit 外部:external
"""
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


def glossed(text: str) -> str:
    """Gives the text with its common Japanese technical terms in English, for making a name of."""
    if text.isascii():
        return text
    return re.sub("[ァ-ヺー]+|[一-鿿]+", lambda run: _in_english(run[0]) + run[0], unicodedata.normalize("NFKC", text))


def _in_english(run: str) -> str:
    english, term = _glossary()
    # Inside another katakana word, a term is only a sound: ログ in プログラム.
    if run[0] <= "ー" and term.sub("", run).strip("ー"):
        return ""
    return "".join(f" {english[found]} " for found in term.findall(run))


@cache
def _glossary() -> tuple[dict[str, str], re.Pattern[str]]:
    english = dict(entry.split(":") for entry in _GLOSSARY.split())
    return english, re.compile("|".join(sorted(english, key=len, reverse=True)))
