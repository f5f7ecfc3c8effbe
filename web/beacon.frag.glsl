// The glow of a lighthouse's lamp, which is added to the picture.

precision highp float;

out vec4 colour;

void main() {
    float glow = max(1.0 - 2.0 * distance(gl_PointCoord, vec2(0.5)), 0.0);
    colour = vec4(vec3(1.0, 0.86, 0.58) * (0.5 * glow * glow + 3.0 * pow(glow, 5.0)), 1.0);
}
