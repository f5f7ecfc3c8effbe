// The screen below the horizon, where no ground is drawn: the open sea beyond the regions.

#pragma include "light.glsl"
#pragma include "water.glsl"

in vec3 ray;

out vec4 colour;

void main() {
    colour = to_screen(open_sea(normalize(ray)));
}
