"""What the player stands on: the ground and water as they are drawn, or in the miniature view a table in a room."""

from farshore.geometry.pose import Pose
from farshore.scene.scene import MINIATURE, TABLE_HEIGHT, Scene
from farshore.terrain.skirts import SEA_FLOOR

# The miniature view starts here, from where the whole table shows. Lengths are shares of its longer side.
_TABLE_VIEW_BACK = 0.42
_TABLE_VIEW_UP = 0.4
_TABLE_VIEW_PITCH = -28.0


class Footing:
    """Answers where the ground and the water are, everywhere. All lengths are in the world's metres."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene

    @property
    def player_scale(self) -> float:
        """The world's metres to one of the player's. In the miniature view the player is a giant."""
        return MINIATURE * self._scene.world.properties.spacing if self._scene.miniature else 1.0

    def floor_at(self, x: float, y: float) -> float:
        """Return the height of the ground or the water, whichever is higher."""
        return max(self.ground_at(x, y), self.water_at(x, y))

    def ground_at(self, x: float, y: float) -> float:
        """Return the height below which one cannot dive. A miniature's water is solid."""
        ground = self._scene.ground_at(x, y)
        water = self.water_at(x, y)
        if self._scene.miniature:
            return water if ground is None else max(ground, water)
        return water - SEA_FLOOR / 2 if ground is None else ground

    def water_at(self, x: float, y: float) -> float:
        """Return the height of the water, or beside a miniature's table that of the room's floor."""
        if self._scene.miniature and not self._is_over_table(x, y):
            return self._scene.extent.water - TABLE_HEIGHT * self.player_scale
        return self._scene.water_at(x, y)

    def view_of_table(self) -> Pose:
        """Return a pose above the south side of the miniature's table."""
        west, south, east, north = self._scene.table
        side = max(east - west, north - south)
        return Pose(
            x=(west + east) / 2,
            y=south - _TABLE_VIEW_BACK * side,
            z=self._scene.extent.water + _TABLE_VIEW_UP * side,
            heading=0.0,
            pitch=_TABLE_VIEW_PITCH,
        )

    def _is_over_table(self, x: float, y: float) -> bool:
        west, south, east, north = self._scene.table
        return west <= x <= east and south <= y <= north
