import tomllib

import pytest

from gitkb.errors import GitkbError
from gitkb.store.config_editing import with_defaults_replaced, with_settings


@pytest.mark.parametrize(
    "text",
    [
        '[ wiki ]\nlanguage = "en" # ours\n',
        '["wiki"]\n  "language" = "en"\n',
        '[Wiki]\nLanguage = "en"\n',
        'wiki.language = "en"\n',
        'wiki = { language = "en" }\n',
        '[wiki]\nkeywords = [\n["a"],\n]\nlanguage = "en"\n[recall]\n',
    ],
)
def test_only_the_value_changes_however_the_table_is_spelled(text):
    expected = text.replace('"en"', '"ja"')
    assert with_settings(text, "wiki", {"language": "ja"}) == expected


@pytest.mark.parametrize(
    "text",
    [
        "format = 1 # no final newline",
        "[ wiki ]",
        'wiki.product = "x"\nformat = 1\n',
        'wiki = { product = "x" }\n',
        '[wiki.moved]\na = "b"\n',
        '[wiki]\nproduct = "x"\n[recall]\n[wiki.moved]\na = "b"\n',
    ],
)
def test_a_new_key_joins_the_others(text):
    expected = tomllib.loads(text)
    expected.setdefault("wiki", {})["profile"] = 'a "quoted" name'
    assert tomllib.loads(with_settings(text, "wiki", {"profile": 'a "quoted" name'})) == expected


def test_a_value_in_the_place_of_the_table_is_refused():
    with pytest.raises(GitkbError, match="'wiki' must be a table"):
        with_settings("wiki = 3\n", "wiki", {"language": "ja"})


def test_a_setting_takes_the_place_of_its_commented_default():
    template = '# Settings.\nformat = 1\n\n# a = "x"\n# b = "y"\n\n# c = []\n'
    assert with_defaults_replaced(template, {"b": "z"}) == template.replace('# b = "y"', 'b = "z"')
