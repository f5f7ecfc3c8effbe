// The plain view of any ground. DETAIL adds what shows from close by, and WATER what may lie over it.
// They are chosen by node, because a software renderer pays for both sides of every branch.

#pragma include "ground.glsl"
#pragma include "light.glsl"
#pragma include "water.glsl"
#pragma include "detail.glsl"

in Ground {
#pragma include "ground_varyings.glsl"
} ground;

out vec4 colour;

void main() {
    Surface surface = baked_surface(ground.ray, ground.uv, ground.wall, ground.owner);
#ifdef DETAIL
    surface = with_detail(surface, ground.ray);
#endif
    float range = length(ground.ray);
    vec3 direction = ground.ray / range;
    vec3 light = lit(surface.albedo, surface.normal, surface.horizons);
#ifdef WATER
    light = through_water(light, direction, range, ground.owner.x, surface.depth, unshadowed(surface.horizons));
#else
    light = through_haze(light, direction, range);
#endif
    colour = to_screen(light);
}
