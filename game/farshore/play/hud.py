"""Text over the picture."""

from collections import deque

import psutil
from direct.showbase.ShowBase import ShowBase

from farshore.common.wording import counted, plain_text
from farshore.play.flight import Flight
from farshore.play.widgets import ACCENT, DIM, Label, panel
from farshore.scene.offscreen import workload
from farshore.scene.settings import View

_CONTROLS = (
    (
        ("Mouse", "look"),
        ("W A S D, arrows", "move"),
        ("R, F", "up, down"),
        ("Shift", "run"),
        ("Space", "jump"),
        ("Mouse wheel", "speed"),
        ("Z", "binoculars"),
        ("Comma, stop", "move the clock"),
        ("C", "run the clock"),
        ("Esc", "menu"),
    ),
    (
        ("M", "map"),
        ("T", "guided tour"),
        ("V", "miniature view"),
        ("G", "show all groups"),
        ("F1", "this help"),
        ("F2", "screenshot"),
        ("F3", "statistics"),
        ("Alt+Enter", "full screen, or F11"),
        ("1 to 6, 0", "debug views"),
        ("X", "freeze the levels"),
    ),
)
_LEGENDS = {
    View.NORMAL: "Normal map: red faces east, green north, blue up",
    View.SHADOW: "Shadow map: white where the sun reaches",
    View.CLIFF: "Cliff details: orange where the cliff texture shows",
    View.HEIGHT: "Height map: black is the lowest ground, white the highest",
    View.LEVELS: "Levels: full is red, high orange, medium green, and tiles cyan to purple as they grow",
    View.WIREFRAME: "Wireframe: full is red, high orange, medium green, and tiles cyan to purple as they grow",
}
_SHADE = (0.03, 0.06, 0.1, 0.45)
_POINTS = ("N", "NE", "E", "SE", "S", "SW", "W", "NW")
_REFRESH, _MESSAGE_LASTS = 0.2, 5.0  # seconds


class Hud:
    def __init__(self, base: ShowBase) -> None:
        self._clock = base.clock
        self._region = Label(base.a2dBottomLeft, 0.05, 0.105, scale=0.052)
        self._place = Label(base.a2dBottomLeft, 0.05, 0.05, scale=0.036)
        self._hour = Label(base.a2dBottomRight, -0.05, 0.105, align="right", scale=0.052)
        self._hidden = Label(base.a2dBottomRight, -0.05, 0.05, align="right", scale=0.036)
        self._legend = Label(base.a2dTopLeft, 0.05, -0.08, bg=_SHADE)
        self._statistics = Label(base.a2dTopRight, -0.05, -0.08, align="right", scale=0.038, bg=_SHADE)
        self._message = Label(base.a2dBottomCenter, 0, 0.24, align="centre", wordwrap=50, bg=_SHADE)
        self.help = panel(0.92, 0.47)
        Label(self.help, 0, 0.33, "Farshore", "centre", scale=0.085)
        for x, controls in zip((-0.8, 0.12), _CONTROLS, strict=True):
            for row, (key, action) in enumerate(controls):
                Label(self.help, x, 0.2 - row * 0.064, key, fg=ACCENT)
                Label(self.help, x + (0.42 if x < 0 else 0.27), 0.2 - row * 0.064, action, fg=DIM)
        self.help.hide()
        self.shows_statistics = False
        self._times: deque[float] = deque(maxlen=60)
        self._refreshed = self._message_ends = 0.0

    def say(self, message: str) -> None:
        self._message.set(message)
        self._message_ends = self._clock.real_time + _MESSAGE_LASTS

    def clear(self) -> None:
        """Show nothing, until the next update."""
        for label in (self._region, self._place, self._hour, self._hidden, self._legend, self._statistics):
            label.set("")
        self._message.set("")

    def update(self, flight: Flight) -> None:
        now, scene = self._clock.real_time, flight.scene
        self._times.append(self._clock.dt)
        if now < self._refreshed + _REFRESH:
            return
        self._refreshed, pose, land = now, flight.pose, scene.ground.land
        cell_info, group = land.cell_info_at(pose.x, pose.y), flight.groups.get(scene.group)
        self._region.set(
            plain_text(", ".join(filter(None, (cell_info.region if cell_info else "Open sea", group and group.name))))
        )
        height, point = pose.z - flight.floor_at(pose.x, pose.y), _POINTS[round(pose.heading / 45) % 8]
        self._place.set(f"{pose.x:.0f}, {pose.y:.0f}     {height:.0f} m up     {point} {pose.heading:.0f}")
        self._hour.set(f"{int(scene.hour):02}:{int(scene.hour % 1 * 60):02}")
        hidden = flight.hidden_regions
        self._hidden.set(f"{counted(hidden, 'region')} of other groups hidden (G)" if hidden else "")
        modes = {
            "Levels frozen (X)": scene.frozen,
            "Miniature view, 16 m to a region (V)": scene.miniature,
            "Guided tour: any key ends it": flight.tour,
        }
        self._legend.set(
            "\n".join(filter(None, [_LEGENDS.get(scene.view), *(text for text, on in modes.items() if on)]))
        )
        self._statistics.set(self._statistics_of(flight) if self.shows_statistics else "")
        if now > self._message_ends:
            self._message.set("")

    def _statistics_of(self, flight: Flight) -> str:
        scene, mean = flight.scene, sum(self._times) / len(self._times)
        triangles, calls = workload(scene.regions)
        lines = [
            f"{mean * 1000:.1f} ms a frame, at worst {max(self._times) * 1000:.0f}",
            "{} x {} pixels".format(*scene.regions[0].get_pixel_size()),
            f"{triangles:,} triangles, {calls} draw calls",
            ", ".join(f"{count} {level}" for level, count in scene.ground.level_counts().items()),
            f"{psutil.Process().memory_info().rss >> 20:,} MB, {scene.ground.memory.used >> 20} of them in tiles",
        ]
        return "\n".join(lines)
