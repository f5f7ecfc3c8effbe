// What is at this fragment. Features are chosen by node: a software renderer pays for both sides of every branch.
//   DETAIL  the ground is seen from close by
//   LAYERS  and has a grid's own textures
//   BUILT   the ground has buildings in its shape
//   LAMPS   lamps shine on it
//   SHADOWS objects shade it
//   FADES   it may be fading in or out
//   WATER   water may lie over it
//   SUBMERGED  and over the eye
//   OBJECT  it is no ground
//   CUTOUT  and has holes

in Ground {
#pragma include "ground_varyings.glsl"
} ground;

#pragma include "light.glsl"
#pragma include "water.glsl"
#pragma include "ground.glsl"
#pragma include "detail.glsl"

#ifdef LAMPS
uniform sampler2D lamp_map;   // game/farshore/lighting/lamps.py

Surface in_lamplight(Surface surface) {
    vec4 lamp = texture(lamp_map, ground.uv);
    float above = mod(pattern.z + ground.ray.z - lamp.a * 255.0 + 128.0, 256.0) - 128.0;
    float share = falling(1.0, 6.0, above) * smoothstep(-14.0, -4.0, above);
    surface.emission = max(surface.emission, sqrt(surface.albedo) * lamp.rgb * share);
    return surface;
}
#else
Surface in_lamplight(Surface surface) {
    return surface;
}
#endif

#pragma include "object.glsl"

// Discard on it only after every texture has been read, or the neighbours' derivatives are undefined.
bool is_hole(Surface surface) {
#ifdef CUTOUT
    return surface.opacity < 0.35;   // under a half, or leaves would thin out as their mipmaps blur
#else
    return false;
#endif
}

Surface surface_here() {
#if defined(OBJECT)
    return object_surface();
#elif defined(DETAIL)
    return in_lamplight(with_detail(baked_surface()));
#else
    return in_lamplight(baked_surface());
#endif
}
