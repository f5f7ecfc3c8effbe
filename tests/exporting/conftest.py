import shutil

import pytest

from farshore.cli.main import main
from tests.exporting.site import ODD_NAME, write_sources


@pytest.fixture(scope="session")
def baked_site(tmp_path_factory):
    """The folder of the shared world, which is imported and baked once."""
    folder = tmp_path_factory.mktemp("export")
    write_sources(folder / "grid")
    for words in (["import", folder / "grid", "-o", folder / "w"], ["region", "rename", folder / "w", "Q", ODD_NAME]):
        with pytest.raises(SystemExit, match="0"):
            main([str(word) for word in words])
    return folder / "w"


@pytest.fixture
def site_world(baked_site, farshore):
    """A copy of the shared world, as `w` in the test's own folder."""
    shutil.copytree(baked_site, "w")
