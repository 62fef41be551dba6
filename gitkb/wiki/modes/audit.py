"""`wiki lint`: the checks, and the little that it writes when it is told to."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from datetime import date, datetime

from gitkb.errors import GitkbError
from gitkb.store.lint import Finding, chosen_checks, run_rules
from gitkb.wiki.approvals import Approvals
from gitkb.wiki.lint import RULES
from gitkb.wiki.lint.consistency import supersessions
from gitkb.wiki.lint.survey import Survey
from gitkb.wiki.reader import Reader
from gitkb.wiki.storage.baseline import MIGRATIONS, Baseline
from gitkb.wiki.storage.vault import Vault
from gitkb.wiki.writing.change import Change, writing


class Audit:
    def __init__(self, vault: Vault, checks: Iterable[str] | None = None, model: str | None = None) -> None:
        """A model is used only when it is named here: lint should cost nothing unasked."""
        self._vault = vault
        self._only: Collection[str] | None = chosen_checks(checks, [rule.name for rule in RULES])
        self._survey = Survey(vault, Reader(vault, model) if model else None)

    def offer_migrations(self, approvals: Approvals) -> None:
        moves = []
        with suppress(GitkbError):  # the baseline check reports it
            moves = Baseline.read(self._vault).entries(MIGRATIONS)
        if moves and approvals.can_answer:
            from gitkb.wiki.modes.ingest import ingester

            with writing(self._vault, "ingest"), ingester(self._vault, approvals, None) as run:
                run.offer_migrations()

    def findings(self) -> list[Finding]:
        return run_rules(RULES, self._survey, self._only)

    def log(self, findings: Sequence[Finding]) -> None:
        say = self._vault.language.say
        severities = Counter(finding.severity for finding in findings)
        checks = Counter(finding.check for finding in findings)
        ran = [rule.name for rule in RULES if self._only is None or rule.name in self._only]
        with writing(self._vault, "lint-resolve"):
            change = Change(self._vault)
            change.log(
                say("lint-heading", f"{datetime.now():%Y-%m-%d %H:%M}"),
                say("lint-severities", severities["error"], severities["warning"], severities["info"]),
                say("lint-checks", ", ".join(f"{name}={checks[name]}" for name in ran)),
            )
            change.commit("lint", "chore: llm-wiki lint ({date})", for_log=True)

    def offer_resolutions(self, approvals: Approvals) -> list[str]:
        """Notes under each chosen contradiction that the newer version holds, and gives the pages."""
        if not approvals.can_answer or (self._only is not None and "version-resolve" not in self._only):
            return []
        found = supersessions(self._survey)
        labels = [
            f"{page.slug} (v_old={old.version} Tier {old.tier} → v_new={new.version} Tier {new.tier})"
            for page, _, old, new in found
        ]
        chosen = [found[index] for index in approvals.choose("Resolve which, for the newer version?", labels)]
        if not chosen:
            return []
        say, today = self._vault.language.say, date.today()
        with writing(self._vault, "lint-resolve"):
            change = Change(self._vault)
            # From the bottom up, so that a new line moves no line that is still to come.
            for page, conflict, old, new in sorted(chosen, key=lambda each: -each.conflict.last_line):
                draft = change.open(page.name)
                if draft is None or draft.page.body != page.body:
                    raise GitkbError(f"{self._vault.shown(page.name)} changed while lint was running", "try again")
                lines = draft.body.split("\n")
                resolution = say("resolution", today, old.version, new.version, new.tier)
                lines.insert(conflict.last_line + 1, f"\n{resolution}")
                draft.body, draft.is_compiled = "\n".join(lines), False
                change.log(say("lint-resolved", page.slug, old.version, new.version, old.tier, new.tier, today))
            change.commit("resolve", "chore: llm-wiki lint resolve ({date})")
        return [self._vault.shown(name) for name in change.drafts]
