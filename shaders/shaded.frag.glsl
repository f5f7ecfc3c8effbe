// The plain view of ground and objects.

#pragma include "surface.glsl"

out vec4 colour;

void main() {
    Surface surface = surface_here();
    float range = length(ground.ray);
    vec3 direction = ground.ray / range;
    // What shines by itself takes no light, as a fullbright face does in a viewer.
    vec3 light = lit(max(surface.albedo - surface.emission, 0.0), surface.normal, surface.horizons) + surface.emission;
#ifdef WATER
    light = through_water(light, direction, range, ground.owner.x, surface.depth, unshadowed(surface.horizons));
#else
    light = through_haze(light, direction, range);
#endif
    colour = vec4(to_screen(light).rgb, surface.opacity);
}
