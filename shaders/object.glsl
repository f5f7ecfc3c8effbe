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
    vec2 horizons = texture(relief_map, ground.uv).zw;
    float depth = ground.owner.x - ground.ray.z;
    return Surface(albedo, normalize(object.normal), horizons, depth, albedo * object.extras.y, colour.a);
}
#endif
