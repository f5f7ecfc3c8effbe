// Places a vertex of one tree of the woods on the arc. It is then shaded as any object is.

#pragma include "surface_vertex.glsl"

uniform vec4 arc_pages;
#define PAGES_UV_SCALE arc_pages.zw   // 1 / their size

uniform vec4 woods;
#define PAGES_CORNER woods.xyz   // metres from the eye
#define WOODS_REACH woods.w      // metres

in vec3 p3d_Vertex;        // on a tree of unit height
in vec3 facing;            // the normal
in vec2 uv;
in vec3 tint;
in vec4 foot_and_height;   // metres; the foot is from the pages' corner

out Object {
#pragma include "object_varyings.glsl"
} object;

const vec3 COOL_TINT = vec3(0.82, 0.86, 0.86);
const vec3 WARM_TINT = vec3(1.14, 1.04, 0.86);
const float NO_WATER = -1e6;   // metres above the eye

void main() {
    // One random number serves for all that differs between trees. Other factors make new ones of it.
    float random = fract(foot_and_height.w * TREE_HASH);
    float angle = random * 40.0;
    float warmth = fract(random * 7.0);
    mat2 turn = mat2(cos(angle), sin(angle), -sin(angle), cos(angle));

    // Trees sink into their colour on the ground one by one, so that the woods have no edge.
    vec3 foot = PAGES_CORNER + foot_and_height.xyz;
    float sunk = smoothstep(0.8, 1.0, length(foot) / WOODS_REACH + TREE_REACH_SPREAD * random);
    float height = foot_and_height.w * (1.0 - sunk);

    ground.ray = foot + vec3(turn * p3d_Vertex.xy, p3d_Vertex.z) * height;
    ground.uv = foot_and_height.xy * PAGES_UV_SCALE;
    ground.wall = vec2(0.0);
    ground.owner = vec2(NO_WATER, LEVEL_ARC);
    object.normal = vec3(turn * facing.xy, facing.z);
    object.uv = uv;
    object.tint = vec4(tint * mix(COOL_TINT, WARM_TINT, warmth), 1.0);
    object.horizons = horizons_at(foot_and_height.xy * PAGES_UV_SCALE);
    object.random = vec3(random);
    object.material = vec4(0.0);
    finish_vertex(ground.ray, object.normal, ground.owner.x);
}
