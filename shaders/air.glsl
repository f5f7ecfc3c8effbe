// The colour of the sky, and haze.

uniform sampler2D sky_map;   // columns by how far east a direction points, and rows by the root of its z

const vec3 HAZE_TINT = vec3(0.75, 1.0, 1.45);   // air scatters blue the most

// The map is not filtered, which costs a third. It is fine enough that a dither hides its texels.
vec3 sky_colour(vec3 direction) {
    float eastward = direction.x * inversesqrt(dot(direction.xy, direction.xy) + 1e-8);
    vec2 place = vec2(eastward * 0.5 + 0.5, sqrt(clamp(direction.z, 0.0, 1.0)));
    const vec2 SIZE = vec2(SKY_MAP_COLUMNS, SKY_MAP_ROWS);
    return textureLod(sky_map, place * ((SIZE - 1.0) / SIZE) + dither() / SIZE, 0.0).rgb;
}

// Returns what reaches the eye of a colour behind so much haze. `air` is the sky's colour in its direction.
vec3 through_haze(vec3 colour, vec3 air, float thickness) {
    return mix(air, colour, decay(thickness * HAZE_TINT));
}

#if defined(VERTEX_STAGE) && !defined(UNLIT)
uniform vec3 haze;
#define HAZE_DENSITY haze.x     // for each metre at sea level
#define EYE_ABOVE_SEA haze.y    // metres
#define HORIZON_FADE haze.z     // 1 / the metres at which the ground of a wrapping world must be gone, or else 0

const vec3 SIMPSON_WEIGHTS = vec3(1.0, 4.0, 1.0) / 6.0;
const float OPAQUE_HAZE = 8.0 / HAZE_TINT.r;   // the thickness at which `decay` lets nothing through

// Returns the mean thickness of each metre on the way to a point. It follows Simpson's rule, as air thins with height.
float haze_density(float metres_above_eye) {
    vec3 heights = max(EYE_ABOVE_SEA + metres_above_eye * vec3(0.0, 0.5, 1.0), 0.0);
    return HAZE_DENSITY * dot(decay(heights / HAZE_HEIGHT), SIMPSON_WEIGHTS);
}

// Returns the thickness that hides the edge of a wrapping world, at a point so many level metres away.
float horizon_thickness(float metres) {
    float share = ramp(0.55, 1.0, metres * HORIZON_FADE);
    share *= share;
    return share * (2.0 + (OPAQUE_HAZE - 2.0) * share * share);
}
#endif
