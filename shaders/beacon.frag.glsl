// The glow of a lighthouse's lamp, which is added to the picture.

#pragma include "common.glsl"

uniform vec3 sun_direction;

in vec2 offset;   // from the glow's middle; its rim is at a length of 1

out vec4 colour;

const vec3 LAMP_COLOUR = vec3(1.0, 0.86, 0.58);

void main() {
    float glow = max(1.0 - length(offset), 0.0);
    float halo = 0.5 * glow * glow;
    float core = 3.0 * pow(glow, 5.0);
    float darkness = falling(-0.05, 0.15, sun_direction.z);   // It comes on around sunset.
    colour = vec4(LAMP_COLOUR * (halo + core) * darkness, 1.0);
}
