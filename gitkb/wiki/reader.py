"""Chooses who judges a source: the calling agent, a model or nobody. All three pass the same check."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from gitkb.text.plain import shorten
from gitkb.wiki.reading.digest import Claim, Digest, Topic, verified
from gitkb.wiki.reading.model import Model, ModelError
from gitkb.wiki.reading.passages import is_finished, key_passages, passages
from gitkb.wiki.storage.catalog import Catalog
from gitkb.wiki.storage.raws import Raw
from gitkb.wiki.storage.vault import Vault

T = TypeVar("T")


class Reader:
    def __init__(self, vault: Vault, model: str | None = None) -> None:
        """A flag or git's config names the model: a tracked file may not send text anywhere, or spend money."""
        name = vault.project.repo.setting("gitkb.model") if model is None else model
        self._model = Model(name, vault.settings.language) if name and name != "none" else None
        self._vault = vault

    def ask(self, question: Callable[[Model], T]) -> T | None:
        """Gives None when there is no model, or when it fails: nothing needs one."""
        try:
            return question(self._model) if self._model else None
        except ModelError as error:
            self._vault.reporter.warn(f"{error.message}; going on without it")
            return None

    def judge(self, raw: Raw, given: Digest | None, titles: Sequence[str]) -> Digest | None:
        """Gives the checked reading of the agent or the model, if any. `titles` are those of related topics' pages."""
        judged = given or self.ask(lambda model: model.digest(raw.title, raw.body, titles))
        return judged and self.checked(judged, {raw.name: raw})

    def key_claims(self, raw: Raw, known: Collection[str] = ()) -> tuple[Claim, ...]:
        """Quotes the passages that say most, for want of a judge. `known` ones are on the page already."""
        said = [passage for passage in passages(raw.evidence.text) if not raw.is_contents(passage.text)]
        if raw.is_pdf:  # Its bylines, running heads and tables are lines of text too.
            said = [passage for passage in said if passage.kind == "item" or is_finished(passage.text)] or said
        chosen = key_passages(said, raw.title, self._vault.settings.claims_per_source, known)
        return tuple(Claim("", passage.text, raw.name) for passage in chosen)

    def checked(self, digest: Digest, raws: Mapping[str, Raw]) -> Digest:
        """Keeps the claims whose quote is in one of the raws, and reports the others."""

        def check(claim: Claim) -> Claim | None:
            for name, raw in raws.items():
                quote = raw.evidence.locate(claim.quote)
                code = raw.evidence.locate_code(claim.code) if quote and claim.code else ""
                if quote and code is not None:
                    return replace(claim, quote=quote, raw=name, code=code)
            return None

        for key in digest.unknown_keys:
            self._vault.reporter.warn(f"the key '{shorten(key, 40)}' means nothing there, and is ignored")
        digest = verified(digest, check, self._has_page)
        for claim in digest.dropped:
            self._vault.reporter.warn(f"dropped, as the source lacks its quote or code: {shorten(claim, 120)}")
        return digest

    def _has_page(self, topic: Topic) -> bool:
        listed = Catalog(self._vault).by_title(topic.title)
        return listed is not None and not topic.slug and listed.type == topic.type
