"""How long the maintainer takes to react to a comment, and what that means for the next one."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from gitkb.explore.workspace import clock
from gitkb.explore.workspace.state import Post, State

_HOUR = 3600
_BANDS = {"active": _HOUR, "normal": 3 * _HOUR, "busy": 9 * _HOUR, "quiet": float("inf")}
_ADVICE = {
    "active": "the maintainer is fixing now: another bundle pays off, but mind the noise",
    "normal": "keep to one comment an iteration",
    "busy": "the maintainer is busy elsewhere: keep exploring, and tidy the tickets",
    "quiet": "the PR has low priority: a lone P1 waits for a bundle",
    "none": "nobody has reacted yet",
}


@dataclass(frozen=True)
class Latency:
    band: str
    seconds: float | None
    advice: str
    sharp_fall: bool = False

    @property
    def summary(self) -> str:
        return self.advice if self.seconds is None else f"{described(self.seconds)}; {self.advice}"


def band_of(seconds: float | None) -> str:
    return "none" if seconds is None else next(band for band, bound in _BANDS.items() if seconds < bound)


def described(seconds: float | None) -> str:
    return "no reaction" if seconds is None else f"{clock.span(seconds)} ({band_of(seconds)})"


def note_reactions(post: Post, moments: Iterable[datetime]) -> None:
    """The latency runs from our own post to the first reaction after it."""
    for moment in moments:
        wait = (moment - post.posted).total_seconds()
        if wait >= 0 and (post.latency is None or wait < post.latency):
            post.latency = wait


def current_latency(state: State) -> Latency:
    """Gives that of the latest comment that got a reaction."""
    latencies = [post.latency for post in state.delivered if post.latency is not None]
    latest = latencies[-1] if latencies else None
    band = band_of(latest)
    if band == "active" and len(latencies) > 1 and band_of(latencies[-2]) in ("busy", "quiet"):
        advice = f"down from {clock.span(latencies[-2])}: the last fixes may be landing, so consider closing"
        return Latency(band, latest, advice, sharp_fall=True)
    return Latency(band, latest, _ADVICE[band])
