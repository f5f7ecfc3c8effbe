"""The automatic resolution, on made-up machines whose frames take a fixed time and a time for each pixel."""

from types import SimpleNamespace

import pytest

from farshore.play import resolution


def settled(monkeypatch, fixed_ms, full_picture_ms):
    """Return the scale and the frames a second that a window of 1280 pixels ends with."""
    monkeypatch.setattr(resolution, "is_software", lambda window: True)
    chooser = resolution.Resolution(SimpleNamespace(get_x_size=lambda: 1280), SimpleNamespace(quality="auto"))
    scales = []
    for _ in range(600):
        seconds = (fixed_ms + full_picture_ms * chooser.scale**2) / 1000
        chooser.adapt(seconds)
        scales.append(chooser.scale)
    assert len(set(scales[300:])) == 1
    return chooser.scale, 1 / seconds


def test_a_quick_machine_gets_every_pixel(monkeypatch):
    assert settled(monkeypatch, 10, 25)[0] == 1


def test_pixels_are_given_up_for_a_smooth_picture(monkeypatch):
    scale, rate = settled(monkeypatch, 15, 45)
    assert 0.7 < scale < 1
    assert rate >= 20


def test_a_picture_stays_sharp_while_it_is_playable(monkeypatch):
    assert settled(monkeypatch, 30, 70)[0] == pytest.approx(0.7)


def test_a_slow_machine_gets_fewer_pixels_still(monkeypatch):
    scale, rate = settled(monkeypatch, 40, 160)
    assert 0.35 <= scale < 0.7
    assert rate >= 11.8
