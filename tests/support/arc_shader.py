"""Reads back where arc.vert.glsl puts each vertex, by drawing each one's coordinates into a pixel of its own."""

import numpy as np
from panda3d.core import Camera, Filename, Geom, GeomPoints, GraphicsEngine, NodePath, Shader

from farshore.common.resources import DATA
from farshore.scene.arc_node import PATCH_FORMAT
from farshore.scene.display import make_buffer
from farshore.scene.geoms import Copies, vertex_data
from farshore.scene.offscreen import capture
from farshore.scene.shading import header
from farshore.scene.skyline_map import SkylineMap
from farshore.scene.textures import height_texture, table_texture
from farshore.terrain.arc_fit import Fit, fit_arc
from farshore.terrain.arc_layout import ArcGround, Field, lay_out
from farshore.terrain.arc_ranges import ranges_over
from farshore.terrain.arc_splitting import ArcEye
from farshore.terrain.bounds import HeightBounds
from farshore.world.cells import CELL, Block

WIDTH = 1024  # pixels
INCLUDE = f'#pragma include "{Filename.from_os_specific(str(DATA / "shaders" / "arc.vert.glsl"))}"'
VERTEX = (
    "#define main place_vertex\n"
    + INCLUDE
    + """
#undef main

uniform vec3 readback;   // the vertices of a patch; the picture's width and height
uniform vec3 axis;

flat out float coordinate;

void main() {
    place_vertex();
    coordinate = dot(ground.ray, axis);
    int number = gl_InstanceID * int(readback.x) + gl_VertexID;
    vec2 pixel = vec2(number % int(readback.y), number / int(readback.y)) + 0.5;
    gl_Position = vec4(pixel / readback.yz * 2.0 - 1.0, 0.0, 1.0);
}
"""
)
FRAGMENT = """
flat in float coordinate;

out vec4 colour;

void main() {
    colour = vec4(coordinate);
}
"""


def arc_ground(arc, heights):
    """Return what the arc knows of a square of whole cells at the world's origin, with its samples 1 m apart."""
    fit = Fit.none() if arc.endless else fit_arc(arc, heights, west=0, south=0)
    cells = len(heights) // CELL
    bounds = HeightBounds(heights, wrap=True)
    return ArcGround(Block(0, 0, cells, cells), 1.0, 0.0, bounds, fit, ranges_over(arc, fit))


def eye_at(arc, x, y, lift=0.0):
    return ArcEye(*arc.to_lattice(x, y), lift / arc.edge)


def layout_over(arc, ground, eye, inset=0):
    """Return the layout of all that ground, but for so many samples along its border. An endless arc has no border."""
    start, stop = (-1e9, 1e9) if arc.endless else (inset, ground.block.cols * CELL - inset)
    field = Field(west=start, south=start, east=stop, north=stop, water=0.0, waters_beside=(0.0,) * 4)
    return lay_out(arc, eye, arc.coarsest_band(eye.lift * arc.edge), [field], ground)


def shaded_vertices(arc, heights, ground, layout, eye):
    """Return (patches, vertices of a patch, 3) float32 metres from a camera at no altitude, with nothing clipped."""
    fit = ground.fit
    instances = layout.instances.copy()
    instances[:, 4:8] = -1e9, -1e9, 1e9, 1e9
    lattice_points, _ = arc.patch_mesh()
    count = len(instances) * len(lattice_points)
    size = WIDTH, count // WIDTH + 1

    root = NodePath("readback")
    Copies(root, points_geom(lattice_points)).draw(instances)
    root.set_shader(Shader.make(Shader.SL_GLSL, header("vert") + VERTEX, header("frag") + FRAGMENT))
    root.set_depth_test(False)
    SkylineMap(root)
    centre_i, centre_j = layout.centre
    texel = 1 / len(heights)
    root.set_shader_inputs(
        height_map=height_texture(heights, repeat=True),
        fit_map=table_texture(fit.corrections),
        arc_fit=(centre_i - fit.origin[0], centre_j - fit.origin[1], fit.first_band),
        arc_shape=(arc.patch, arc.edge, 1.0, layout.skirt_margin),
        arc_pages=(*layout.centre_in_pages, texel, texel),
        arc_heights=(texel, texel, 0, 0),
        arc_eye=(*arc.to_samples(eye.i - centre_i, eye.j - centre_j), 0, eye.lift),
        readback=(len(lattice_points), *size),
    )
    positions = read_positions(root, size)[:count]
    return positions.reshape(len(instances), -1, 3) + np.float32(0)  # which makes -0 into 0


def read_positions(root, size):
    """Draw once for each axis, and return the (pixels, 3) coordinates that the shader wrote, bottom row first."""
    buffer = make_buffer(size, floats=True)
    buffer.make_display_region().camera = root.attach_new_node(Camera("camera"))
    coordinates = []
    for axis in np.eye(3).tolist():
        root.set_shader_input("axis", tuple(axis))
        coordinates.append(capture(buffer)[::-1, :, 0].ravel())
    GraphicsEngine.get_global_ptr().remove_window(buffer)
    return np.stack(coordinates, axis=-1)


def points_geom(places):
    """Return a Geom that draws each of these (n, 2) lattice points as one pixel."""
    points = GeomPoints(Geom.UH_static)
    points.add_consecutive_vertices(0, len(places))
    geom = Geom(vertex_data(PATCH_FORMAT, places.astype(np.float32)))
    geom.add_primitive(points)
    return geom
