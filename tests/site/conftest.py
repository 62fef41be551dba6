import pytest

from gitkb.site.build import build_site


@pytest.fixture
def published(plain):
    """Builds the site in this process, and gives the text of each of its files by name."""

    def publish():
        top = plain.path / build_site(plain.project()).out
        return {path.relative_to(top).as_posix(): path.read_text("utf-8") for path in top.rglob("*.*")}

    return publish
