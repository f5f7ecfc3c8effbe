// Ground and objects, in any debug view but the wireframe.

#pragma include "views.glsl"
#pragma include "surface.glsl"
#pragma include "level_colour.glsl"

uniform vec2 height_range;   // the lowest ground's height above the eye; 1 / the rise to the highest

out vec4 colour;

vec3 view_colour(Surface surface) {
    if (view == NORMAL) {
        return surface.normal * 0.5 + 0.5;
    }
    if (view == SHADOW) {
        bool faces_light = surface.normal.z > 0.0 || dot(surface.normal, light_direction) > 0.0;
        return vec3(daytime() * float(faces_light && light_clearance(surface.horizons) > 0.0));
    }
    if (view == CLIFF) {
        float rock = cliff_detail(pattern.xyz + ground.ray, surface.normal).w;
        vec3 cliff = vec3(0.95, 0.45, 0.15) * (1.0 + 1.5 * rock);
        return mix(vec3(0.3), cliff, cliff_weight(surface.normal)) * hill_shade(surface.normal);
    }
    if (view == HEIGHT) {
        return vec3(clamp((ground.ray.z - height_range.x) * height_range.y, 0.0, 1.0));
    }
    if (view == LEVELS) {
        return level_colour(ground.owner.y, ground.ray) * hill_shade(surface.normal);
    }
    float range = length(ground.ray);
    bool crosses_water = (surface.depth > 0.0) != (sea.y > 0.0);
    return vec3(crosses_water ? range_to_water(ground.ray / range, range, ground.owner.x) : range);
}

void main() {
#ifdef OBJECT
    Surface surface = object_surface();
#else
    Surface surface = baked_surface();
#endif
    colour = vec4(view_colour(surface), 1.0);
    if (is_hole(surface)) {
        discard;
    }
}
