"""Rules out most messages as reverts, without the cost of compiling the patterns in `reverts`."""

REVERT_WORDS = (
    "revert",
    "reapply",
    "undo",
    "rollback",
    "back out",
    "backs out",
    "backed out",
    "roll back",
    "rolls back",
    "戻",
    "取り消",
    "リバート",
    "ロールバック",
)


def has_revert_word(text: str) -> bool:
    lowered = text.lower()
    return any(word in lowered for word in REVERT_WORDS)
