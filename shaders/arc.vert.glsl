// Lifts one vertex of one patch of the arc. game/farshore/terrain/arc.py explains the lattice.
// A "point" is in lattice units of band 0, and a "position" is in samples. Both count from the arc's centre.

#pragma include "occlusion.glsl"
#pragma include "surface_vertex.glsl"

uniform sampler2D height_map;   // metres; each cell has all four of its own edges
uniform sampler2D fit_map;      // metres to add to a height, with one mipmap for each fitted band

uniform vec4 arc_shape;
#define PATCH_SIDE arc_shape.x       // triangles
#define EDGE_SAMPLES arc_shape.y     // the edge of a triangle of band 0
#define SPACING arc_shape.z          // metres between two samples
#define SKIRT_MARGIN arc_shape.w     // samples

uniform vec3 arc_fit;
#define CENTRE_IN_FIT arc_fit.xy     // a lattice point
#define FIRST_FITTED_BAND arc_fit.z

uniform vec4 arc_pages;
#define CENTRE_IN_PAGES arc_pages.xy   // samples
#define PAGES_UV_SCALE arc_pages.zw    // 1 / their size in samples

uniform vec4 arc_heights;
#define HEIGHT_UV_SCALE arc_heights.xy   // 1 / the size of height_map
#define EXTRA_TEXELS arc_heights.z       // that each cell adds to it
#define SKIRT_FLOOR arc_heights.w        // metres; every skirt reaches at least this low

uniform vec4 arc_eye;
#define EYE_POSITION arc_eye.xy
#define EYE_ALTITUDE arc_eye.z   // metres
#define EYE_LIFT arc_eye.w       // the edges of band 0 that its height adds to a distance

in vec2 p3d_Vertex;      // the vertex within the patch, in its own band's edges

in vec4 placement;
#define PATCH_ORIGIN placement.xy   // in its own band's edges
#define PATCH_SCALE placement.z     // its band's edge over that of band 0; negative if the patch is turned about
#define FIELD_WATER placement.w     // metres

in vec4 field;           // west, south, east and north of the rectangle of ground that the patch may cover
in vec4 waters_beside;   // the water levels west, south, east and north of the field

// At each of the patch's corners, in its own band's edges. game/farshore/terrain/arc_ranges.py explains them.
in vec3 morph_ends;
in vec3 weld_ranges;

// A skirt's vertices keep this share of their distance from the field.
// Mesa interpolates NaN across a triangle whose corners lie in one line.
const float SKIRT_SPREAD = 1.0 / 8192.0;

// Returns the radius of the hexagon that a lattice point lies on.
float hex_norm(vec2 point) {
    return max(max(abs(point.x), abs(point.y)), abs(point.x + point.y));
}

vec2 in_field(vec2 position) {
    return clamp(position, field.xy, field.zw);
}

// Half a sample inside the field, filtering reads nothing from beyond it.
vec2 well_in_field(vec2 position) {
    return clamp(position, field.xy + 0.5, field.zw - 0.5);
}

vec2 position_of(vec2 point) {
    return LATTICE_TO_SAMPLES * point * EDGE_SAMPLES;
}

// Returns a point's height as a vertex of the band with this scale.
// game/farshore/terrain/arc_fit.py explains the correction.
float height_at(vec2 point, float scale) {
    vec2 position = position_of(point);
    vec2 clipped = in_field(position);
    // The cell is that of the field, because at a step its edge differs from its neighbour's.
    vec2 cell = floor((well_in_field(position) + CENTRE_IN_PAGES) / CELL);
    vec2 uv = (clipped + CENTRE_IN_PAGES + cell * EXTRA_TEXELS + 0.5) * HEIGHT_UV_SCALE;

    int wanted_mipmap = int(round(log2(scale) - FIRST_FITTED_BAND));
    int mipmap = clamp(wanted_mipmap, 0, FITTED_BANDS - 1);
    vec2 fit_uv = (point + CENTRE_IN_FIT + 0.5 * scale) / (vec2(textureSize(fit_map, 0)) * exp2(FIRST_FITTED_BAND));
    bool is_fitted = wanted_mipmap == mipmap && clipped == position;
    float correction = is_fitted ? textureLod(fit_map, fit_uv, float(mipmap)).r : 0.0;
    return textureLod(height_map, uv, 0.0).r + correction;
}

// A vertex that the next coarser band lacks lies midway between two parents that it has. Returns the way to one.
// The three directions run round a triangle: any other choice would weld some into slivers, which show as pinholes.
vec2 way_to_parent(vec2 vertex) {
    vec2 odd = mod(vertex, 2.0);
    return odd * vec2(1.0 - 2.0 * odd.y, 2.0 * odd.x - 1.0);
}

// Returns a vertex's distance from the eye, in its own band's edges.
float distance_from_eye(vec2 vertex, float scale) {
    float horizontal = hex_norm(vertex * scale - SAMPLES_TO_LATTICE * EYE_POSITION / EDGE_SAMPLES);
    return length(vec2(horizontal, EYE_LIFT)) / scale;
}

// Interpolates between the patch's corners. The sum is of whole quarters, so two patches agree on it to the last bit.
float across_patch(vec3 at_corners) {
    return dot(vec3(PATCH_SIDE - p3d_Vertex.x - p3d_Vertex.y, p3d_Vertex), at_corners) / PATCH_SIDE;
}

// Returns the water level at a vertex that is `beyond` samples outside the field. A wall stands in its neighbour's.
// Every corner of a skirt is past the margin, and none of the ground is.
float water_at(vec2 beyond) {
    vec2 beside = mix(waters_beside.xy, waters_beside.zw, step(0.0, beyond));
    vec2 past_margin = abs(beyond) - SKIRT_MARGIN;
    float neighbours = past_margin.x > past_margin.y ? beside.x : beside.y;
    return max(past_margin.x, past_margin.y) < 0.0 ? FIELD_WATER : neighbours;
}

void main() {
    float scale = abs(PATCH_SCALE);
    vec2 vertex = PATCH_ORIGIN + sign(PATCH_SCALE) * p3d_Vertex;
    vec2 to_parent = way_to_parent(vertex);

    // Strugar, "Continuous Distance-Dependent Level of Detail" (2009), but only heights move.
    float range = distance_from_eye(vertex, scale);
    float morph = ramp(MORPH_START, 1.0, range / across_patch(morph_ends));

    // Once its neighbours have morphed too, the vertex adds nothing, and is welded to a parent.
    // That leaves no T-junction on the rim, and a quarter of the triangles to fill.
    if (range > across_patch(weld_ranges)) {
        vertex -= to_parent;
        to_parent = vec2(0.0);
        morph = 1.0;
    }

    vec2 point = vertex * scale;
    vec2 parent_offset = to_parent * scale;
    float one_parent = height_at(point - parent_offset, 2.0 * scale);
    float other_parent = height_at(point + parent_offset, 2.0 * scale);
    float coarse = 0.5 * (one_parent + other_parent);
    // mix() need not return its end exactly, and the rim must match the next band to the last bit.
    float height = morph < 1.0 ? mix(height_at(point, scale), coarse, morph) : coarse;

    // Vertices outside the field move onto its border, and those well outside drop to form a skirt.
    vec2 position = position_of(point);
    vec2 clipped = in_field(position);
    vec2 beyond = position - clipped;
    vec2 outward = sign(beyond) * step(2.0 * SKIRT_MARGIN, abs(beyond));
    float skirt_foot = min(min(height, FIELD_WATER) - SEA_FLOOR, SKIRT_FLOOR);
    float drop = outward == vec2(0.0) ? 0.0 : height - skirt_foot;
    vec2 placed = clipped + beyond * SKIRT_SPREAD;

    ground.ray = vec3((placed - EYE_POSITION) * SPACING, height - drop - EYE_ALTITUDE);
    ground.uv = (well_in_field(position) + CENTRE_IN_PAGES) * PAGES_UV_SCALE;
    ground.wall = outward * drop;
    ground.owner = vec2(water_at(beyond) - EYE_ALTITUDE, LEVEL_ARC);
    float edges = morph < 1.0 ? 1.0 : 2.0;   // Welding leaves the next band's triangles.
    skip_if_hidden(ground.ray, edges * scale * EDGE_SAMPLES * SPACING);
    finish_vertex(ground.ray, UP, ground.owner.x);
}
