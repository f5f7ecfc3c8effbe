#version 330
// Ground that can be seen from close by.

#pragma include "ground.glsl"
#pragma include "light.glsl"
#pragma include "water.glsl"
#pragma include "shading.glsl"
#pragma include "detail.glsl"

in Ground {
#pragma include "ground_varyings.glsl"
} ground;

out vec4 colour;

void main() {
    Surface surface = baked_surface(ground.ray, ground.uv, ground.wall, ground.owner);
    colour = shaded(with_detail(surface, ground.ray), ground.ray, ground.owner.x);
}
