// What is at this fragment. Features are chosen by node: a software renderer pays for both sides of every branch.
//   DETAIL  the ground is seen from close by
//   LAYERS  and has a grid's own textures
//   WATER   water may lie over it
//   OBJECT  it is no ground
//   CUTOUT  and has holes

in Ground {
#pragma include "ground_varyings.glsl"
} ground;

#pragma include "ground.glsl"
#pragma include "light.glsl"
#pragma include "water.glsl"
#pragma include "detail.glsl"
#pragma include "object.glsl"

Surface surface_here() {
#if defined(OBJECT)
    return object_surface();
#elif defined(DETAIL)
    return with_detail(baked_surface());
#else
    return baked_surface();
#endif
}
