"""Tells a chore by its subject: typos, lint, version bumps, unsteady tests and rounds of review."""

import re
from functools import lru_cache

from gitkb.lessons.mining.vocabulary import Vocabulary, Words

_LINTERS = """lint*, linter*, eslint, pylint, golint, golangci, stylelint, markdownlint, yamllint, swiftlint, ktlint,
    clippy, rustfmt, gofmt, goimports, go vet, staticcheck, mypy, pyright, flake, ruff, isort, rubocop, prettier,
    shellcheck, checkstyle, phpcs, clang format, clang tidy, codespell"""

_WORDS = Vocabulary(
    f"""{_LINTERS}, pep, code style, coding style, code formatting, compiler warning*, build warning*, unused import*,
    unused variable*, import order, imports order, trailing whitespace,
    typo*, spelling, misspell*, grammar, punctuation, wording, changelog, readme, docstring*, copyright,
    license header*, broken link*, dead link*,
    bump*, update dependency, update dependencies, upgrade dependencies, update deps, update vendor*,
    flake*, flaky, flakey, flakiness, deflake, test failure*, failing test*, unstable test*, intermittent test*,
    fix ci, ci failure*, benchmark*, testing,
    review comment*, review feedback, review round, address review, address comments, address feedback, code review,
    after review, per review, from review, pr feedback, pr comment*, apply suggestion*, as suggested, nit*,
    merge conflict*, wip""",
    """誤字 脱字 タイポ スペルミス 誤記 表記ゆれ 表記揺れ リント 静的解析 フォーマット修正 インデント 未使用の
    バージョンアップ バージョンを上げ バージョン更新 依存関係の更新 依存関係を更新 ライブラリ更新 ライブラリの更新
    ライブラリを更新 パッケージ更新 パッケージを更新 レビュー指摘 レビュー対応 レビューコメント レビュー反映
    レビューの指摘 レビューで指摘 指摘対応 指摘修正 指摘事項 ご指摘 ビルドエラー コンパイルエラー コンフリクト
    レビュー修正 不安定なテスト フレーキー テストを修正 テストの修正 テスト修正 テストが""",
)
_OPENING = re.compile(
    r"(?i)(?:fix\(|\[)?(?:docs?|tests?|ci|chore|style|build|deps|feat|refactor|release)(?:\]|\b\S{0,40}:)"
    r"|(?:fixup|squash)!|(?:\S+ )?(?:update|upgrade) (?:module |package )?\S+ (?:from \S+ )?to (?:version )?v?\d+\.\d"
    r"|(?:[\d.-]+,? )?(?:(?:prepare )?(?:release|version) )?v?\d+(?:\.\d+)+(?:-\S+)?(?: release| \([^()]*\))?$"
    r"|(?:\S+ )?fix(?:e[sd])?:? (?:the |a |some )?"
    r"(?:comment|doc|test|ci|build|whitespace|indentation|formatting|warning)"
    r"s?(?:\.?$| (?:in|for|on|and|after|fail\w+)\b)"
    r"|(?:\S+ )?(?:コメント|ドキュメント|警告|ci|ビルド)[をの]?修正|.{0,60}\d\.\d+ ?[にへ](?:更新|上げ|アップ)"
)


@lru_cache(maxsize=2)  # A subject is asked about before its message is read, and again after.
def is_chore(subject: str) -> bool:
    return bool(_OPENING.match(subject)) or _WORDS.occurs_in(Words(subject))
