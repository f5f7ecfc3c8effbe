// The sky and the open sea in the debug views. A distance of 0 stands for the sky.

#pragma include "views.glsl"
#pragma include "light.glsl"

uniform vec2 sea;

in vec3 ray;

out vec4 colour;

void main() {
    bool wraps = haze.z > 0.0;
    bool is_sea = ray.z * sea.x > 0.0 && !wraps;
    if (view == DISTANCE) {
        colour = vec4(is_sea ? length(ray) * sea.x / ray.z : 0.0);
    } else if (view == SHADOW && is_sea) {
        colour = vec4(vec3(daytime()), 1.0);
    } else {
        colour = vec4(is_sea ? vec3(0.05, 0.12, 0.22) : vec3(0.16, 0.28, 0.48), 1.0);
    }
}
