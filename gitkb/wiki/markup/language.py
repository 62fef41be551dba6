"""The fixed words of a page. One language is written; both are always read."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

FOLDERS = {
    "source": "sources",
    "concept": "concepts",
    "entity": "entities",
    "comparison": "comparisons",
    "synthesis": "syntheses",
    "practice": "practices",
    "feature": "features",
}
SECTIONS = {
    "source": ("summary", "points", "related", "contradictions", "notes"),
    "concept": ("definition", "why", "examples", "related-concepts", "contradictions"),
    "entity": ("summary", "relation", "related", "contradictions"),
    "comparison": ("subjects", "table", "recommendation", "contradictions"),
    "synthesis": ("summary", "body", "cited", "gaps"),
    "practice": ("tried", "context", "results", "conclusion", "related", "contradictions"),
    "feature": ("overview", "versions", "usage", "pitfalls", "related", "contradictions"),
}


class Wording(NamedTuple):
    en: str
    ja: str


HEADINGS = {
    "summary": Wording("Summary", "概要"),
    "points": Wording("Key points", "要点"),
    "related": Wording("Related", "関連"),
    "contradictions": Wording("Contradictions", "矛盾"),
    "notes": Wording("Notes", "メモ"),
    "definition": Wording("Definition", "定義"),
    "why": Wording("Why it matters", "なぜ重要か"),
    "examples": Wording("Examples", "適用例"),
    "related-concepts": Wording("Related concepts", "関連概念"),
    "relation": Wording("Relation to {product}", "{product} との関係"),
    "subjects": Wording("Compared", "比較対象"),
    "table": Wording("Comparison", "比較表"),
    "recommendation": Wording("Recommendation", "推奨"),
    "body": Wording("Findings", "本文"),
    "cited": Wording("Sources cited", "引用元一覧"),
    "gaps": Wording("Not covered", "未カバー / ingest 提案"),
    "tried": Wording("What was tried", "試した内容"),
    "context": Wording("Context", "文脈・前提"),
    "results": Wording("Results", "結果"),
    "conclusion": Wording("Conclusion", "結論"),
    "overview": Wording("What it does", "機能概要"),
    "versions": Wording("Changes by version", "バージョン別仕様差分"),
    "usage": Wording("Recommended use", "推奨用法"),
    "pitfalls": Wording("Known pitfalls", "既知の落とし穴"),
    "status": Wording("Status", "現状"),
}
PHRASES = {
    "citation": Wording(" (source: {})", "（出典: {}）"),
    "fresh": Wording(" (fresh: {})", "（鮮度: {}）"),
    "old": Wording("⚠️ Old information (fresh: {})", "⚠️ 古い情報（鮮度: {}）"),
    "gone": Wording(" (⚠️ gone from its source since {})", "（⚠️ 出典から削除済み: {}）"),
    "behind": Wording(" (⚠️ written before its source changed on {})", "（⚠️ 出典の更新前の記述: {}）"),
    "retracted": Wording("On {} the last claim from `{}` was retracted.", "{} に `{}` からの記述をすべて撤回。"),
    "outside": Wording("⚠️ Outside the wiki", "⚠️ Wiki 外（Web 検索）"),
    "unjudged": Wording("Not yet judged", "未精査"),
    "no-contradictions": Wording("None so far.", "現時点で矛盾なし"),
    "this-page": Wording("This page", "本ページ"),
    "side": Wording("- **{} ({}, Tier {})**: {}", "- **{}（{}・Tier {}）**: {}。"),
    "date-hint": Wording("(last_modified: {}→{})", "（last_modified: {}→{}）"),
    "resolution": Wording(
        "**Resolved ({})**: superseded ({}→{}, Tier {} is newer)", "**決着（{}）**: 時系列解決（{}→{}、Tier {} が新）"
    ),
    "fetched": Wording("- Fetched {} from {}: {}", "- {} に {} から取得: {}"),
    "shares": Wording("also about {}", "共通の話題: {}"),
    "disagrees": Wording("disagrees with this page", "このページと矛盾"),
    "disputed": Wording("⚠️ Disputed: see [[{}]]", "⚠️ 矛盾あり: [[{}]] を参照"),
    "local-file": Wording("a local file", "ローカルファイル"),
    "drawn-from": Wording("a source of this page", "このページの出典"),
    "draws-on": Wording("draws on this source", "このソースを引用"),
    "worked": Wording("Worked: ", "効いた点: "),
    "failed": Wording("Did not work: ", "効かなかった点: "),
    "aspect": Wording("Aspect", "観点"),
    "version-columns": Wording("| Version | Change | Source |", "| version | 変更点 | 出典 |"),
    "synthesis": Wording("{} (synthesis)", "{}（synthesis）"),
    "generated": Wording("> Generated: {}", "> 生成日: {}"),
    "gathered": Wording("What the wiki holds on {}. Sources: {}.", "{} について Wiki にある記述。ソース数: {}。"),
    "uncovered": Wording(
        "Nothing on “{}”: ingest a source that covers it.", "「{}」は未カバー。該当するソースを ingest する。"
    ),
    "subject": Wording("the subject", "主題"),
    "typed-by-hand": Wording("Source: typed by hand (provisional), {}", "ソース: 手動入力（暫定）{}"),
    "lint-heading": Wording("### Lint ({})", "### lint 結果（{}）"),
    "lint-severities": Wording(
        "- By severity: error {} / warning {} / info {}", "- severity 集計: 要対応 {} / 警告 {} / 情報 {}"
    ),
    "lint-checks": Wording("- By check: {}", "- 検査別件数: {}"),
    "lint-resolved": Wording(
        "- Resolved: `{}` ({}→{}, Tier {}→Tier {}, {})", "- 決着適用: `{}` ({}→{}, Tier {}→Tier {}, {})"
    ),
}
COUNTS = {
    "source": Wording("Sources", "ソース数"),
    "concept": Wording("Concepts", "concept 数"),
    "synthesis": Wording("Syntheses", "synthesis 数"),
    "practice": Wording("Practices", "practice 数"),
    "feature": Wording("Features", "feature 数"),
    "last-ingest": Wording("Last ingest", "最終 ingest"),
    "last-change": Wording("Last change", "最終更新"),
}
OUTSIDE = re.compile(r"\(?⚠\ufe0f? ?(?:outside the wiki|wiki ?外(?:（Web 検索）)?)\)?[:：]?", re.IGNORECASE)
_KEYS = {title.casefold(): key for key, wording in HEADINGS.items() for title in wording}


@dataclass(frozen=True)
class Language:
    code: str = "en"
    product: str = ""

    def pick(self, wording: Wording) -> str:
        return wording.ja if self.code == "ja" else wording.en

    def say(self, phrase: str, *values: object) -> str:
        return self.pick(PHRASES[phrase]).format(*values)

    def heading(self, section: str) -> str:
        return self.pick(HEADINGS[section]).format(product=self.product or self.say("subject"))


@lru_cache(maxsize=256)
def section_key(heading: str) -> str:
    """Tells what a heading stands for; one that is nobody's stands for itself."""
    title = heading.strip("# \t").casefold()
    return "relation" if title.startswith("relation to ") or title.endswith("との関係") else _KEYS.get(title, title)
