// Below the horizon: the open sea beyond the regions.

#pragma include "light.glsl"
#pragma include "water.glsl"

in vec3 ray;

out vec4 colour;

const float ENDLESS = 1e7;

void main() {
    colour = to_screen(through_water(vec3(0.0), normalize(ray), ENDLESS, sea.x, ENDLESS, 1.0));
}
