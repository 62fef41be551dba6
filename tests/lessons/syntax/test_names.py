import pytest

from gitkb.errors import GitkbError
from gitkb.lessons.syntax.names import resolve_name

BACK_OFF, MINE = "knowledge/pattern-api-back-off-1a2b3c.md", "knowledge/pattern-api-mine.md"
PATHS = [BACK_OFF, MINE, "knowledge/old/incident-data-twin.md", "knowledge/incident-data-twin.md"]
IDS = ["k0123456789ab", "k0199999999ff", "pattern-api-mine"]


def resolve(name):
    return resolve_name(name, IDS, PATHS, "lesson").key


@pytest.mark.parametrize(
    ("name", "key"),
    [
        (" K012 ", "k0123456789ab"),
        ("pattern-api-back", BACK_OFF),
        ("Pattern-API-back-off-1a2b3c.MD", BACK_OFF),
        (f"./{BACK_OFF}", BACK_OFF),
        (f"../{MINE}", MINE),
        ("pattern-api-mi", "pattern-api-mine"),
        ("knowledge/old/incident-data-twin.md", "knowledge/old/incident-data-twin.md"),
    ],
)
def test_a_name_is_an_id_a_path_a_stem_or_a_prefix(name, key):
    assert resolve(name) == key


@pytest.mark.parametrize("name", ["k01", "pattern-api", "incident-data-twin"])
def test_a_name_that_fits_two_things_is_refused(name):
    with pytest.raises(GitkbError, match="could be any of"):
        resolve(name)


@pytest.mark.parametrize("name", ["", " ", "knowledge/", ".md", "pattern-api-back.md", "k2"])
def test_a_name_that_fits_nothing_is_refused(name):
    with pytest.raises(GitkbError, match="no lesson has the id"):
        resolve(name)
