// The wireframe view: triangles as they are drawn, with hidden lines removed.

#pragma include "level_colour.glsl"

in vec3 ray;
in vec3 weights;   // barycentric
flat in float level;

out vec4 colour;

const float LINE_HALF_WIDTH = 0.9;   // pixels
const float FACE_BRIGHTNESS = 0.13;

void main() {
    vec3 pixels_to_edges = weights / fwidth(weights);
    float nearest_edge = min(min(pixels_to_edges.x, pixels_to_edges.y), pixels_to_edges.z);
    float line = 1.0 - smoothstep(0.0, LINE_HALF_WIDTH, nearest_edge);
    float shade = hill_shade(normalize(cross(dFdx(ray), dFdy(ray))));
    colour = vec4(mix(vec3(FACE_BRIGHTNESS * shade), level_colour(level, ray), line), 1.0);
}
