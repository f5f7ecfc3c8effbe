#version 330
// Impostors.

#pragma include "ground.glsl"
#pragma include "light.glsl"
#pragma include "water.glsl"
#pragma include "shading.glsl"

in Ground {
#pragma include "ground_varyings.glsl"
} ground;

out vec4 colour;

void main() {
    Surface surface = baked_surface(ground.ray, ground.uv, ground.wall, ground.owner);
    colour = shaded(surface, ground.ray, ground.owner.x);
}
