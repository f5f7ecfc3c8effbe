"""A plain numpy ray cast of a height grid: the truth for tests and benchmarks. It shares no code with the game."""

import numpy as np

BISECTIONS = 12  # with which a hit is refined
# A ray always advances by at least a quarter of a sample, or by about a quarter of a pixel at its distance.
MIN_ADVANCE_SAMPLES = 0.25
MIN_ADVANCE_SHARE = 5e-4


class Terrain:
    """Bilinear ground over heights[y, x], with sample [0, 0] at the origin. Nothing lies outside it.

    All lengths are in metres. `extent` is the (2,) position of the last sample.
    """

    def __init__(self, heights, spacing=1.0):
        self.heights = heights
        self.spacing = spacing
        self.extent = (np.array(heights.shape[::-1]) - 1) * spacing
        self._top = heights.max()
        largest_rises = [np.abs(np.diff(heights, axis=axis)).max() for axis in (0, 1)]
        self._steepest = np.hypot(*largest_rises) / spacing + 1e-6

    def height_at(self, x, y):
        """Return the heights at arrays of places. Past an edge, that edge repeats."""
        rows, cols = self.heights.shape
        across = np.clip(x / self.spacing, 0, cols - 1.000001)
        along = np.clip(y / self.spacing, 0, rows - 1.000001)
        col = across.astype(np.intp)
        row = along.astype(np.intp)
        u = across - col
        v = along - row
        flat = self.heights.ravel()
        corner = row * cols + col
        south = flat[corner] * (1 - u) + flat[corner + 1] * u
        north = flat[corner + cols] * (1 - u) + flat[corner + cols + 1] * u
        return south * (1 - v) + north * v

    def cast(self, origins, directions):
        """Return the metres along each (n, 3) unit direction to the ground, or inf. Origins lie over the grid."""
        origins = np.broadcast_to(origins, directions.shape)
        limits = self._distances_to_leave(origins, directions)
        found = np.full(len(directions), np.inf)

        # These arrays hold only the rays that are still on their way.
        rays = np.flatnonzero(limits > 0)
        distance = np.zeros(len(rays))
        previous = np.zeros(len(rays))
        while len(rays):
            origin = origins.take(rays, axis=0).T
            direction = directions.take(rays, axis=0).T
            limit = limits[rays]
            gap = self._height_over_ground(origin, direction, distance)
            hit = gap <= 0
            if hit.any():
                found[rays[hit]] = self._bisect(origin[:, hit], direction[:, hit], previous[hit], distance[hit])

            following = np.minimum(distance + self._safe_advance(direction, distance, gap), limit)
            goes_on = ~hit & (distance < limit)
            rays = rays[goes_on]
            previous = distance[goes_on]
            distance = following[goes_on]
        return found

    def _distances_to_leave(self, origins, directions):
        """Return the metres after which each ray is beside the grid or above its highest point."""
        box_sides = np.where(directions > 0, np.append(self.extent, self._top), [0, 0, -1e9])
        with np.errstate(divide="ignore", invalid="ignore"):
            distances = np.where(directions == 0, np.inf, (box_sides - origins) / directions)
        return np.nanmin(distances, axis=1)

    def _height_over_ground(self, origin, direction, distance):
        """Return how high each of (3, n) rays is above the ground, so far along it."""
        x, y, z = origin + direction * distance
        return z - self.height_at(x, y)

    def _safe_advance(self, direction, distance, gap):
        """Return the metres in which even the steepest ground could not close a ray's gap, or else the minimum."""
        east, north, up = direction
        closing_rate = self._steepest * np.hypot(east, north) + np.maximum(-up, 0) + 1e-9
        minimum = np.maximum(MIN_ADVANCE_SAMPLES * self.spacing, distance * MIN_ADVANCE_SHARE)
        return np.maximum(gap / closing_rate, minimum)

    def _bisect(self, origin, direction, above, below):
        """Return where each ray meets the ground, given one distance before that and one after."""
        for _ in range(BISECTIONS):
            middle = (above + below) / 2
            is_under = self._height_over_ground(origin, direction, middle) <= 0
            above = np.where(is_under, above, middle)
            below = np.where(is_under, middle, below)
        return (above + below) / 2


class Camera:
    """A pinhole camera. `size` is its picture's width and height in pixels, and `fov` its horizontal degrees."""

    def __init__(self, pose, size, fov):
        self.eye = np.array([pose.x, pose.y, pose.z])
        self.size = size
        width, _ = size
        self._focal_length = width / 2 / np.tan(np.radians(fov) / 2)
        yaw = np.radians(-pose.heading)
        tilt = np.radians(pose.pitch)
        about_z = np.array([[np.cos(yaw), -np.sin(yaw), 0], [np.sin(yaw), np.cos(yaw), 0], [0, 0, 1]])
        about_x = np.array([[1, 0, 0], [0, np.cos(tilt), -np.sin(tilt)], [0, np.sin(tilt), np.cos(tilt)]])
        self._rotation = about_z @ about_x

    def rays(self, columns, rows):
        """Return (n, 3) unit directions through the centres of pixels, which are counted from the top left."""
        width, height = self.size
        right = columns + 0.5 - width / 2
        up = height / 2 - rows - 0.5
        local = np.column_stack([right, np.full(len(right), self._focal_length), up])
        return local / np.linalg.norm(local, axis=1, keepdims=True) @ self._rotation.T

    def pixels(self, stride):
        """Return the columns and the rows of every stride-th pixel each way."""
        width, height = self.size
        rows, columns = np.mgrid[stride // 2 : height : stride, stride // 2 : width : stride]
        return columns.ravel(), rows.ravel()


def true_skyline(terrain, camera):
    """Return for each column of the picture the first row from the top that sees ground, found by bisection."""
    width, height = camera.size
    last_sky = np.full(width, -1)
    first_ground = np.full(width, height)
    while len(columns := np.flatnonzero(first_ground - last_sky > 1)):
        rows = (last_sky[columns] + first_ground[columns]) // 2
        hits = np.isfinite(terrain.cast(camera.eye, camera.rays(columns, rows)))
        first_ground[columns[hits]] = rows[hits]
        last_sky[columns[~hits]] = rows[~hits]
    return first_ground


def drawn_skyline(is_ground):
    """Return the same for a picture's (rows, columns) mask of ground. A column with none gives its height."""
    return np.where(is_ground.any(axis=0), is_ground.argmax(axis=0), len(is_ground))
