// Above the horizon.

#pragma include "light.glsl"
#pragma include "water.glsl"

in vec3 ray;

out vec4 colour;

void main() {
    vec3 direction = normalize(ray);
    vec3 sky = sky_colour(direction);
    sky += light_colour * 9.0 * smoothstep(0.99990, 0.99994, dot(direction, light_direction));
    colour = to_screen(sea.y > 0.0 ? from_under_water(sky, direction, sea.x / max(direction.z, 1e-6)) : sky);
}
