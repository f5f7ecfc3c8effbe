// The surface of an object or a tree.

#ifdef OBJECT
uniform sampler2DArray object_textures;

in Object {
#pragma include "object_varyings.glsl"
} object;
#define OBJECT_LAYER object.material.x
#define OBJECT_EMISSION object.material.y
#define OBJECT_RUN object.material.z
#define OBJECT_ALPHA object.material.w

Surface object_surface() {
    vec4 colour = texture(object_textures, vec3(object.uv, OBJECT_LAYER)) * object.tint;
    // It takes the hills' shadow from the ground below. Across a small face, the corners' horizons will do.
#if defined(UNLIT)
    vec2 horizons = vec2(0.0);
#elif defined(WATER) || defined(CUTOUT)
    vec2 horizons = texture(relief_map, ground.uv).zw;
#else
    vec2 horizons = object.horizons;
#endif
    bool alpha_is_emission = OBJECT_ALPHA == ALPHA_SHINING;
    float shine = max(OBJECT_EMISSION, alpha_is_emission ? colour.a : 0.0);
    float opacity = alpha_is_emission ? 1.0 : colour.a;
    return in_lamplight(Surface(colour.rgb, normalize(object.normal), horizons, true_depth(), vec3(shine), opacity));
}
#endif
