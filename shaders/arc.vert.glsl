// Lifts one patch of the arc. game/farshore/terrain/arc.py explains the lattice.

uniform mat4 p3d_ViewProjectionMatrix;
uniform sampler2D height_map;
uniform sampler2D fit_map;   // one mipmap for each fitted step
uniform vec3 arc_fit;     // the centre's lattice point within fit_map; the first fitted step
uniform vec4 arc_shape;   // n, the innermost edge in samples, metres a sample, the skirt's margin in samples
uniform vec4 arc_pages;   // the arc's centre within the pages; 1 / their size
uniform vec3 arc_eye;     // samples from the centre; altitude
uniform vec2 arc_lift;    // edges that height adds to distance: for the main steps, and those underfoot
uniform vec4 arc_heights; // 1 / the height map's size; the texels that each cell adds to it; the floor of all skirts

in vec2 p3d_Vertex;       // lattice point within the patch
in vec4 placement;        // the patch's origin; its step's scale, negative when turned; water level
in vec4 field;            // the rectangle of ground that it may cover
in vec2 morph_band;
in vec4 waters_beside;    // the water levels west, south, east and north of the field

out Ground {
#pragma include "ground_varyings.glsl"
} ground;

const float SEA_FLOOR = 60.0;
const float CELL = 256.0;
const int FITTED_STEPS = 5;
const mat2 TO_SAMPLES = mat2(1.0, 0.0, 0.5, 0.8660254038);
const mat2 TO_LATTICE = mat2(1.0, 0.0, -0.5773502692, 1.1547005384);

float hex_norm(vec2 ij) {
    return max(max(abs(ij.x), abs(ij.y)), abs(ij.x + ij.y));
}

vec2 in_field(vec2 position) {
    return clamp(position, field.xy, field.zw);
}

// Half a sample inside the field, filtering reads nothing from beyond it.
vec2 well_in_field(vec2 position) {
    return clamp(position, field.xy + 0.5, field.zw - 0.5);
}

vec2 to_samples(vec2 point) {
    return TO_SAMPLES * point * arc_shape.y;
}

// The height of a lattice point as a vertex of one step. game/farshore/terrain/arc_fit.py explains the correction.
float height_at(vec2 point, float scale) {
    vec2 position = to_samples(point);
    vec2 clipped = in_field(position);
    // Each cell has its own edges in the height map, because at a step they differ from its neighbours'.
    vec2 cell = floor((well_in_field(position) + arc_pages.xy) / CELL);
    vec2 uv = (clipped + arc_pages.xy + cell * arc_heights.z + 0.5) * arc_heights.xy;
    int level = int(round(log2(scale) - arc_fit.z));
    int stored = clamp(level, 0, FITTED_STEPS - 1);
    vec2 fit_uv = (point + arc_fit.xy + 0.5 * scale) / (vec2(textureSize(fit_map, 0)) * exp2(arc_fit.z));
    float correction = level == stored && clipped == position ? textureLod(fit_map, fit_uv, float(stored)).r : 0.0;
    return textureLod(height_map, uv, 0.0).r + correction;
}

void main() {
    float scale = abs(placement.z);
    vec2 ij = placement.xy + sign(placement.z) * p3d_Vertex;

    // A point that the next step lacks lies midway between two that it has. The three directions
    // run round a triangle: any other choice would weld some into slivers, which show as pinholes.
    vec2 odd = mod(ij, 2.0);
    vec2 to_parent = odd * vec2(1.0 - 2.0 * odd.y, 2.0 * odd.x - 1.0);

    // Strugar, "Continuous Distance-Dependent Level of Detail" (2009), but only heights move.
    float across = hex_norm(ij * scale - TO_LATTICE * arc_eye.xy / arc_shape.y);
    float range = length(vec2(across, scale < 1.0 ? arc_lift.y : arc_lift.x)) / scale;
    float morph = clamp((range - morph_band.x) / (morph_band.y - morph_band.x), 0.0, 1.0);

    // Once its neighbours have morphed too, the point adds nothing, and is welded to a parent.
    // That leaves no T-junction on the rim, and a quarter of the triangles to fill.
    if (range > morph_band.y + 1.0 || hex_norm(ij) == arc_shape.x) {
        ij -= to_parent;
        to_parent = vec2(0.0);
        morph = 1.0;
    }

    vec2 point = ij * scale, reach = to_parent * scale, position = to_samples(point);
    float coarse = 0.5 * (height_at(point - reach, 2.0 * scale) + height_at(point + reach, 2.0 * scale));
    // mix() need not return its end exactly, and the rim must match the next step to the last bit.
    float height = morph < 1.0 ? mix(height_at(point, scale), coarse, morph) : coarse;

    // Points outside the field move onto its border, and those well outside drop to form a skirt.
    vec2 clipped = in_field(position);
    vec2 beyond = position - clipped;
    vec2 outward = sign(beyond) * step(2.0 * arc_shape.w, abs(beyond));
    float foot = min(min(height, placement.w) - SEA_FLOOR, arc_heights.w);
    float drop = outward == vec2(0.0) ? 0.0 : height - foot;

    // A wall stands in its neighbour's water. Every corner of a skirt is past the margin, and none of the ground is.
    vec2 beside = mix(waters_beside.xy, waters_beside.zw, step(0.0, beyond));
    vec2 past = abs(beyond) - arc_shape.w;
    float water = max(past.x, past.y) < 0.0 ? placement.w : past.x > past.y ? beside.x : beside.y;

    // A trace of their spread stays: Mesa interpolates NaN across a triangle whose corners lie in one line.
    vec2 placed = clipped + beyond / 8192.0;

    ground.ray = vec3((placed - arc_eye.xy) * arc_shape.z, height - drop - arc_eye.z);
    ground.uv = (well_in_field(position) + arc_pages.xy) * arc_pages.zw;
    ground.wall = outward * drop;
    ground.owner = vec2(water - arc_eye.z, -1.0);
    gl_Position = p3d_ViewProjectionMatrix * vec4(ground.ray, 1.0);
}
