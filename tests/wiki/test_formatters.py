"""The user's hooks run on the wiki's commits, and a raw still holds what its page said."""

import pytest
from wiki.story import LEASES

TABLE = "<table><tr><th>Quota</th></tr><tr><td>10</td></tr></table>"
REWRITE = """
changed=0
for file in $(git diff --cached --name-only); do
    sed '{edit}' "$file" > .git/edited
    cmp -s .git/edited "$file" || {{ cp .git/edited "$file"; changed=1; {then}; }}
done
exit {status}
"""


@pytest.mark.parametrize(("then", "status"), [('git add "$file"', 0), (":", "$changed")], ids=["adds", "fails"])
def test_a_formatters_change_to_a_raw_is_undone(wiki, then, status):
    wiki.repo.hook("pre-commit", REWRITE.format(edit="s/|---|/| --- |/", then=then, status=status))
    wiki.repo.write("mine.txt", "staged\n")
    wiki.repo.git("add", "mine.txt")
    done = wiki.ingest(text=[*LEASES, TABLE])
    assert "restyled" in wiki.stderr and done["commit"] == wiki.repo.head()
    assert "|---|" in wiki.repo.git("show", f"HEAD:{done['raw']}") and wiki.repo.dirty() == "A  mine.txt"
    assert wiki.findings("raw-changed,citation") == [] and wiki.ingest(text=[*LEASES, TABLE])["commit"] is None


def test_words_that_a_hook_removed_are_not_put_back(wiki):
    wiki.repo.hook("pre-commit", REWRITE.format(edit="s/worker/xxx/g", then='git add "$file"', status=0))
    head = wiki.repo.head()
    assert "changed the words of" in wiki.run("ingest", wiki.publish(), status=1)
    assert wiki.repo.head() == head and not wiki.repo.dirty()
