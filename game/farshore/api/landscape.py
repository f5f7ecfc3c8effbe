"""A world's land, sea and sky inside a Panda3D program."""

from __future__ import annotations

from direct.showbase.ShowBase import ShowBase

from farshore.geometry.pose import Pose
from farshore.scene.compositor import Compositor
from farshore.scene.display import is_software
from farshore.scene.scene import Scene
from farshore.scene.settings import Settings
from farshore.world.world import World


class Landscape:
    """Draws a world in the window of a ShowBase, behind the host's 2D interface.

    A program with no models of its own, such as Farshore's game, aims the view itself:

        land = Landscape(world, base, settings=settings, follow_camera=False)
        land.resolution = 0.5           # the share of the window's width and height to draw
        land.paused = is_covered        # keeps the last picture, and draws no new one
        land.draw_from(pose, seconds)   # once in each frame, at the moment that suits it
        land.scene.set_view(view)       # `scene` has all the rest, such as `fov`
        land.destroy()                  # the world stays open

    No task is added then, and no depth is copied. The offscreen buffer follows the window's size.
    """

    def __init__(self, world: World, base: ShowBase, *, settings: Settings, follow_camera: bool) -> None:
        self.world = world
        self.resolution = 1.0
        self.paused = False
        self._base = base
        region = base.camNode.get_display_region(0)
        quality = settings.quality_on(is_software(region.window))
        self._compositor = Compositor(region, quality.multisamples)
        self.scene = Scene(world, settings, self._compositor.buffer)

    def draw_from(self, pose: Pose, seconds: float | None = None) -> None:
        """Get the next frame ready, as seen from a pose in the world's own metres.

        `seconds` is the clock that moves waves and clouds. With None they stand still, and levels do not fade.
        """
        self._compositor.follow(self._base.camNode.get_display_region(0))
        self._compositor.buffer.active = not self.paused
        self.scene.show_in(self._compositor.buffer, self.resolution)
        drawn = self.scene.regions[0]
        self._compositor.show((drawn.get_pixel_width(), drawn.get_pixel_height()))
        self.scene.look(pose, seconds)

    def destroy(self) -> None:
        """Remove everything that was added to the host. The world stays open."""
        self.scene.__exit__()
        self._compositor.close()
