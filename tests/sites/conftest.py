import shutil

import pytest

from farshore.cli.main import main
from tests.sites.grid import TOWN, write_sources


@pytest.fixture(scope="session")
def published(tmp_path_factory):
    """A folder with the shared grid's `sources`, its world `w` and its `site`, which are made once."""
    folder = tmp_path_factory.mktemp("published")
    (folder / "sources").mkdir()
    write_sources(folder / "sources")
    commands = [
        ["import", folder / "sources", "-o", folder / "w"],
        ["region", "rename", folder / "w", "Town", TOWN],
        [
            "publish",
            folder / "w",
            "-o",
            folder / "site",
            "--grid-address",
            "http://grid.example:8002/",
            "--title",
            TOWN,
        ],
    ]
    for words in commands:
        with pytest.raises(SystemExit, match="0"):
            main([str(word) for word in words])
    return folder


@pytest.fixture
def own_copy(published, farshore):
    """Copy all that into the test's own folder."""
    shutil.copytree(published, ".", dirs_exist_ok=True)
