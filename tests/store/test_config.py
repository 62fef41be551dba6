import pytest

from gitkb.errors import GitkbError
from gitkb.store.config import MAX_CONFIG_BYTES, Config, parse_config


@pytest.mark.parametrize(
    "setting, said",
    [
        ('excerpts = "no"', ":3: 'excerpts' must be true or false"),
        ('page_dir = "x"', ":3: 'page_dir' is not a setting"),
        ('categories = "ui"', ":3: 'categories' must be a list"),
        ('categories = ["../x"]', ":3: 'categories' holds"),
        ('pages_dir = "../elsewhere"', ":3: 'pages_dir' must be a path inside the repository"),
        ('buffer = "/tmp/buffer.md"', ":3: 'buffer' must be a path inside the repository"),
        ('skill_dirs = [".git/hooks"]', ":3: 'skill_dirs' must be a path inside the repository"),
        ('[trailers]\nGotcha = "tip"', ":4: 'trailers.Gotcha' must map"),
        ("[trailers]\nGotcha = 3", ":4: 'trailers.Gotcha' must be text"),
        ('[subjects]\nflush-wave = "x"', ":4: 'subjects.flush-wave' is not a setting"),
        ('buffer = "knowledge/buffer.md"', ":3: 'buffer' puts the buffer among the pages"),
        ("excerpts = maybe", ":3: not valid TOML .* excerpts = maybe"),
    ],
)
def test_bad_config_names_its_key_and_line(setting, said):
    with pytest.raises(GitkbError, match=said):
        parse_config(f"format = 1\n\n{setting}\n")


def test_a_newer_format_is_refused_before_its_keys_are_judged():
    with pytest.raises(GitkbError, match="newer than this gitkb") as raised:
        parse_config("novelty = true\nformat = 2\n")
    assert raised.value.hint == "upgrade gitkb"


def test_config_saved_on_windows_is_read(plain):
    plain.write(".gitkb/config.toml", '\ufeffFormat = 1\r\n\r\nPages_Dir = " docs\\\\kb/ "\r\ncategories = ["UI"]\r\n')
    config = plain.project().config
    assert (config.pages_dir, config.categories[-1]) == ("docs/kb", "ui")


def test_the_first_config_shows_the_real_defaults(repo):
    lines = repo.read(".gitkb/config.toml").split("\n")
    uncommented = "\n".join(line[2:] for line in lines if line.startswith("# ") and " = " in line)
    assert parse_config(uncommented)[:-1] == Config()[:-1]


def test_an_oversized_config_is_refused(plain):
    plain.write(".gitkb/config.toml", "#" * (MAX_CONFIG_BYTES + 1))
    assert "256 KiB" in plain.gitkb("buffer", status=1).stderr
