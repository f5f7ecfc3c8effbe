#ifdef OBJECT
uniform sampler2DArray skin_map;

in Object {
#pragma include "object_varyings.glsl"
} object;

Surface object_surface() {
    vec4 colour = texture(skin_map, vec3(object.uv, object.extras.x)) * object.tint;
#ifdef CUTOUT
    // Under a half, or leaves would thin out as their mipmaps blur.
    if (colour.a < 0.35) {
        discard;
    }
#endif
    vec3 albedo = colour.rgb * colour.rgb;
#ifdef UNLIT
    vec2 horizons = vec2(0.0);
#else
    vec2 horizons = texture(relief_map, ground.uv).zw;
#endif
    float depth = ground.owner.x - ground.ray.z;
    vec3 emission = colour.rgb * object.extras.y;
    return in_lamplight(Surface(albedo, normalize(object.normal), horizons, depth, emission, colour.a));
}
#endif
