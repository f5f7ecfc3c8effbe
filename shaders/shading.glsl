// From a surface to its pixel. level: the water's height above the eye.
vec4 shaded(Surface surface, vec3 ray, float level) {
    float range = length(ray);
    vec3 colour = lit(surface.albedo, surface.normal, surface.horizons);
    return to_screen(seen(colour, ray / range, range, level, surface.depth, unshadowed(surface.horizons)));
}
