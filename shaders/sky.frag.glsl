#version 330
// The sky, and the open sea beyond the regions.

#pragma include "light.glsl"
#pragma include "water.glsl"

in vec3 ray;

out vec4 colour;

const float ENDLESS = 1e7;

void main() {
    vec3 direction = normalize(ray);
    vec3 sky = sky_colour(direction);
    sky += light_colour * 9.0 * smoothstep(0.99990, 0.99994, dot(direction, light_direction));
    vec3 beyond = seen(sky, direction, ENDLESS, sea.x, ENDLESS, 1.0);
    colour = to_screen(direction.z < 0.0 || sea.y > 0.0 ? beyond : sky);
}
