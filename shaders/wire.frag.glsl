// Triangles as drawn, with hidden lines removed.

#pragma include "level_colour.glsl"

in vec3 ray;
in vec3 weights;
flat in float level;

out vec4 colour;

void main() {
    vec3 pixels = weights / fwidth(weights);
    float line = 1.0 - smoothstep(0.0, 0.9, min(min(pixels.x, pixels.y), pixels.z));
    float shade = hill_shade(normalize(cross(dFdx(ray), dFdy(ray))));
    colour = vec4(mix(vec3(0.13 * shade), level_colour(level, ray), line), 1.0);
}
