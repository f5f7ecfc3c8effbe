#version 330
// Lifts one patch of the arc. game/terrain/arc.py explains the lattice.

uniform mat4 p3d_ViewProjectionMatrix;
uniform sampler2D height_map;
uniform vec4 arc_shape;   // n, the innermost edge in samples, metres a sample, the skirt's margin in samples
uniform vec4 arc_pages;   // the arc's centre within the pages; 1 / their size
uniform vec4 arc_eye;     // samples from the centre; altitude; edges to the nearest ground
uniform vec2 arc_texel;   // 1 / the height map's size

in vec2 p3d_Vertex;       // lattice point within the patch
in vec4 placement;        // the patch's origin; its step's scale, negative when turned; water level
in vec4 field;            // the rectangle of ground that it may cover
in vec2 morph_band;

out Ground {
#pragma include "ground_varyings.glsl"
} ground;

const float SEA_FLOOR = 60.0;
const mat2 TO_SAMPLES = mat2(1.0, 0.0, 0.5, 0.8660254038);
const mat2 TO_LATTICE = mat2(1.0, 0.0, -0.5773502692, 1.1547005384);

float hex_norm(vec2 ij) {
    return max(max(abs(ij.x), abs(ij.y)), abs(ij.x + ij.y));
}

vec2 in_field(vec2 position) {
    return clamp(position, field.xy, field.zw);
}

float height_at(vec2 position) {
    return textureLod(height_map, (in_field(position) + arc_pages.xy + 0.5) * arc_texel, 0.0).r;
}

void main() {
    float scale = abs(placement.z);
    vec2 ij = placement.xy + sign(placement.z) * p3d_Vertex;

    // A point that the next step lacks lies midway between two that it has.
    vec2 odd = mod(ij, 2.0);
    vec2 to_parent = vec2(odd.x, odd.y * (1.0 - 2.0 * odd.x));
    // On the rim it is welded to one of them, which leaves no T-junction.
    if (hex_norm(ij) == arc_shape.x) {
        ij -= to_parent;
        to_parent = vec2(0.0);
    }

    // Strugar, "Continuous Distance-Dependent Level of Detail" (2009), but only heights move.
    float range = max(hex_norm(ij * scale - TO_LATTICE * arc_eye.xy / arc_shape.y), arc_eye.w) / scale;
    float morph = clamp((range - morph_band.x) / (morph_band.y - morph_band.x), 0.0, 1.0);
    vec2 position = TO_SAMPLES * (ij * scale) * arc_shape.y;
    vec2 reach = TO_SAMPLES * (to_parent * scale) * arc_shape.y;
    float height = height_at(position);
    height += morph * (0.5 * (height_at(position - reach) + height_at(position + reach)) - height);

    // Points outside the field move onto its border, and those well outside drop to form a skirt.
    vec2 clipped = in_field(position);
    vec2 outward = sign(position - clipped) * step(arc_shape.w, abs(position - clipped));
    float drop = outward == vec2(0.0) ? 0.0 : max(height - placement.w, 0.0) + SEA_FLOOR;

    ground.ray = vec3((clipped - arc_eye.xy) * arc_shape.z, height - drop - arc_eye.z);
    ground.uv = (clipped + arc_pages.xy) * arc_pages.zw;
    ground.wall = outward * drop;
    ground.owner = vec2(placement.w - arc_eye.z, -1.0);
    gl_Position = p3d_ViewProjectionMatrix * vec4(ground.ray, 1.0);
}
