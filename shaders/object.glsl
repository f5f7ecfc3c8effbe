#ifdef OBJECT
uniform sampler2DArray object_textures;

in Object {
#pragma include "object_varyings.glsl"
} object;

const float BLENDED = 2.0, SHINING = 3.0;   // Alpha, in game/farshore/world/records.py

Surface object_surface() {
    vec4 colour = texture(object_textures, vec3(object.uv, object.extras.x)) * object.tint;
    vec3 albedo = colour.rgb * colour.rgb;
#ifdef UNLIT
    vec2 horizons = vec2(0.0);
#else
    vec2 horizons = texture(relief_map, ground.uv).zw;
#endif
    float depth = ground.owner.x - ground.ray.z;
    bool masked = object.extras.w == SHINING;
    vec3 emission = colour.rgb * max(object.extras.y, masked ? colour.a : 0.0);
    return in_lamplight(Surface(albedo, normalize(object.normal), horizons, depth, emission, masked ? 1.0 : colour.a));
}
#endif
