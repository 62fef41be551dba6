"""What the runs that can be scheduled have in common."""

from collections.abc import Callable, Sequence
from datetime import date

from gitkb.text.plain import counted
from gitkb.wiki.storage.baseline import HEARTBEATS, Baseline
from gitkb.wiki.storage.lock import Locked
from gitkb.wiki.storage.vault import Vault
from gitkb.wiki.writing.change import Change, commit_log, writing


def run_job(vault: Vault, mode: str, work: Callable[[], None], *, dry_run: bool) -> str | None:
    """Gives the reason if the job was skipped. A dry run writes nothing, so nothing is in its way."""
    Baseline.read(vault)
    if dry_run:
        work()
        return None
    try:
        with writing(vault, mode, wait=False):
            dirty = vault.uncommitted()
            if dirty:
                commit_log(
                    vault, mode, "chore: log {mode} skipped (dirty)", f"{mode}: vault dirty, skipped ({date.today()})"
                )
                return f"the vault has {counted(len(dirty), 'uncommitted file')}, such as {vault.shown(dirty[0])}"
            work()
    except Locked as error:
        return error.message
    return None


def finish_job(vault: Vault, mode: str, lines: Sequence[str], *, eventful: bool = False) -> None:
    """Records that the job ran today, with its lines for the log."""
    change, today = Change(vault), date.today()
    field = HEARTBEATS.get(mode)
    if field is None or change.baseline.page.text(field) == str(today):
        unchanged = [f"{field} unchanged ({today})"] if field else []
        commit_log(vault, mode, "chore: log {mode} summary", *unchanged, *lines, eventful=eventful)
        return
    change.baseline.changes[field] = today
    change.log(*lines)
    scope = f"refresh({mode.removeprefix('refresh-')})" if mode.startswith("refresh-") else f"chore: {mode}"
    change.commit("heartbeat", "{scope}: {field} = {date}", scope=scope, field=field, mode=mode)
