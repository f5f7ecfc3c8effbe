// The screen above the horizon.

#define RIPPLES
#pragma include "light.glsl"
#pragma include "water.glsl"

in Sky {
#pragma include "sky_varyings.glsl"
} sky;

#pragma include "sky.glsl"

out vec4 colour;

void main() {
    vec3 direction = normalize(sky.ray);
    vec3 light = sky_light(direction);
#ifdef SUBMERGED
    light = through_surface(light, direction);
#endif
    colour = to_screen(light);
}
