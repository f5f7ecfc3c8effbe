// Distance alone, so that the frame time is that of the terrain method.

in Ground {
#pragma include "../shaders/ground_varyings.glsl"
} ground;

out vec4 colour;

void main() {
    colour = vec4(length(ground.ray));
}
