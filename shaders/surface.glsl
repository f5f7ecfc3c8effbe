// Works out the Surface at this fragment, for ground or an object.
//
// Each node's shader has only the features that it needs, since a software renderer pays for both sides of a branch.
//   DETAIL     the ground is seen from close by
//   LAYERS     the ground has a grid's own textures
//   BUILT      the ground has buildings in its mesh
//   LAMPS      lamps shine on it
//   SHADOWS    objects may shade it
//   FADES      it may be fading in or out
//   WATER      water may lie over it
//   SUBMERGED  water lies over the eye
//   OBJECT     it is an object or a tree, and not ground
//   CUTOUT     the object's texture has holes
//   UNLIT      the object has no relief map, since its light is not wanted

in Ground {
#pragma include "ground_varyings.glsl"
} ground;
#define WATER_ABOVE_EYE ground.owner.x
#define DRAWN_LEVEL ground.owner.y

const float CUTOUT_OPACITY = 0.35;   // under a half, or leaves would thin out as their mipmaps blur

// Returns the metres of water over this fragment of the mesh. They are negative on land.
float true_depth() {
    return WATER_ABOVE_EYE - ground.ray.z;
}

#pragma include "light.glsl"
#pragma include "water.glsl"
#pragma include "ground.glsl"
#pragma include "detail.glsl"

#ifdef LAMPS
// The lamplight's colour, and the height at which it is brightest. game/farshore/lighting/lamps.py makes it.
uniform sampler2D lamp_map;

Surface in_lamplight(Surface surface) {
    vec4 lamp = texture(lamp_map, ground.uv);
    const float HALF_PERIOD = LAMP_HEIGHT_PERIOD / 2.0;
    float above_lamp = mod(pattern.z + ground.ray.z - lamp.a * 255.0 + HALF_PERIOD, LAMP_HEIGHT_PERIOD) - HALF_PERIOD;
    // A street lamp lights the ground some metres below it, and little above it.
    float share = falling(1.0, 6.0, above_lamp) * smoothstep(-14.0, -4.0, above_lamp);
    surface.emission = max(surface.emission, sqrt(surface.albedo) * lamp.rgb * share);
    return surface;
}
#else
Surface in_lamplight(Surface surface) {
    return surface;
}
#endif

#pragma include "object.glsl"

// Discard a hole only after every texture has been read, or the neighbours' derivatives are undefined.
bool is_hole(Surface surface) {
#ifdef CUTOUT
    return surface.opacity < CUTOUT_OPACITY;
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
