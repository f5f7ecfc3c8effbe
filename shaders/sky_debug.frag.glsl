// The sky and the open sea in the debug views. A distance of 0 stands for the sky.

#pragma include "light.glsl"
#pragma include "water.glsl"

uniform int view;   // one of the VIEW_ constants

in Sky {
#pragma include "sky_varyings.glsl"
} sky;

out vec4 colour;

const vec3 SEA_COLOUR = vec3(0.05, 0.12, 0.22);
const vec3 SKY_COLOUR = vec3(0.16, 0.28, 0.48);

void main() {
    vec3 ray = sky.ray;
    bool wraps = sky.sea_density.y > 0.0;   // A wrapping world has no open sea.
    bool is_sea = ray.z * SEA_ABOVE_EYE > 0.0 && !wraps;
    if (view == VIEW_DISTANCE) {
        colour = vec4(is_sea ? length(ray) * SEA_ABOVE_EYE / ray.z : 0.0);
    } else if (view == VIEW_SHADOW && is_sea) {
        colour = vec4(vec3(daytime()), 1.0);
    } else {
        colour = vec4(is_sea ? SEA_COLOUR : SKY_COLOUR, 1.0);
    }
}
