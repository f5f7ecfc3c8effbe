// The plain view of ground and objects.

#pragma include "surface.glsl"

uniform vec2 fading;   // the share of the pixels that is its own, while one level gives way to another

out vec4 colour;

void main() {
#ifdef FADES
    if (dither() < fading.x || dither() >= fading.y) {
        discard;
    }
#endif
    Surface surface = surface_here();
    float range = length(ground.ray);
    vec3 direction = ground.ray / range;
    vec3 light = lit(surface.albedo, surface.normal, surface.horizons);
#if defined(OBJECT) || defined(BUILT) || defined(LAMPS)
    // What shines by itself takes no light. Mixed as colours are stored, so that a blurred impostor has the same mean.
    light = sqrt(light) * max(1.0 - surface.emission * inversesqrt(surface.albedo + 1e-6), 0.0) + surface.emission;
    light *= light;
#endif
#ifdef WATER
    light = through_water(light, direction, range, ground.owner.x, surface.depth, unshadowed(surface.horizons));
#else
    light = through_haze(light, direction, range);
#endif
    colour = vec4(to_screen(light).rgb, surface.opacity);
}
