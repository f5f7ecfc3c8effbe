// One tree of the woods on the arc. It is shaded as any object is.

uniform mat4 p3d_ViewProjectionMatrix;
uniform vec4 arc_pages;   // zw: 1 / their size
uniform vec4 woods;       // the pages' corner, from the eye; the metres at which trees end

in vec3 p3d_Vertex;
in vec3 facing;
in vec2 uv;
in vec3 tint;
in vec4 stand;   // its foot, from the pages' corner; its height

out Ground {
#pragma include "ground_varyings.glsl"
} ground;

out Object {
#pragma include "object_varyings.glsl"
} object;

void main() {
    vec3 foot = woods.xyz + stand.xyz;
    float own = fract(stand.w * 917.0), angle = own * 40.0;
    mat2 turn = mat2(cos(angle), sin(angle), -sin(angle), cos(angle));
    // They sink into their colour on the ground one by one, so that the woods have no edge.
    float height = stand.w * (1.0 - smoothstep(0.8, 1.0, length(foot) / woods.w + 0.25 * own));
    ground.ray = foot + vec3(turn * p3d_Vertex.xy, p3d_Vertex.z) * height;
    ground.uv = stand.xy * arc_pages.zw;
    ground.wall = vec2(0.0);
    ground.owner = vec2(-1e6, -1.0);
    object.normal = vec3(turn * facing.xy, facing.z);
    object.uv = uv;
    object.tint = vec4(tint * mix(vec3(0.82, 0.86, 0.86), vec3(1.14, 1.04, 0.86), fract(own * 7.0)), 1.0);
    object.extras = vec4(0.0);
    gl_Position = p3d_ViewProjectionMatrix * vec4(ground.ray, 1.0);
}
