import json
import shlex
import sys
from importlib import metadata

import pytest

from gitkb import extras
from gitkb.extras import install_command

GIT_ORIGIN = {"url": "https://example.com/gitkb.git", "vcs_info": {"vcs": "git", "requested_revision": "v1"}}


@pytest.fixture
def environment(tmp_path, monkeypatch):
    """An environment that holds gitkb as an installer leaves it, with no checkout beside it."""
    record = tmp_path / "gitkb-1.dist-info"
    record.mkdir()
    requirements = ["rich>=1", "mcp>=2; extra == 'mcp'", "llm>=1; extra == 'llm'"]
    (record / "METADATA").write_text("Name: gitkb\n" + "".join(f"Requires-Dist: {each}\n" for each in requirements))
    (record / "direct_url.json").write_text(json.dumps(GIT_ORIGIN))
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    monkeypatch.setattr(extras, "_CHECKOUT_PROJECT", tmp_path / "pyproject.toml")
    return tmp_path


def words(extra):
    return shlex.split(install_command(extra))


def test_pip_is_asked_for_the_libraries_of_the_extra(environment):
    (environment / "pip.py").touch()
    assert words("mcp") == [sys.executable, "-m", "pip", "install", "mcp>=2"]


def test_an_environment_without_pip_is_left_to_uv(environment, monkeypatch):
    monkeypatch.setitem(sys.modules, "pip", None)
    assert words("llm") == ["uv", "pip", "install", "--python", sys.executable, "llm>=1"]


def test_pipx_injects_them(environment):
    (environment / "pipx_metadata.json").write_text("{}")
    assert words("mcp") == ["pipx", "inject", environment.name, "mcp>=2"]


def test_a_uv_tool_keeps_its_source_and_its_other_extras(environment):
    (environment / "uv-receipt.toml").write_text('[tool]\nrequirements = [{name = "gitkb", extras = ["llm"]}]')
    assert words("mcp") == ["uv", "tool", "install", "gitkb[llm,mcp] @ git+https://example.com/gitkb.git@v1"]


@pytest.mark.parametrize("requirements", ['{name = "gitkb", path = "gone.whl"}', '{name = "gitkb"}, {name = "plugin"}'])
def test_a_uv_tool_that_cannot_be_installed_again_gets_the_libraries(environment, requirements):
    (environment / "uv-receipt.toml").write_text(f"[tool]\nrequirements = [{requirements}]")
    assert words("mcp")[-1] == "mcp>=2"
    assert "tool" not in words("mcp")


def test_a_checkout_knows_an_extra_that_is_newer_than_the_install(environment):
    (environment / "pyproject.toml").write_text('[project]\nname = "gitkb"\noptional-dependencies.new = ["a", "b>=2"]')
    assert words("new")[-2:] == ["a", "b>=2"]


def test_the_built_metadata_never_asks_an_index_for_gitkb():
    """The build spells out `gitkb[...]` in the extras that gather others."""
    requirements = metadata.requires("gitkb")
    assert requirements
    assert not [line for line in requirements if line.lower().startswith("gitkb")]
