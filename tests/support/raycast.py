"""A plain numpy ray cast of a height grid: the truth for tests and benchmarks. It shares no code with the game."""

import numpy as np


class Terrain:
    """Bilinear ground over heights[y, x], with sample [0, 0] at the origin. Nothing lies outside it."""

    def __init__(self, heights, spacing=1.0):
        self.heights, self.spacing = heights, spacing
        self.extent = (np.array(heights.shape[::-1]) - 1) * spacing
        self._top = heights.max()
        self._steepest = np.hypot(*(np.abs(np.diff(heights, axis=a)).max() for a in (0, 1))) / spacing + 1e-6

    def height_at(self, x, y):
        rows, cols = self.heights.shape
        u, v = np.clip(x / self.spacing, 0, cols - 1.000001), np.clip(y / self.spacing, 0, rows - 1.000001)
        i, j = u.astype(np.intp), v.astype(np.intp)
        u, v, flat, at = u - i, v - j, self.heights.ravel(), j * cols + i
        south, north = (flat[at] * (1 - u) + flat[at + 1] * u, flat[at + cols] * (1 - u) + flat[at + cols + 1] * u)
        return south * (1 - v) + north * v

    def cast(self, origins, directions):
        """Metres along each (n, 3) unit direction to the ground, or inf. Origins lie over the grid."""
        origins = np.broadcast_to(origins, directions.shape)
        with np.errstate(divide="ignore", invalid="ignore"):
            limits = np.where(directions > 0, np.append(self.extent, self._top), [0, 0, -1e9]) - origins
            end = np.nanmin(np.where(directions == 0, np.inf, limits / directions), axis=1)
        found = np.full(len(directions), np.inf)
        ray = np.flatnonzero(end > 0)
        state = np.vstack([origins[ray].T, directions[ray].T, end[ray], np.zeros((2, len(ray)))])
        while len(ray):
            x, y, z, dx, dy, dz, end, t, before = state
            gap = z + dz * t - self.height_at(x + dx * t, y + dy * t)
            hit = gap <= 0
            found[ray[hit]] = self._refine(state[:6, hit], before[hit], t[hit])
            # A step that cannot reach the ground, but at least a quarter of a sample or of a pixel.
            least = np.maximum(0.25 * self.spacing, t * 5e-4)
            step = np.maximum(gap / (self._steepest * np.hypot(dx, dy) + np.maximum(-dz, 0) + 1e-9), least)
            going = ~hit & (t < end)
            state[8], state[7] = t.copy(), np.minimum(t + step, end)
            ray, state = ray[going], state[:, going]
        return found

    def _refine(self, rays, above, below):
        x, y, z, dx, dy, dz = rays
        for _ in range(12 if len(x) else 0):
            t = (above + below) / 2
            under = z + dz * t <= self.height_at(x + dx * t, y + dy * t)
            above, below = np.where(under, above, t), np.where(under, t, below)
        return (above + below) / 2


class Camera:
    def __init__(self, pose, size, fov):
        self.eye, self.size = np.array([pose.x, pose.y, pose.z]), size
        self._focal = size[0] / 2 / np.tan(np.radians(fov) / 2)
        yaw, tilt = np.radians(-pose.heading), np.radians(pose.pitch)
        about_z = np.array([[np.cos(yaw), -np.sin(yaw), 0], [np.sin(yaw), np.cos(yaw), 0], [0, 0, 1]])
        about_x = np.array([[1, 0, 0], [0, np.cos(tilt), -np.sin(tilt)], [0, np.sin(tilt), np.cos(tilt)]])
        self._rotation = about_z @ about_x

    def rays(self, columns, rows):
        """Unit directions through the centres of pixels, counted from the top left."""
        across, up = columns + 0.5 - self.size[0] / 2, self.size[1] / 2 - rows - 0.5
        local = np.column_stack([across, np.full(len(across), self._focal), up])
        return local / np.linalg.norm(local, axis=1, keepdims=True) @ self._rotation.T

    def pixels(self, stride):
        """Columns and rows of every stride-th pixel each way."""
        rows, columns = np.mgrid[stride // 2 : self.size[1] : stride, stride // 2 : self.size[0] : stride]
        return columns.ravel(), rows.ravel()


def true_skyline(terrain, camera):
    """For each column, the first row from the top that sees ground, found by bisection."""
    columns = np.arange(camera.size[0])
    sky, ground = np.full(len(columns), -1), np.full(len(columns), camera.size[1])
    while (open_ := ground - sky > 1).any():
        row = (sky[open_] + ground[open_]) // 2
        hits = np.isfinite(terrain.cast(camera.eye, camera.rays(columns[open_], row)))
        sky[open_], ground[open_] = np.where(hits, sky[open_], row), np.where(hits, row, ground[open_])
    return ground


def drawn_skyline(is_ground):
    return np.where(is_ground.any(axis=0), is_ground.argmax(axis=0), len(is_ground))
