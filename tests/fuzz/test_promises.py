import re

import pytest
from fuzz.promises import PROMISES
from hypothesis import given, settings
from hypothesis import strategies as st


def mutations_of(sample):
    """The sample, with a few of its pieces replaced by others of them or by any text."""
    pieces = re.findall(rb"\w+|[\x80-\xff]+|\W", sample)
    replacement = st.sampled_from([b"", *pieces]) | st.text(max_size=3).map(str.encode) | st.binary(max_size=2)
    changes = st.dictionaries(st.integers(0, len(pieces) - 1), replacement, max_size=8)
    return changes.map(lambda changed: b"".join(changed.get(place, piece) for place, piece in enumerate(pieces)))


@pytest.mark.parametrize("parser", PROMISES)
@settings(max_examples=200)
@given(data=st.data())
def test_a_parser_keeps_its_promises_for_any_bytes(parser, data):
    check, sample = PROMISES[parser]
    check(data.draw(mutations_of(sample)))
