// The screen below the horizon, where no ground is drawn: the open sea beyond the regions.

#define RIPPLES
#pragma include "light.glsl"
#pragma include "water.glsl"

in Sky {
#pragma include "sky_varyings.glsl"
} sky;

out vec4 colour;

void main() {
    colour = to_screen(open_sea(normalize(sky.ray), sky.sea_density));
}
