"""The shore that is drawn while a demo is made."""

import sys
from pathlib import Path

import pytest

from farshore.scene.display import is_software, shared_host
from tests.support.programs import run_python

WARMING = """
from farshore.play.shader_warming import warm_shader_cache
from farshore.scene.settings import Settings

warm_shader_cache(Settings.read())
"""


@pytest.mark.usefixtures("farshore")
def test_it_leaves_the_shaders_of_ground_water_and_objects_in_the_cache_of_mesa(monkeypatch):
    if sys.platform != "linux" or not is_software(shared_host()):
        pytest.skip("needs Mesa's software renderer")
    for name in ("MESA_SHADER_CACHE_DIR", "MESA_SHADER_CACHE_DISABLE", "LP_NATIVE_VECTOR_WIDTH"):
        monkeypatch.delenv(name, raising=False)
    Path("home").mkdir()
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("home").absolute()))
    run_python(WARMING)
    assert sum(path.is_file() for path in Path("home").rglob("*")) > 30  # The sky alone would leave fewer than ten.
