"""Tells the words that say what a text is about from those that any prompt or error message may hold."""

from collections.abc import Iterable
from functools import cache

from gitkb.store.fulltext.terms import terms_of
from gitkb.text.tokens import VAGUE_WORDS, is_cjk, is_hiragana, split_words

# What prompts and error messages say whatever they are about.
_EVERYDAY = """
    app application bit broken bug call change check code command commit continue create current done error example
    exception exit expect explain fail failure feature file find fine first fix found function give go good got handle
    hello help implement invalid issue last like line little look main mean method name next ok okay problem project
    recent refactor remove rename result return right run see show something start sure tell test thank time try
    traceback update user value want warning write wrong yes
    修正 追加 変更 実装 作成 削除 説明 エラー ファイル テスト コード 失敗 方法 内容 今日 コミット
"""
# Words that help to say what a text is about, and are too common to settle it alone.
_COMMON = """
    allow answer api ask assertionerror attributeerror back big branch build button case ci class clean clear cli close
    collect comment copy count css data day default delete doc document drop edit empty end field finish folder
    form github html http https id importerror input item javascript json key keyerror large list load long merge
    message miss modulenotfounderror move note number old open option order output page part pass plan point pr print
    push read readme reference reply report review runtimeerror save say second send short simple skip small source
    sql step stop syntaxerror task text think title turn type typeerror typescript ui undo url valueerror wait word
    表示 保存 更新 処理 設定 画面 時間 機能 一覧 管理 詳細 情報 結果 関数 入力 出力 データ ページ ボタン メッセージ
    anything anyone anybody everything everyone everywhere nothing nobody somebody someone people person thing way
    always never already instead later earlier early late twice once soon today yesterday week month year minute hour
    one two three four five ten half whole top bottom left side new same different single several
    base come display helper keep let live mark post put ready set split support take use view work
"""
# Work on how something looks, reads or is checked. It names the parts of a product without changing what they do.
_CHORES = """
    changelog comment diagram docs docstring documentation explain jsdoc licence license readme summarise summarize
    copyright grammar heading label placeholder rephrase reword spelling tooltip typo wording caption
    align background badge banner bold border colour color css favicon font footer icon italic logo margin
    padding rounded sidebar spacing stylesheet theme underline wider narrower taller bigger smaller larger
    black blue gray green grey orange purple red white yellow
    alias alphabetical ci coverage eslint extract formatter indentation lint linter makefile prettier rename
    tidy unused whitespace test pytest unittest
    コメント ドキュメント 説明 手順 誤字 文言 見た目 色 余白 ロゴ アイコン フォント フッター メニュー
    テスト リネーム 整形
"""


def telling_words(text: str) -> list[str]:
    """Gives the words that say what a text is about, each once."""
    words: dict[str, str] = {}
    for word in split_words(text):
        is_number = word.isdigit() and len(word) != 3  # Three digits are often a status code.
        if terms_of(word) and len(word) > 1 and not is_number and not is_hiragana(word):
            words.setdefault(_key(word), word)
    return [word for key, word in words.items() if key not in _everyday()]


def is_common(word: str) -> bool:
    return _key(word) in _common()


def chore_words(text: str) -> list[str]:
    """Gives the words that mark a task as one about documents, wording, looks, tests or tidiness."""
    return [word for word in split_words(text) if _key(word) in _chores()]


@cache
def _chores() -> set[str]:
    return _keys(_CHORES.split()) - {""}


@cache
def _everyday() -> set[str]:
    return _keys([*_EVERYDAY.split(), *VAGUE_WORDS])


@cache
def _common() -> set[str]:
    return _keys(_COMMON.split())


def _keys(words: Iterable[str]) -> set[str]:
    return set(map(_key, words))


def _key(word: str) -> str:
    return word if is_cjk(word) else next(iter(terms_of(word)), "")
