// The colours of the view of levels and of the wireframe.

uniform vec4 ring_zero;   // west, south, east and north of ring 0, in metres from the eye

// `full` is red, `high` orange and `medium` green. Tiles go from cyan through blue to purple as they grow.
const int LEVEL_COLOUR_COUNT = 8;
const vec3 LEVEL_COLOURS[LEVEL_COLOUR_COUNT] = vec3[](
    vec3(0.95, 0.25, 0.2), vec3(1.0, 0.7, 0.15), vec3(0.3, 0.8, 0.3), vec3(0.2, 0.8, 0.85),
    vec3(0.25, 0.5, 0.95), vec3(0.5, 0.35, 0.9), vec3(0.8, 0.4, 0.85), vec3(0.75, 0.7, 0.85));
const vec3 MAP_LIGHT = vec3(-0.45, 0.35, 0.82);   // from the north-west, as on a printed map

vec3 level_colour(float level, vec3 ray) {
    // The arc draws two levels, and only the position tells which.
    if (level == LEVEL_ARC) {
        level = clamp(ray.xy, ring_zero.xy, ring_zero.zw) == ray.xy ? LEVEL_FULL : LEVEL_HIGH;
    }
    return LEVEL_COLOURS[min(int(level + 0.5), LEVEL_COLOUR_COUNT - 1)];
}

// Returns a brightness from 0.1 to 1 that shows the ground's shape at any hour.
float hill_shade(vec3 normal) {
    return 0.55 + 0.45 * dot(normal, MAP_LIGHT);
}
