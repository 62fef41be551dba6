"""Records the angles that workers have tried, so that later ones choose others."""

from gitkb.errors import GitkbError
from gitkb.explore.books.bookkeeping import open_ledger
from gitkb.explore.workspace.exploration import Exploration
from gitkb.explore.workspace.sandboxes import category_for
from gitkb.explore.workspace.state import Angle
from gitkb.text.plain import one_line

MAX_ANGLE = 500


def record_angle(exploration: Exploration, text: str, category: int | None = None) -> Angle:
    category, text = category_for(exploration, category), one_line(text)
    if not 0 < len(text) <= MAX_ANGLE:
        raise GitkbError(f"an angle takes 1 to {MAX_ANGLE} characters", hint="give one angle at a time")
    with open_ledger(exploration) as ledger:
        state = ledger.state
        angle = Angle(category, state.iteration, text)
        others = [each for each in state.angles if (each.category, each.text.lower()) != (category, text.lower())]
        state.angles = [*others, angle]
    return angle
