"""Gathers what the wiki says on a theme into one cited page, which can be generated again."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from gitkb.errors import GitkbError
from gitkb.text.markdown import code_block
from gitkb.text.plain import one_line
from gitkb.wiki.answers.candidates import Candidate, candidates_of
from gitkb.wiki.answers.retrieval import Retrieved, find_pages, find_passages, origin_of, quote_of
from gitkb.wiki.approvals import Approvals
from gitkb.wiki.modes.query import check_request
from gitkb.wiki.reader import Reader
from gitkb.wiki.reading.digest import Claim, Digest
from gitkb.wiki.reading.quotes import squeeze
from gitkb.wiki.storage.pages import page_name
from gitkb.wiki.storage.vault import Vault
from gitkb.wiki.writing.change import Change, writing
from gitkb.wiki.writing.linking import with_links
from gitkb.wiki.writing.syntheses import Finding, add_unjudged, write_synthesis
from gitkb.wiki.writing.topics import topic_slug

_PAGES, _ITEMS_PER_PAGE = 20, 6
_PAGES_PER_QUOTE = 3
_ON_THEME = 0.3
_NEAR_THE_BEST = 0.6


@dataclass(frozen=True)
class Synthesized:
    pages: list[str]
    commit: str | None  # None when the page came out as it was
    dropped: list[str] = field(default_factory=list)
    kept: bool = False  # a judge had written the page, and its work stands


def synthesize(
    vault: Vault, theme: str, approvals: Approvals, *, claims: Digest | None = None, model: str | None = None
) -> Synthesized:
    """Only `claims` replace what a judge wrote."""
    theme = one_line(theme)
    check_request(theme, "theme")
    if claims and (claims.retract or claims.supersede or any(claim.replaces for claim in claims.claims)):
        raise GitkbError("a synthesis takes no corrections", hint="send all of its claims, and it is written anew")
    reader = Reader(vault, model)
    with writing(vault, "synthesize"):
        dirty = [vault.shown(name) for name in vault.uncommitted()]
        if dirty and not approvals.approve("The vault has uncommitted changes. Go on all the same?", dirty[:10]):
            raise GitkbError(f"the vault has uncommitted changes, such as {dirty[0]}", hint="commit them, or add --yes")
        change = Change(vault)
        slug = topic_slug(change, "synthesis", theme)
        old = change.open(page_name("synthesis", slug))
        is_kept = old is not None and old.page.is_judged and not (claims and claims.claims)
        found = find_passages(vault, theme, _PAGES)
        gathered = _on_theme(found)
        judged = claims
        if not claims and gathered and not is_kept:
            judged = reader.ask(lambda model: model.answer(theme, [each.claim.quote for each in gathered]))
        digest, findings = _checked(change, reader, judged or Digest(), found)
        if old and is_kept:
            add_unjudged(change, old, digest, gathered)
        else:
            is_worded = any(each.origin for each in findings)
            if claims and claims.claims and not is_worded:
                hint = "copy quotes from 'gitkb wiki query', letter for letter"
                raise GitkbError("none of the claims has a quote that the wiki holds; nothing was written", hint)
            if not is_worded and not gathered:
                hint = "add a source with 'gitkb wiki ingest URL'"
                raise GitkbError(f"the wiki has nothing on '{theme}' that cites a raw", hint)
            write_synthesis(change, slug, theme, digest, findings or gathered, [] if is_worded else found.missing)
        change.log(f"synthesize: {theme} → {slug} ({date.today()})")
        commit = change.commit("synthesize", "docs(wiki): synthesize {slug}", slug=slug)
    return Synthesized([vault.shown(page_name("synthesis", slug))], commit, list(digest.dropped), is_kept)


def _on_theme(found: Retrieved) -> list[Finding]:
    floor = max(_ON_THEME, max((each.coverage for each in found.best), default=0) * _NEAR_THE_BEST)
    taken: Counter[str] = Counter()
    findings: list[Finding] = []
    near = [each.candidate for each in found.best if each.coverage >= floor and not each.candidate.is_outdated]
    for each in sorted(near, key=lambda each: each.kind != "claim"):
        claim = _as_claim(each, quote_of(each, found.question))
        is_repeat = any(squeeze(other.claim.quote) in squeeze(claim.quote) for other in findings)
        is_only_a_lead = claim.quote.endswith((":", "：")) and not (claim.text or claim.code)
        if claim.quote and not is_repeat and not is_only_a_lead and taken[each.page.name] < _ITEMS_PER_PAGE:
            taken[each.page.name] += 1
            findings.append(Finding(claim, each))
    return findings


def _as_claim(candidate: Candidate, quote: str) -> Claim:
    code = candidate.announced if candidate.announced.startswith("```") else ""
    if candidate.kind == "claim":
        return Claim(candidate.text, quote, candidate.raw.name, code=code)
    return Claim("", quote, candidate.raw.name, code=code if candidate.text.endswith(quote) else "")


def _checked(change: Change, reader: Reader, judged: Digest, found: Retrieved) -> tuple[Digest, list[Finding]]:
    """Checks the claims that quote the wiki. Those marked as from outside it pass as they are."""
    quoting = tuple(claim for claim in judged.claims if not claim.is_outside)
    outside = tuple(_with_fenced_code(claim) for claim in judged.claims if claim.is_outside)
    known = [each.candidate for each in found.best]
    known += _holding_the_rest(change.vault, quoting, known)
    digest = reader.checked(replace(judged, claims=quoting), {each.raw.name: each.raw for each in known})
    digest = with_links(change, replace(digest, claims=digest.claims + outside))
    return digest, [Finding(claim, None if claim.is_outside else origin_of(claim, known)) for claim in digest.claims]


def _with_fenced_code(claim: Claim) -> Claim:
    return replace(claim, code=code_block(claim.code) if claim.code.strip() else "")


def _holding_the_rest(vault: Vault, claims: Sequence[Claim], known: list[Candidate]) -> list[Candidate]:
    """Looks for the quotes that are not in the raws on the theme, since a judge may draw on any source."""
    raws = {each.raw.name: each.raw for each in known}
    more: list[Candidate] = []
    for claim in claims:
        if any(raw.evidence.holds(claim.quote) for raw in raws.values()):
            continue
        for page in find_pages(vault, claim.quote, _PAGES_PER_QUOTE):
            more += candidates_of(vault, page)
        raws |= {each.raw.name: each.raw for each in more}
    return more
