#pragma include "light.glsl"

in vec2 offset;

out vec4 colour;

void main() {
    float glow = max(1.0 - length(offset), 0.0);
    float dark = 1.0 - smoothstep(-0.05, 0.15, sun_direction.z);
    colour = vec4(vec3(1.0, 0.86, 0.58) * (0.5 * glow * glow + 3.0 * pow(glow, 5.0)) * dark, 1.0);
}
