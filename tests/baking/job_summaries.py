"""A few robust numbers that stand for a job's result.

Hashes would not do, since floats, JPEG codecs and drawing differ a little between machines. So assets are decoded, and
summed over areas. Such a difference then moves a number by far less than its tolerance, and a new method by more.
"""

from typing import NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import asdict

from farshore.world.ground_mesh import unpack_grades
from farshore.world.models import unpack_model
from farshore.world.packing import unpack, unpack_texture

MODEL_FIELDS = {"model", "public", "mesh"}  # the fields of results whose assets are models
GRADES_FIELDS = {"tile", "medium", "sloped"}  # and those whose assets are ground meshes
JPEG_SIGNATURE = b"\xff\xd8"
BLOCKS = 3  # along each side of a picture or a map; an odd number does not line up with the quarters of a tile

# These are for a job that only computes. One that draws is allowed DRAWING_SLACK times as much.
BYTE_TOLERANCE = 0.5  # of 255, for the mean of a block of a JPEG
LOSSLESS_TOLERANCE = 0.1  # the same for a computed map, where at most a few bytes are rounded the other way
DRAWN_TOLERANCE = 1.0  # the same for what was drawn, where two of Mesa's drivers differ by about 1
SHARE_TOLERANCE = 0.002  # of a float's own size, or of a unit mesh's
CHOICE_TOLERANCE = 0.02  # of what depends on which triangles were chosen, where a tie may fall either way
DRAWING_SLACK = 3


class Measure(NamedTuple):
    """Some numbers or words, and how far each number may lie from the recorded one."""

    values: list
    tolerance: float = 0.0

    def matches(self, recorded):
        if not self.tolerance or len(recorded) != len(self.values):
            return self.values == recorded
        return bool(np.allclose(self.values, recorded, rtol=0, atol=self.tolerance))


def summarise(job, result, store):
    """Return the measures of a job's result by their names. `store` holds the assets that the job made."""
    slack = DRAWING_SLACK if job.draws else 1
    assets = set(result.assets())
    measures = {}
    for path, value in _leaves(result, ()):
        if isinstance(value, str) and value in assets:
            found = _of_asset(path, store.get(value), job.draws)
        else:
            found = {"": _of_value(path, value)}
        for name, measure in found.items():
            measures[f"{'.'.join(path)} {name}".strip()] = Measure(measure.values, measure.tolerance * slack)
    return measures


def _leaves(value, path):
    """Yield each plain value in a result, with the names of the fields that lead to it."""
    if isinstance(value, Struct):
        for name, field in asdict(value).items():
            yield from _leaves(field, (*path, name))
    elif isinstance(value, tuple) and not all(isinstance(item, int | float) for item in value):
        for number, item in enumerate(value):
            yield from _leaves(item, (*path, str(number)))
    else:
        yield path, value


def _of_value(path, value):
    if isinstance(value, bytes):
        return _relative([np.unpackbits(np.frombuffer(value, np.uint8)).sum()], CHOICE_TOLERANCE)
    values = list(value) if isinstance(value, tuple) else [value]
    if path[-1] == "mean":  # A texture's mean colour is rounded to whole numbers.
        return _absolute(values, 1.0)
    if any(isinstance(item, float) for item in values):
        return _relative(values, CHOICE_TOLERANCE if "error" in path[-1] else SHARE_TOLERANCE)
    return Measure(values)


def _of_asset(path, content, is_drawn):
    if path[-1] in MODEL_FIELDS:
        return _of_model(unpack_model(content))
    if path[-1] in GRADES_FIELDS:
        grades = [_of_surface(mesh.vertices, mesh.triangles) for mesh in unpack_grades(content)]
        return _numbered("grade", grades)
    if content.startswith(JPEG_SIGNATURE):
        # One face more or less can move every chart of an atlas, so only its mean is compared.
        may_be_an_atlas = is_drawn and ("textures" in path or path[-1] == "emissive")
        blocks = 1 if may_be_an_atlas else BLOCKS
        byte_tolerance = DRAWN_TOLERANCE if is_drawn else BYTE_TOLERANCE
        return _of_array(unpack_texture(content).transpose(2, 0, 1), blocks, byte_tolerance)
    byte_tolerance = DRAWN_TOLERANCE if is_drawn else LOSSLESS_TOLERANCE
    return _numbered("array", [_of_array(array, BLOCKS, byte_tolerance) for array in unpack(content)])


def _of_array(array, blocks, byte_tolerance):
    """Measure (..., rows, cols) values by the mean of each block, and by how much neighbours differ."""
    planes = np.nan_to_num(array.astype(float)).reshape(-1, *array.shape[-2:])
    bands = np.array_split(planes, blocks, axis=1)
    means = np.array([part.mean(axis=(1, 2)) for band in bands for part in np.array_split(band, blocks, axis=2)])
    roughness = np.abs(np.diff(planes, axis=1)).mean(axis=(1, 2)) + np.abs(np.diff(planes, axis=2)).mean(axis=(1, 2))
    tolerance = byte_tolerance if array.dtype == np.uint8 else SHARE_TOLERANCE * np.abs(means).max()
    return {
        "shape": Measure(list(array.shape)),
        "means": _absolute(means.T, tolerance),
        "roughness": _absolute(roughness, tolerance),
    }


def _of_surface(positions, triangles):
    """Measure triangles by their number, area, box and centre, and by how they spread about that centre."""
    if not len(triangles):
        return {"triangles": Measure([0])}
    areas = _areas(positions, triangles)
    middles = positions[triangles].mean(axis=1, dtype=float)
    centre = np.average(middles, axis=0, weights=areas)
    spread = np.sqrt(np.average((middles - centre) ** 2, axis=0, weights=areas))
    size = float(np.ptp(positions, axis=0).max())
    return {
        "triangles": _relative([len(triangles)], CHOICE_TOLERANCE),
        "area": _relative([areas.sum()], CHOICE_TOLERANCE / 2),
        "box": _absolute([positions.min(axis=0), positions.max(axis=0)], SHARE_TOLERANCE * size),
        "centre and spread": _absolute([centre, spread], SHARE_TOLERANCE * size),
    }


def _of_model(model):
    measures = _of_surface(model.positions, model.triangles)
    if not len(model.triangles):
        return measures
    areas = _areas(model.positions, model.triangles)

    def mean_of_runs(values):
        return np.average(np.repeat(values, model.run_triangles, axis=0), axis=0, weights=areas)

    normals = np.average(np.abs(model.normals[model.triangles].mean(axis=1)), axis=0, weights=areas)
    uv_spans = np.average(np.ptp(model.uvs[model.triangles], axis=1), axis=0, weights=areas)
    return measures | {
        "normals": _absolute(normals, BYTE_TOLERANCE),
        "uv spans": _relative(uv_spans, CHOICE_TOLERANCE),
        "colour": _absolute(mean_of_runs(model.run_colour), BYTE_TOLERANCE),
        "slot": _relative([mean_of_runs(model.run_texture)], CHOICE_TOLERANCE),
        "grades": _relative([mean_of_runs(model.run_grades)], CHOICE_TOLERANCE),
        "spheres": _relative(model.spheres.mean(axis=0), CHOICE_TOLERANCE),
        "repeats": _relative(model.repeats, SHARE_TOLERANCE),
        "lights": _relative(model.lights, SHARE_TOLERANCE),
    }


def _areas(positions, triangles):
    first, second, third = positions[triangles.T].astype(float)
    return np.linalg.norm(np.cross(second - first, third - first), axis=1) / 2


def _numbered(word, parts):
    return {f"{word} {number} {name}": measure for number, part in enumerate(parts) for name, measure in part.items()}


def _absolute(values, tolerance):
    """Keep only the digits that the tolerance can tell apart, so that the record stays short."""
    tolerance = max(float(tolerance), 1e-4)
    decimals = int(np.ceil(-np.log10(tolerance))) + 1
    return Measure(np.round(np.ravel(values).astype(float), decimals).tolist(), tolerance)


def _relative(values, share):
    return _absolute(values, share * np.abs(values).max(initial=0))
