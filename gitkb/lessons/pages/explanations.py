"""Decides whether a commit's explanation may be shown beside its lesson."""

import re

from gitkb.lessons.model import Mention
from gitkb.store.project import Project
from gitkb.text.plain import printable
from gitkb.text.quoting import is_safe_to_quote

_HASH = r"(?<![0-9A-Za-z])[0-9a-f]{16,64}(?![0-9A-Za-z])"
_MAX_HASHES = 10


def quotable_explanation(project: Project, mention: Mention) -> str:
    """Returns the explanation, or "" if it may hold a secret. A hash looks like one, until git knows the commit."""
    text = printable(mention.explanation)
    if is_safe_to_quote(text):
        return text
    hashes = set(re.findall(_HASH, text))
    if not mention.commit or len(hashes) > _MAX_HASHES or not is_safe_to_quote(re.sub(_HASH, " ", text)):
        return ""
    # Only an ancestor counts, since every full clone has those, and so makes the same page.
    for name in hashes:
        # Given all of an unknown hash, a partial clone would ask its server for it.
        if project.repo.is_ancestor(name[:16], mention.commit):
            text = text.replace(name, " ")
    return mention.explanation if is_safe_to_quote(text) else ""
