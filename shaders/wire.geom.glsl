// Gives each corner of a triangle its barycentric weights, from which wire.frag.glsl draws the edges.

layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;

in Ground {
#pragma include "ground_varyings.glsl"
} corners[];

out vec3 ray;
out vec3 weights;
flat out float level;

void main() {
    for (int corner = 0; corner < 3; corner++) {
        gl_Position = gl_in[corner].gl_Position;
        ray = corners[corner].ray;
        weights = vec3(equal(ivec3(corner), ivec3(0, 1, 2)));
        level = corners[corner].owner.y;
        EmitVertex();
    }
}
