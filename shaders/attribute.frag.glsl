// Writes one attribute of each surface, for the overflight. game/farshore/scene/model_camera.py lists them.

#pragma include "surface.glsl"

uniform vec2 span;     // the model's lowest point in metres above the eye, and 1 / the rise to its highest
uniform float reach;   // metres from the eye, within which the whole model lies

out vec4 colour;

const float GOLDEN_RATIO = 0.618;     // shifts each run's dither, so that two panes do not cover the same pixels
const float SOLID_THRESHOLD = 0.7;    // a height field is solid, so it must not rise to what is faint
const float EDGE_ON_NORMAL_Z = 0.02;
const float MAX_TWO_BYTES = 65535.0;

// Glass covers a share of the pixels, so that what is behind it is seen too.
bool is_seen_through(float opacity) {
#ifdef ATTRIBUTE_HEIGHT
    float threshold = SOLID_THRESHOLD;
#else
    float threshold = fract(dither() + GOLDEN_RATIO * OBJECT_RUN);
#endif
    return opacity < mix(ALPHA_NOISE, 1.0 - ALPHA_NOISE, threshold);
}

vec4 in_three_bytes(int number) {
    return vec4(vec3(ivec3(number) >> ivec3(16, 8, 0) & 255) / 255.0, 1.0);
}

vec2 in_two_bytes(int number) {
    return vec2(ivec2(number) >> ivec2(8, 0) & 255) / 255.0;
}

void main() {
    Surface surface = object_surface();
    if (is_seen_through(OBJECT_ALPHA == ALPHA_OPAQUE ? 1.0 : surface.opacity)) {
        discard;
    }
#if defined(ATTRIBUTE_RUN)
    colour = in_three_bytes(int(OBJECT_RUN));
#elif defined(ATTRIBUTE_COLOUR)
    colour = vec4(surface.colour, 1.0);
#elif defined(ATTRIBUTE_EMISSION)
    colour = vec4(surface.colour * surface.shine, 1.0);
#elif defined(ATTRIBUTE_HEIGHT)
    // A wall that is seen edge on may still cover a pixel, at any height at all.
    if (abs(surface.normal.z) < EDGE_ON_NORMAL_Z) {
        discard;
    }
    colour = in_three_bytes(int(clamp((ground.ray.z - span.x) * span.y, 0.0, 1.0) * MAX_HEIGHT_CODE) + 1);
#elif defined(ATTRIBUTE_DISTANCE)
    vec2 run = in_two_bytes(int(OBJECT_RUN));
    vec2 metres = in_two_bytes(int(ceil(min(length(ground.ray) / reach, 1.0) * MAX_TWO_BYTES)));
    colour = vec4(metres.y, run, metres.x);   // Read back as BGRA, these are two little-endian numbers.
#endif
}
