import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import farshore as library
from tests.support.files import write_r32


def plane(x, y):
    return 30 + 0.1 * x + 0.02 * y


@pytest.fixture
def source(farshore):
    y, x = np.mgrid[:512, :512]
    return write_r32("slope.r32", plane(x, y).astype(np.float32))


def test_importing_the_package_loads_neither_the_engine_nor_numpy():
    program = "import sys, farshore; print([name for name in ('panda3d', 'numpy') if name in sys.modules])"
    folder = Path(library.__file__).parents[1]
    assert subprocess.check_output([sys.executable, "-c", program], cwd=folder, text=True).strip() == "[]"


def test_the_function_does_what_the_command_does(farshore, source):
    printed = farshore("import", source, "-o", "a", "--cell", "1000,1001", "--water", "31", "--no-bake").out
    summary = library.import_world([Path(source)], "b", cell=np.array([1000, 1001]), water=31, no_bake=True)
    assert str(summary) == printed.strip()
    assert list(summary.regions.values()) == ["new"] * 4
    assert farshore("info", "a", "--json").json == farshore("info", "b", "--json").json

    again = library.import_world(source, "a", cell=(1000, 1001), water=31, no_bake=True)
    assert set(again.regions.values()) == {"unchanged"}


def test_a_dry_run_writes_nothing(source):
    assert "Would import" in str(library.import_world([source], "w", dry_run=True))
    assert not Path("w").exists()


def test_ground_and_water_are_found_at_points_and_at_arrays(source):
    corner = 1000 * 256 * 10
    x, y = np.random.default_rng(1).uniform(0, 511, (2, 7, 50))
    with library.open_world(source, cell=(1000, 1000), spacing=10, water=12) as world:
        assert world.ground_at(corner + 10 * x, corner + 10 * y) == pytest.approx(plane(x, y), abs=1e-3)
        assert world.ground_at(corner + 2555, corner + 25.0) == pytest.approx(plane(255.5, 2.5), abs=1e-3)
        assert world.water_at(corner, corner) == 12
        assert world.region_at(corner, corner).startswith("slope")

        for outside in (corner - 0.01, np.nan, np.inf, 1e300):
            assert world.ground_at(outside, corner) is None
            assert world.water_at(outside, corner) is None
            assert world.region_at(outside, corner) is None
            assert world.ground_at([outside, corner], corner) == pytest.approx([np.nan, 30], nan_ok=True)
            assert world.water_at([outside, corner], corner) == pytest.approx([np.nan, 12], nan_ok=True)
        assert world.ground_at([], []).shape == (0,)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"spaceing": 2}, "spaceing"),
        ({"spacing": 0}, "spacing"),
        ({"water": float("nan")}, "water"),
        ({"cell": (1, -2)}, "cell"),
        ({"range": (5, 1)}, "range"),
        ({"rules": object()}, "rules"),
    ],
)
def test_a_wrong_option_is_named(source, options, cause):
    with pytest.raises(library.FarshoreError, match=cause):
        library.import_world([source], "w", **options)
    assert not Path("w").exists()


def test_a_script_with_no_main_guard_runs_once_although_its_bake_needs_workers(farshore):
    write_r32("wide.r32", np.zeros((1536, 1536), np.float32) + np.arange(1536) / 100)
    Path("script.py").write_text(
        "import farshore, farshore.common.workers as workers\n"
        "print('started')\n"
        "with workers.worker_pool(1) as pool:\n"
        "    print(pool.submit(abs, -7).result())\n"
        "print(len(farshore.import_world('wide.r32', 'w').regions))\n"
    )
    environment = os.environ | {"PYTHONPATH": str(Path(library.__file__).parents[1])}
    printed = subprocess.check_output([sys.executable, "script.py"], env=environment, text=True)
    assert printed.split() == ["started", "7", "36"]
