"""The map, the tour, the menu and the other comforts, in a real window."""

import json

import numpy as np
import pytest
from PIL import Image

from farshore.play.map_view import MapArea
from farshore.world.cells import CELL
from tests.support import terrains
from tests.support.files import write_r32
from tests.support.window import SIZE, flying, x_server

WORDS = "--triangles", "2000", "--quality", "low"

# X numbers the wheel's directions as buttons.
WHEEL_UP = 4
WHEEL_DOWN = 5

# These are the numbers of rows in the menu.
OPEN_A_WORLD = 1
SETTINGS = 2
A_FILE_OR_FOLDER = 2  # on the page of worlds


@pytest.fixture(scope="module")
def land(tmp_path_factory):
    folder = tmp_path_factory.mktemp("land") / "land"
    terrains.baked_world(folder, terrains.rough(768) + 30, water=20).index.close()
    return folder


@pytest.fixture(scope="module")
def window(land, tmp_path_factory):
    with x_server() as display, flying(display, tmp_path_factory.mktemp("farshore"), land, *WORDS) as opened:
        yield opened


def press(window, *keys):
    """Press each key in turn, and return the frame after the last."""
    for key in keys:
        window.do("key", key)
        state = window.settled()
    return state


def point_at(window, x, y):
    """Move the pointer to this many half heights of the window right of and above its middle."""
    width, height = SIZE
    window.do("mousemove", round(width / 2 + x * height / 2), round((1 - y) * height / 2))
    window.settled()


def click(window, x, y):
    point_at(window, x, y)
    window.do("click", 1)
    return window.settled()


def choose(window, *rows):
    """Click these rows of the menu in turn, and return the frame after the last."""
    for row in rows:
        state = click(window, 0, 0.44 - row * 0.105)
    return state


def test_the_map_pans_zooms_and_teleports(window):
    start = press(window, "m")
    opening = MapArea(**start.map_area)
    assert (opening.col, opening.row) == (1.5, 1.5)
    assert (opening.row - opening.half_height) * CELL < start.y < 0

    def shows_land(_):
        _red, green, blue = window.picture()[150, 200]
        return green - blue > 15

    window.until(shows_land, "land on the map")
    point_at(window, 0, 0)
    window.do("click", WHEEL_UP)
    assert window.settled().map_area["half_height"] == pytest.approx(opening.half_height / 1.4)

    window.do("mousedown", 1)
    window.settled()
    point_at(window, 0.5, 0)
    window.do("mouseup", 1)
    panned = MapArea(**window.settled().map_area)
    assert panned.col == pytest.approx(1.5 - panned.half_height / 2, abs=0.02)

    there = click(window, 0, 0.5)
    assert there.map_area is None
    assert there.x == pytest.approx(panned.col * CELL, abs=5)
    assert there.y == pytest.approx((panned.row + panned.half_height / 2) * CELL, abs=5)


def test_a_swipe_of_dozens_of_wheel_events_goes_a_few_notches(window):
    before = window.settled().speed_factor
    window.do("click", "--repeat", 60, "--delay", 1, WHEEL_UP)
    assert 2 < window.settled().speed_factor / before < 8
    half = press(window, "m").map_area["half_height"]
    window.do("click", "--repeat", 60, "--delay", 1, WHEEL_DOWN)
    assert 2 < window.settled().map_area["half_height"] / half < 8
    press(window, "m", "minus", "minus", "minus")


@pytest.mark.parametrize("key", ["F11", "alt+Return"])
def test_full_screen_comes_and_goes(land, tmp_path, key):
    with x_server() as display, flying(display, tmp_path, land, *WORDS) as window:
        assert [press(window, word).full_screen for word in ("Return", key, key)] == [False, True, False]


def test_a_screenshot_is_the_window_without_its_text(land, tmp_path):
    with x_server() as display, flying(display, tmp_path, land, *WORDS, "--view", "normal") as window:
        window.until(lambda now: sum(now.levels.values()) == 9, "all the land")
        shown = window.picture()
        press(window, "F2")
    (path,) = (tmp_path / "Pictures/Farshore").iterdir()
    with Image.open(path) as saved:
        assert np.median(np.abs(np.asarray(saved) - shown)) == 0


def test_the_map_finds_a_region_by_name(window):
    press(window, "m", "Tab")
    window.do("type", "--delay", 80, "land 2,0")
    there = press(window, "Return")
    assert (there.x, there.y) == (640, 128)
    assert there.view == "PLAIN"  # The digits went to the search alone.
    assert there.map_area is None


@pytest.mark.parametrize("words", [("key", "w"), ("key", "t"), ("click", 1), ("mousemove_relative", 40, 0)])
def test_the_tour_moves_until_any_input(window, words):
    start = press(window, "t")
    window.until(lambda now: now.on_tour and np.hypot(now.x - start.x, now.y - start.y) > 10, "the tour under way")
    window.do(*words)
    assert not window.settled().on_tour
    assert window.settled() == window.settled()


def test_the_clock_binoculars_help_and_frozen_levels(window):
    hour = window.settled().hour
    with window.holding("period"):
        window.until(lambda now: now.hour > hour + 0.2, "a later hour")
    hour = press(window, "c").hour
    assert press(window, "c").hour > hour
    with window.holding("z"):
        window.until(lambda now: now.fov < 15, "the binoculars")
    window.until(lambda now: now.fov == pytest.approx(75), "the plain eye")
    assert [press(window, "F1").shows_help for _ in range(2)] == [True, False]
    frozen = press(window, "x", "F3")
    with window.holding("Shift_L", "w"):
        far_away = window.until(lambda now: np.hypot(now.x - frozen.x, now.y - frozen.y) > 900, "a flight")
    assert far_away.levels == frozen.levels
    press(window, "x", "F3")
    window.until(lambda now: now.levels != frozen.levels, "new levels")


def test_the_miniature_view_stands_one_at_the_table_and_brings_one_back(window):
    before = window.settled()
    beside = press(window, "v")
    eye_on_floor = 20 + (1.7 - 0.9) * 16  # The water is the top of a table 0.9 m tall, and a metre of the room is 16.
    with window.holding("f"):
        window.until(lambda now: now.z == pytest.approx(eye_on_floor), "the floor beside the table")
    assert beside.y < 0
    back = press(window, "v")
    assert (back.x, back.y, back.z) == pytest.approx((before.x, before.y, before.z))


def test_the_menu_sets_opens_explains_and_remembers(land, tmp_path):
    (tmp_path / "a broken.r32").write_bytes(b"123")
    write_r32(tmp_path / "b plain.r32", np.full((256, 256), 30))
    with x_server() as display:
        with flying(display, tmp_path, land, *WORDS) as window:
            with window.holding("w"):
                window.settled()
            left = press(window, "F2", "Escape")
            choose(window, SETTINGS)
            assert click(window, 0.56, 0.335).fov == pytest.approx(80)  # the arrow that widens the view
            click(window, 0, -0.46)  # Back
            choose(window, OPEN_A_WORLD, A_FILE_OR_FOLDER)
            folders = sum(path.is_dir() and path.name[0] != "." for path in tmp_path.iterdir())
            choose(window, folders)
            window.until(lambda now: "truncated" in now.status, "the error")
            choose(window, folders + 1)
            window.until(lambda now: now.world != "land" and not now.paused, "the other world")
        assert len(list(tmp_path.glob("Pictures/Farshore/*.png"))) == 1
        assert json.loads((tmp_path / "XDG_CONFIG_HOME/farshore/preferences.json").read_text())["has_seen_help"]
        with flying(display, tmp_path, land, *WORDS) as window:
            again = window.settled()
            assert (again.x, again.y, again.fov) == pytest.approx((left.x, left.y, 80))
