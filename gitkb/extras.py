"""Works out the command that adds an extra to this installation.

The command never asks a package index for `gitkb`, because the package of that name there is not this one.
"""

import json
import shlex
import sys
import tomllib
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

_CHECKOUT_PROJECT = Path(__file__).parent.parent / "pyproject.toml"


def install_command(extra: str) -> str:
    """Returns a shell line that installs the extra with the tool that installed gitkb."""
    words = _uv_tool_command(extra) or [*_installer(), *_requirements(extra)]
    return shlex.join(words)


def _installer() -> list[str]:
    environment = Path(sys.prefix)
    if (environment / "pipx_metadata.json").exists():
        return ["pipx", "inject", environment.name]
    if find_spec("pip"):
        return [sys.executable, "-m", "pip", "install"]
    return ["uv", "pip", "install", "--python", sys.executable]


def _requirements(extra: str) -> list[str]:
    """Lists the libraries of an extra. Installing those needs neither the wheel nor the clone that gitkb came from."""
    # An editable install's metadata is as old as the install, so the checkout knows better.
    if _CHECKOUT_PROJECT.exists():
        project = tomllib.loads(_CHECKOUT_PROJECT.read_text(encoding="utf-8")).get("project", {})
        if project.get("name") == "gitkb":
            return list(project["optional-dependencies"][extra])
    requirements = []
    for line in metadata.requires("gitkb") or []:
        requirement, _, marker = line.partition(";")
        if f"extra == '{extra}'" in marker.replace('"', "'"):
            requirements.append(requirement.strip())
    return requirements


def _uv_tool_command(extra: str) -> list[str] | None:
    """Repeats `uv tool install` with one more extra, since an upgrade removes whatever uv's receipt does not list."""
    receipt = Path(sys.prefix) / "uv-receipt.toml"
    if not receipt.exists():
        return None
    installed, *companions = tomllib.loads(receipt.read_text(encoding="utf-8"))["tool"]["requirements"]
    source = _source_url()
    local_path = installed.get("path") or installed.get("directory")
    source_is_gone = local_path and not Path(local_path).exists()
    # Installing again would drop the packages that were given with `--with`.
    if not source or source_is_gone or companions:
        return None
    extras = ",".join(sorted({*installed.get("extras", []), extra}))
    options = ["--editable"] if "editable" in installed else []
    return ["uv", "tool", "install", *options, f"gitkb[{extras}] @ {source}"]


def _source_url() -> str | None:
    """Reads where gitkb came from, as the installer recorded it (PEP 610)."""
    recorded = metadata.distribution("gitkb").read_text("direct_url.json")
    if not recorded:
        return None
    origin = json.loads(recorded)
    url: str = origin["url"]
    if "vcs_info" in origin:
        url = f"{origin['vcs_info']['vcs']}+{url}"
        revision = origin["vcs_info"].get("requested_revision")
        if revision:
            url += f"@{revision}"
    if "subdirectory" in origin:
        url += f"#subdirectory={origin['subdirectory']}"
    return url
