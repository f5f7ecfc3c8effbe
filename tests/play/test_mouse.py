"""What is asked of each window system, and how the wheel is slowed."""

from unittest.mock import Mock

import numpy as np
import pytest
from panda3d.core import WindowProperties

from farshore.play.mouse import Mouse
from farshore.play.wheel import Wheel


@pytest.mark.parametrize(
    ("platform", "expected"),
    [
        ("win32", [WindowProperties.M_confined]),
        ("darwin", [(320, 240), WindowProperties.M_relative]),
        ("linux", [WindowProperties.M_relative]),
    ],
)
def test_each_system_is_asked_for_a_mode_that_it_has(monkeypatch, platform, expected):
    requests = []
    window = Mock()
    window.get_size.return_value = 640, 480
    window.move_pointer = lambda _, x, y: requests.append((x, y))
    window.request_properties = lambda properties: requests.append(properties.mouse_mode)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    mouse = Mouse(window)
    with monkeypatch.context() as patch:
        patch.setattr("sys.platform", platform)
        mouse.capture(True)
        mouse.capture(False)
    assert requests == [*expected, WindowProperties.M_absolute]


def test_notches_count_in_full_and_a_swipe_as_a_few():
    wheel = Wheel()
    assert [wheel.notches(1, now) for now in (10.0, 10.05, 10.1, 11.0, 12.0)] == [1] * 5
    swipe = [wheel.notches(1, now) for now in np.linspace(20, 21.2, 150)]
    assert 3 < sum(swipe) < 5
    assert wheel.notches(-1, 21.2) == -1
