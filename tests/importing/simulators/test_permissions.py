"""What may not be read is named, with the cause."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.archives import block, new_uuid
from tests.support.simulators import SQLITE_CONFIGURATION

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="chmod cannot forbid reading there")


def bound_by_permissions():
    """Return the words that make a command obey permissions, which root would not."""
    if os.geteuid():
        return []
    words = ["setpriv", "--bounding-set=-dac_override,-dac_read_search", "--inh-caps=-all"]
    if not shutil.which("setpriv") or subprocess.run([*words, "true"], check=False).returncode:
        pytest.skip("root cannot give up its right to read everything here")
    return words


@pytest.mark.parametrize("name", ["bin", "bin/Regions", "bin/Asset.db", "bin/config", "bin/config-include"])
def test_an_unreadable_file_or_folder_is_named(database, name):
    database.add_region("Harbour", objects=[block((9, 9, 40), (9, 9, 9), texture=new_uuid(3))])
    Path("bin/Asset.db").touch()
    Path("bin/config").mkdir()
    Path("bin/config-include").mkdir()
    Path("bin/config-include/Standalone.ini").touch()
    Path("bin/OpenSim.ini").write_text(f"{SQLITE_CONFIGURATION}\n[A]\nInclude-A = config-include/Standalone.ini")
    words = [*bound_by_permissions(), sys.executable, "-m", "farshore", "import", ".", "-o", "w", "--no-bake"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    Path(name).chmod(0)
    try:
        outcome = subprocess.run(words, env=environment, capture_output=True, text=True, check=False)
    finally:
        Path(name).chmod(0o700)
    assert f"{name}: Permission denied" in outcome.stderr
