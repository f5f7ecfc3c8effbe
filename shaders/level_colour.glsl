uniform vec4 ring_zero;   // its bounds, in metres from the eye

// Full is red, high orange and medium green. Tiles go from cyan through blue to purple as they grow.
vec3 level_colour(float level, vec3 ray) {
    if (level < 0.0) {
        level = clamp(ray.xy, ring_zero.xy, ring_zero.zw) == ray.xy ? 0.0 : 1.0;
    }
    const vec3 COLOURS[8] = vec3[](
        vec3(0.95, 0.25, 0.2), vec3(1.0, 0.7, 0.15), vec3(0.3, 0.8, 0.3), vec3(0.2, 0.8, 0.85),
        vec3(0.25, 0.5, 0.95), vec3(0.5, 0.35, 0.9), vec3(0.8, 0.4, 0.85), vec3(0.75, 0.7, 0.85));
    return COLOURS[min(int(level + 0.5), 7)];
}

float hill_shade(vec3 normal) {
    return 0.55 + 0.45 * dot(normal, vec3(-0.45, 0.35, 0.82));
}
