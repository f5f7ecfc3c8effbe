// A tile's ground, water or structures. Each texture that its material has is a feature for #ifdef.

#define RIPPLES
#pragma include "frame.glsl"
#pragma include "light.glsl"
#pragma include "water.glsl"

uniform sampler2D colour_map;
uniform sampler2D emissive_map;
uniform sampler2D normal_map;
uniform sampler2D roughness_map;
uniform vec3 tint;       // linear
uniform float cutoff;
uniform float tile_width;   // metres

centroid in vec3 ray;
in vec3 facing;
centroid in vec2 place;
centroid in float density;

out vec4 colour;

const float MAX_VISIBLE_DEPTH = 0.3;   // metres; the open sea is only a background, and must seem to hide what is deeper

#ifdef GROUND
const float MAX_STRETCH = 6.0;

vec2 at_most(vec2 step, float longest) {
    return step * min(longest / (length(step) + 1e-9), 1.0);
}

// A skirt that fills a crack is often seen edge on, and would take the mean colour of its whole tile.
vec4 read(sampler2D map) {
    float longest = MAX_STRETCH * length(ray) * PIXEL_ANGLE / tile_width;
    return textureGrad(map, place, at_most(dFdx(place), longest), at_most(dFdy(place), longest));
}
#else
vec4 read(sampler2D map) {
    return texture(map, place);
}
#endif

void main() {
    vec4 stored = vec4(sqrt(tint), 1.0);
#ifdef COLOUR_MAP
    stored *= read(colour_map);
#endif
#ifdef NORMAL_MAP
    vec3 normal = normalize(read(normal_map).xyz - 128.0 / 255.0);
#else
    vec3 normal = normalize(facing);
#endif
    // The slope stands in for the horizons, which say how much of the sky a place sees.
    vec3 light = light_on(normal, vec2(abs(normal.x) * normal.z), 1.0);
    vec3 shine = vec3(0.0);
#ifdef EMISSIVE_MAP
    vec3 emission = read(emissive_map).rgb;
    stored.rgb = max(stored.rgb, emission);
    shine = emission / (stored.rgb + 1e-6);
#endif
    vec3 lit = stored.rgb * mix(sqrt(light), vec3(1.0), shine);
    lit *= lit;

    float range = length(ray);
    vec3 direction = ray / range;
#ifdef WET
    float wet = 1.0;
#ifdef ROUGHNESS_MAP
    wet = 1.0 - ramp(WATER_ROUGHNESS + 0.1, 0.9, read(roughness_map).g);
#endif
    lit = mix(lit, water_colour(lit, 0.0, direction, range, 1.0), wet);
#endif
    colour = vec4(to_screen(through_haze(lit, sky_colour(direction), density * range)).rgb, stored.a);
    if (ray.z < LOWEST_WATER_ABOVE_EYE - MAX_VISIBLE_DEPTH - range * 1e-5 || stored.a < cutoff) {
        discard;
    }
#ifndef BLENDED
    colour.a = 1.0;
#endif
}
