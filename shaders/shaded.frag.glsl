// The plain view of ground and objects.

#pragma include "surface.glsl"

uniform vec2 fading;   // the share of the pixels that is its own, while one level gives way to another

out vec4 colour;

#ifdef SHADOWS
uniform sampler2DShadow shadow_map;
uniform vec4 shadow_box;   // its middle, from the eye; half its width. game/farshore/scene/shadows.py draws it
uniform vec2 shadow_sizes;   // metres of a texel; half its depth

float clear_of_objects(vec3 normal) {
    vec3 point = ground.ray - shadow_box.xyz + normal * shadow_sizes.x * 1.6;
    vec3 across = vec3(point.y, dot(point.xz, vec2(-light_direction.z, light_direction.x)), -dot(point, light_direction) - 0.15);
    vec3 place = across / vec3(shadow_box.ww, shadow_sizes.y) * 0.5 + 0.5;
    return max(texture(shadow_map, place), smoothstep(0.7, 0.95, length(point) / shadow_box.w));
}
#else
float clear_of_objects(vec3 normal) {
    return 1.0;
}
#endif

void main() {
    Surface surface = surface_here();
    float range = length(ground.ray);
    vec3 direction = ground.ray / range;
    float clear = clear_of_objects(surface.normal);
    vec3 light = lit(surface.albedo, surface.normal, surface.horizons, clear);
#if defined(OBJECT) || defined(BUILT) || defined(LAMPS)
    // What shines by itself takes no light. Mixed as colours are stored, so that a blurred impostor has the same mean.
    light = sqrt(light) * max(1.0 - surface.emission * inversesqrt(surface.albedo + 1e-6), 0.0) + surface.emission;
    light *= light;
#endif
#ifdef WATER
    light = through_water(light, direction, range, ground.owner.x, surface.depth, unshadowed(surface.horizons) * clear);
#else
    light = through_haze(light, direction, range);
#endif
    colour = vec4(to_screen(light).rgb, surface.opacity);
#ifdef FADES
    if (dither() < fading.x || dither() >= fading.y) {
        discard;
    }
#endif
    if (is_hole(surface)) {
        discard;
    }
}
