"""Gathers what the wiki says on a theme into one cited page, which can be generated again."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date

from gitkb.errors import GitkbError
from gitkb.text.plain import one_line
from gitkb.wiki.answers.candidates import Candidate
from gitkb.wiki.answers.retrieval import Retrieved, find_passages, origin_of, quote_of
from gitkb.wiki.approvals import Approvals
from gitkb.wiki.change import Change, writing
from gitkb.wiki.drafts import Draft
from gitkb.wiki.markup import sections
from gitkb.wiki.markup.claims import as_text, cited
from gitkb.wiki.modes.query import check_request
from gitkb.wiki.pages import page_name
from gitkb.wiki.reader import Reader
from gitkb.wiki.reading.digest import Digest
from gitkb.wiki.topics import topic_slug
from gitkb.wiki.vault import Vault

_PAGES, _ITEMS_PER_PAGE = 20, 6
_ON_THEME = 0.3
_NEAR_THE_BEST = 0.6


@dataclass(frozen=True)
class Synthesized:
    pages: list[str]
    commit: str | None  # None when the page came out as it was
    dropped: list[str] = field(default_factory=list)


def synthesize(
    vault: Vault, theme: str, approvals: Approvals, *, claims: Digest | None = None, model: str | None = None
) -> Synthesized:
    check_request(theme := one_line(theme), "theme")
    reader = Reader(vault, model)
    with writing(vault, "synthesize"):
        dirty = [vault.shown(name) for name in vault.uncommitted()]
        if dirty and not approvals.approve("The vault has uncommitted changes. Go on all the same?", dirty[:10]):
            raise GitkbError(f"the vault has uncommitted changes, such as {dirty[0]}", hint="commit them, or add --yes")
        retrieved = find_passages(vault, theme, _PAGES)
        found, missing = [each.candidate for each in retrieved.best], retrieved.missing
        items = _on_theme(retrieved)
        quotes = [item.quote for item in items]
        judged = claims or (reader.ask(lambda model: model.answer(theme, quotes)) if items else None)
        digest = reader.checked(judged or Digest(), {each.raw.name: each.raw for each in found})
        grouped = _as_judged(digest, found) or [(item.page.title, item) for item in items]
        if not grouped:
            raise GitkbError(
                f"the wiki has nothing on '{theme}' that cites a raw", hint="add a source with 'gitkb wiki ingest URL'"
            )
        change = Change(vault)
        page = _write(change, theme, digest, grouped, missing)
        change.log(f"synthesize: {theme} → {page.slug} ({date.today()})")
        commit = change.commit("synthesize", "docs(wiki): synthesize {slug}", slug=page.slug)
    return Synthesized([vault.shown(page.name)], commit, list(digest.dropped))


def _on_theme(found: Retrieved) -> list[Candidate]:
    floor = max(_ON_THEME, max((each.coverage for each in found.best), default=0) * _NEAR_THE_BEST)
    taken: Counter[str] = Counter()
    items = []
    for each in (each.candidate for each in found.best if each.coverage >= floor):
        if not each.is_outdated and taken[each.page.name] < _ITEMS_PER_PAGE:
            taken[each.page.name] += 1
            text = each.text if each.kind == "claim" else ""
            items.append(replace(each, text=text, quote=quote_of(each, found.question)))
    return items


def _as_judged(digest: Digest, found: list[Candidate]) -> list[tuple[str, Candidate]]:
    """Puts each of a judge's claims under the subtopic that it names."""
    items = [(claim, origin_of(claim, found)) for claim in digest.claims]
    return [
        (claim.section or item.page.title, replace(item, text=claim.text, quote=claim.quote)) for claim, item in items
    ]


def _write(
    change: Change, theme: str, digest: Digest, grouped: list[tuple[str, Candidate]], missing: list[str]
) -> Draft:
    vault, language = change.vault, change.vault.language
    slug = topic_slug(change, "synthesis", theme)
    page = Draft.create(vault, "synthesis", slug, theme, language.say("synthesis", theme))
    page.fields["theme"] = theme
    heading, _, rest = page.body.partition("\n")
    page.body = f"{heading}\n\n{language.say('generated', date.today())}\n{rest}"
    grouped = sorted(grouped, key=lambda pair: pair[1].raw.dates.freshness or date.min, reverse=True)
    for subtopic in dict.fromkeys(title for title, _ in grouped):
        lines = [_item(vault, item) for title, item in grouped if title == subtopic]
        page.add("body", [f"### {as_text(subtopic)}", "", *lines], apart=True)
    for _, item in grouped:
        page.draw_on(item.raw, item.page.version(vault.settings.version_field))
        page.link(item.page.slug, as_text(item.page.title), section="cited")
    page.add("summary", [as_text(digest.summary or language.say("gathered", theme, len(page.sources)))])
    if gaps := list(_gaps(vault, digest, missing)):
        page.add("gaps", gaps)
    old = change.open(page_name("synthesis", slug))
    if old is None:
        return change.add(page)
    # What somebody set by hand, such as the title, stays.
    old.fields = {key: value for key, value in page.fields.items() if key not in ("title", "confidence")}
    old.body = "\n" + sections.without_empty_sections(page.body)
    return old


def _item(vault: Vault, item: Candidate) -> str:
    language, fresh = vault.language, item.raw.dates.freshness
    line = f"- {cited(item.text, item.quote, item.raw.name, language)}" if item.quote else ""
    line = line or f"- {as_text(item.text)}{language.say('citation', item.raw.name)}"
    if fresh and (date.today() - fresh).days > vault.settings.old_source_days:
        line += f" {language.say('old', fresh)}"
    return f"{line} {language.say('disputed', item.page.slug)}" if item.is_disputed else line


def _gaps(vault: Vault, digest: Digest, missing: list[str]) -> Iterator[str]:
    yield from (f"- {as_text(gap)}" for gap in digest.gaps)
    yield from (f"- {vault.language.say('uncovered', as_text(word))}" for word in missing)
