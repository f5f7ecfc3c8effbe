// Water has no geometry: whatever lies under it is shaded as seen through it. So it cannot z-fight.

uniform sampler2D wave_map;
uniform vec4 pattern;   // the eye's position within the repeat of all patterns; seconds
uniform vec2 sea;       // the open sea's height above the eye; 1 if the eye is under water

const vec3 ABSORPTION = vec3(0.30, 0.085, 0.065);
const vec3 DEEP_WATER = vec3(0.006, 0.040, 0.075);

// Metres along a ray to a water surface `level` above the eye, or `range` if it stops short of it.
float range_to_water(vec3 direction, float range, float level) {
    return direction.z * level > 0.0 ? min(level / direction.z, range) : range;
}

vec3 wave_normal(vec2 offset, float range) {
    vec2 position = pattern.xy + offset;
    vec2 slope = texture(wave_map, position / 16.0 + pattern.w * vec2(0.03, 0.009)).xy
               + texture(wave_map, position.yx / 256.0 + pattern.w * vec2(0.004, 0.003)).yx - 1.0;
    return normalize(vec3(slope * (0.08 + 0.3 / (1.0 + range * 0.001)), 1.0));
}

vec3 deep_colour() {
    return lit(DEEP_WATER, vec3(0.0, 0.0, 1.0), vec2(0.0));
}

vec3 water_colour(vec3 bed, float depth, vec3 direction, float range, float sunlit) {
    vec3 normal = wave_normal(direction.xy * range, range);
    // Refraction bends a grazing ray down, so its path grows less than a straight one's would.
    float path = depth * (1.0 + 1.0 / (0.22 - min(direction.z, 0.0)));
    vec3 body = mix(deep_colour(), bed, fade(path * ABSORPTION));
    // Surf, which comes and goes. It fades before it is small enough to flicker.
    float surf = falling(0.0, 0.22, abs(depth - 0.16 - 0.1 * sin(pattern.w * 1.2566) + normal.x * 1.5)) * min(depth * 25.0, 1.0);
    body = mix(body, (ambient_colour + light_colour * light_direction.z) * 0.75, surf * 0.45 * falling(30.0, 500.0, range));

    vec3 mirrored = reflect(direction, normal);
    // Far waves are smaller than a pixel. Their faces that we see lean toward us, and mirror higher sky.
    mirrored = normalize(vec3(mirrored.xy, abs(mirrored.z) + 0.1));
    float grazing = 1.0 - clamp(-dot(direction, normal), 0.0, 1.0);
    float fresnel = 0.02 + 0.62 * grazing * grazing * grazing * grazing * grazing;
    float glint = lobe(dot(mirrored, light_direction), 220.0) * 14.0 * sunlit;
    return mix(body, sky_colour(mirrored) + light_colour * glint, fresnel * min(depth * 8.0, 1.0));
}

#ifdef SUBMERGED
vec3 from_under_water(vec3 colour, vec3 direction, float range) {
    // Shafts of light fan out from overhead, and sway.
    float shafts = texture(wave_map, normalize(direction.xy + 1e-6) * 0.11 + pattern.w * 0.004).x;
    vec3 murk = deep_colour() * vec3(1.0, 1.25, 1.1) * (2.0 + direction.z * (1.7 + max(direction.z, 0.0) * shafts * 3.0));
    return mix(murk, colour, fade((range + 2.0) * ABSORPTION * 0.5));
}

// From below, the world above shows only through a rippling circle overhead: Snell's window. The rest mirrors the deep.
vec3 through_surface(vec3 above, vec3 direction) {
    float range = sea.x / max(direction.z, 1e-4);
    vec3 normal = wave_normal(direction.xy * range * 2.0, 0.0);
    float facing = dot(direction, normalize(normal * vec3(2.5, 2.5, 1.0)));
    vec3 mirror = deep_colour() * (2.4 + 14.0 * smoothstep(0.0, 0.7, facing) * facing);
    return from_under_water(mix(mirror, above * 1.5, smoothstep(0.58, 0.72, facing)), direction, range);
}

// The net of light that waves throw on the bed.
float caustics(vec2 offset) {
    vec2 position = pattern.xy + offset;
    float one = texture(wave_map, position / 48.0 + pattern.w * vec2(0.005, 0.002)).x;
    float other = texture(wave_map, position.yx / 64.0 - pattern.w * vec2(0.003, 0.004)).y;
    return 0.75 + 0.9 * falling(0.0, 0.07, abs(one - other));
}
#endif

// What reaches the eye from a lit point under `depth` metres of water whose surface is `level` above the eye.
vec3 through_water(vec3 colour, vec3 direction, float range, float level, float depth, float sunlit) {
#ifdef SUBMERGED
    vec3 bed = colour * mix(1.0, caustics(direction.xy * range), sunlit) * fade(depth * ABSORPTION * 0.3);
    vec3 above = through_surface(colour, direction), below = from_under_water(bed, direction, range);
    return direction.z * range > level ? above : below;
#else
    float to_water = range_to_water(direction, range, level);
    vec3 water = water_colour(colour, max(depth, 0.0), direction, to_water, sunlit);
    return through_haze(depth > 0.0 ? water : colour, direction, depth > 0.0 ? to_water : range);
#endif
}
