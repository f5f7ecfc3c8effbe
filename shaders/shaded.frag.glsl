// The plain view of ground and objects.

#pragma include "surface.glsl"

uniform vec2 fading;   // while one level gives way to another, it draws the pixels whose dither() lies between these

out vec4 colour;

#ifdef SHADOWS
// game/farshore/scene/shadows.py draws the map.
uniform sampler2DShadow shadow_map;

uniform vec4 shadow_box;
#define SHADOW_MIDDLE shadow_box.xyz     // metres from the eye
#define SHADOW_HALF_WIDTH shadow_box.w   // metres

uniform vec2 shadow_sizes;
#define SHADOW_TEXEL shadow_sizes.x        // metres
#define SHADOW_HALF_DEPTH shadow_sizes.y   // metres

// A surface must not shade itself, so it is looked up a little way out along its normal, and toward the light.
const float NORMAL_BIAS = 1.6;   // texels
const float DEPTH_BIAS = 0.15;   // metres

// Returns the share of the light that no object blocks.
float clear_of_objects(vec3 normal) {
    vec3 point = ground.ray - SHADOW_MIDDLE + normal * SHADOW_TEXEL * NORMAL_BIAS;
    float across_light = dot(point.xz, vec2(-light_direction.z, light_direction.x));
    float along_light = -dot(point, light_direction) - DEPTH_BIAS;
    vec3 half_size = vec3(SHADOW_HALF_WIDTH, SHADOW_HALF_WIDTH, SHADOW_HALF_DEPTH);
    vec3 place = vec3(point.y, across_light, along_light) / half_size * 0.5 + 0.5;
    float edge_fade = smoothstep(0.7, 0.95, length(point) / SHADOW_HALF_WIDTH);   // Shadows end before the map does.
    return max(texture(shadow_map, place), edge_fade);
}
#else
float clear_of_objects(vec3 normal) {
    return 1.0;
}
#endif

// What shines by itself takes no light. The two are mixed as colours are stored, so a blurred impostor keeps its mean.
vec3 with_emission(vec3 light, Surface surface) {
    vec3 lit_share = max(1.0 - surface.emission * inversesqrt(surface.albedo + 1e-6), 0.0);
    vec3 stored = sqrt(light) * lit_share + surface.emission;
    return stored * stored;
}

void main() {
    Surface surface = surface_here();
    float range = length(ground.ray);
    vec3 direction = ground.ray / range;
    float unblocked = clear_of_objects(surface.normal);
    vec3 light = lit(surface.albedo, surface.normal, surface.horizons, unblocked);
#if defined(OBJECT) || defined(BUILT) || defined(LAMPS)
    light = with_emission(light, surface);
#endif
#ifdef WATER
    float sunlit = clear_of_hills(surface.horizons) * unblocked;
    light = through_water(light, direction, range, WATER_ABOVE_EYE, surface.depth, sunlit);
#else
    light = through_haze(light, direction, range);
#endif
    colour = vec4(to_screen(light).rgb, surface.opacity);
    if (is_hole(surface)) {
        discard;
    }
#ifdef FADES
    if (dither() < fading.x || dither() >= fading.y) {
        discard;
    }
#endif
}
