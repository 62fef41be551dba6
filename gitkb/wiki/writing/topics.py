"""Pages about what a source speaks of: concepts, entities, comparisons, practices and features."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from gitkb.text.markdown import inline
from gitkb.text.tokens import slug, terms
from gitkb.wiki.markup.claims import cited, statement
from gitkb.wiki.markup.labels import without_labels
from gitkb.wiki.markup.language import SECTIONS
from gitkb.wiki.reading.digest import Claim, Topic
from gitkb.wiki.reading.passages import key_passages, passages
from gitkb.wiki.storage.catalog import Catalog
from gitkb.wiki.storage.pages import page_name
from gitkb.wiki.storage.raws import Raw
from gitkb.wiki.writing.change import Change
from gitkb.wiki.writing.drafts import Draft

_DEFAULT_SECTIONS = {
    "concept": "definition",
    "entity": "summary",
    "comparison": "subjects",
    "practice": "tried",
    "feature": "versions",
}
_OWN_SECTIONS = ("related", "related-concepts", "contradictions", "table")
# In a practice note, the first of these that the heading, or else the passage, holds says where it belongs.
_PRACTICE_CUES = {
    "failed": r"did ?n[o']t (?:work|help)|no (?:effect|help|difference)|failed|worse|効かな|失敗|効果が?な",
    "worked": r"\b(?:worked|helped|improved|fixed|cut|fell|dropped|faster)\b|効いた|改善|成功|短縮",
    "conclusion": r"conclusion|takeaway|verdict|from now on|next time|結論|まとめ|今後",
    "results": r"result|outcome|結果",
    "context": r"context|background|setup|environment|文脈|前提|背景|環境",
}
_PRACTICE_PASSAGES, _FEATURE_PASSAGES = 16, 3
_STRUCTURAL = ("index", "log", "overview", "current-baseline", "readme")


def short_hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:6]


def topic_slug(change: Change, kind: str, title: str) -> str:
    """One slug names one page, whatever its folder: a link does not say which folder it means."""
    name = slug(title, 60)
    # A title in another script leaves little or nothing for the slug.
    if not name or any(len(letter.encode()) > 2 and letter.isalpha() for letter in title):
        name = f"{name or kind}-{short_hash(title)}"
    listed = Catalog(change.vault).by_slug(name)
    types = {draft.type for draft in change.drafts.values() if draft.slug == name} | {listed.type if listed else kind}
    return f"{name}-{kind}" if types != {kind} or name in _STRUCTURAL else name


def open_topic(change: Change, topic: Topic) -> Draft:
    name = topic_slug(change, topic.type, topic.slug or topic.title)
    found = change.open(page_name(topic.type, name))
    listed = None if found or topic.slug else Catalog(change.vault).by_title(topic.title)
    if listed and listed.type == topic.type:  # Somebody has retitled it.
        found = change.open(listed.name)
    return found or change.add(Draft.create(change.vault, topic.type, name, topic.title))


def write_topic(change: Change, page: Draft, topic: Topic, raw: Raw, version: str, snapshots: Sequence[str]) -> None:
    """A summary replaces one that was drawn from any of the source's `snapshots`."""
    language = change.vault.language
    first = SECTIONS[topic.type][0]
    if topic.summary:
        page.summarise(first, topic.summary, raw.name, topic.links, replacing=snapshots)
    cells = [claim for claim in topic.claims if topic.type == "comparison" and claim.subject and claim.aspect]
    # A cell has no room for code, so a claim with some is also written out.
    for claim in (claim for claim in topic.claims if claim.code or claim not in cells):
        named = claim.section.lower()
        takes_claims = named in SECTIONS[topic.type] and named not in _OWN_SECTIONS
        section = named if takes_claims else _DEFAULT_SECTIONS[topic.type]
        if topic.type == "practice" and named in ("worked", "failed"):
            page.claim("results", claim, f"- {language.say(named)}")
        elif section != "versions":
            page.claim(section, claim)
        elif not page.states(f"“{claim.quote}” | {raw.name}"):
            header = [] if page.lines(section) else [language.say("version-columns"), "|---|---|---|"]
            said = _cell(statement(claim.text, claim.quote, claim.links))
            page.add(section, [*header, _row([version, said, raw.name])])
    if cells:
        _compare(change, page, cells)
    page.link_all([*topic.links, *(slug for claim in topic.claims for slug in claim.links)])
    page.draw_on(raw, version)
    settle_sources(change, page)


def settle_sources(change: Change, page: Draft) -> None:
    """Keeps `sources` to the raws that the page still cites. A page needs one, so the last stays with a note."""
    still_cited = [raw for raw in page.sources if raw in page.body]
    if page.type == "source" or still_cited == page.sources:
        return
    page.fields["sources"] = still_cited or page.sources[-1:]
    if not still_cited:
        note = change.vault.language.say("retracted", date.today(), page.sources[0])
        page.add(SECTIONS.get(page.type, ("summary",))[0], [note])


def practice_of(raw: Raw, claims: Sequence[Claim], summary: str) -> Topic:
    """A judge's claims keep the sections it gave them. Passages are sorted by their wording."""
    if any(claim.text for claim in claims):
        placed = [replace(claim, section=claim.section or _practice_section("", claim.text)) for claim in claims]
    else:
        placed = [
            Claim("", each.text, raw.name, _practice_section(each.context.removeprefix(raw.title), each.text))
            for each in key_passages(passages(raw.evidence.text), raw.title, _PRACTICE_PASSAGES, terse=True)
        ]
    return Topic("practice", raw.title, tuple(placed), summary)


def _practice_section(heading: str, text: str) -> str:
    by_heading, by_text = (
        next((section for section, cue in _PRACTICE_CUES.items() if re.search(cue, words, re.IGNORECASE)), "")
        for words in (heading, text)
    )
    is_outcome = by_heading == "results" and by_text in ("worked", "failed")
    return by_text if is_outcome else by_heading or by_text or "tried"


def feature_of(raw: Raw, name: str, claims: Sequence[Claim], summary: str, *, is_new: bool) -> Topic:
    """Gathers the claims about this feature or, if none names it, the first ones."""
    title = name.replace("-", " ").capitalize()
    wanted = set(terms(title))
    if not any(claim.text for claim in claims):
        about = [each for each in passages(raw.evidence.text) if wanted <= set(terms(f"{each.context} {each.text}"))]
        chosen = [Claim("", passage.text, raw.name) for passage in key_passages(about, title, _FEATURE_PASSAGES)]
        claims = chosen or claims[:_FEATURE_PASSAGES]
    opening = [replace(claim, section="overview") for claim in claims[:1] if is_new and not summary]
    return Topic("feature", title, (*opening, *claims), summary, name)


def _compare(change: Change, page: Draft, claims: Sequence[Claim]) -> None:
    """Fills the table. A cell that is taken keeps its claim, and gets the new one beside it."""
    language = change.vault.language
    old = page.lines("table")
    rows = [[cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:-1]] for line in old if line.startswith("|")]
    header, *rows = [row for row in rows if "".join(row).strip("-: ")] or [[language.say("aspect")]]
    for claim in claims:
        subject, aspect = _cell(inline(claim.subject)), _cell(inline(claim.aspect))
        if subject not in header:
            header.append(subject)
        if all(row[0] != aspect for row in rows):
            rows.append([aspect])
        for row in rows:
            row += [""] * (len(header) - len(row))
        row, column = next(row for row in rows if row[0] == aspect), header.index(subject)
        text = _cell(cited(claim.text, claim.quote, claim.raw, language, claim.links))
        if text not in without_labels(row[column]):
            row[column] = f"{row[column]}<br>{text}".removeprefix("<br>")
    remarks = [line for line in old if line and not line.startswith("|")]
    table = [_row(header), "|" + "---|" * len(header), *map(_row, rows)]
    page.put("table", [*table, "", *remarks] if remarks else table)


def _cell(markdown: str) -> str:
    return markdown.replace("|", r"\|")


def _row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"
