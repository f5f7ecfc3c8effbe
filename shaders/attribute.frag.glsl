// Writes one attribute of each surface, for the overflight. game/farshore/scene/model_camera.py lists them.

#pragma include "surface.glsl"

uniform vec2 span;   // the model's lowest point in metres above the eye, and 1 / the rise to its highest

out vec4 colour;

const float GOLDEN_RATIO = 0.618;     // shifts each run's dither, so that two panes do not cover the same pixels
const float SOLID_THRESHOLD = 0.7;    // a height field is solid, so it must not rise to what is faint
const float EDGE_ON_NORMAL_Z = 0.02;
const float MAX_WALL_NORMAL_Z = 0.75;   // ground.glsl shows facades on what is steeper than this
const float BYTE_STEP = 0.004;          // a little more than 1 / 255

// Glass covers a share of the pixels, so that what is behind it is seen too.
bool is_seen_through(float opacity) {
#ifdef ATTRIBUTE_SHAPE
    float threshold = SOLID_THRESHOLD;
#else
    float threshold = fract(dither() + GOLDEN_RATIO * OBJECT_RUN);
#endif
    // The margins keep clear glass from ever showing, and opaque glass from ever having holes.
    return opacity < (OBJECT_ALPHA == ALPHA_BLENDED ? 0.02 + 0.96 * threshold : CUTOUT_OPACITY);
}

void main() {
    Surface surface = object_surface();
    if (is_seen_through(surface.opacity)) {
        discard;
    }
    vec2 facing = surface.normal.xy * 0.5 + 0.5;
#if defined(ATTRIBUTE_RUN)
    ivec3 run_bytes = ivec3(OBJECT_RUN) >> ivec3(16, 8, 0) & 255;
    colour = vec4(vec3(run_bytes) / 255.0, 1.0);
#elif defined(ATTRIBUTE_COLOUR)
    colour = vec4(sqrt(surface.albedo), 1.0);
#elif defined(ATTRIBUTE_EMISSION)
    colour = vec4(surface.emission, 1.0);
#elif defined(ATTRIBUTE_SHAPE)
    // A wall that is seen edge on may still cover a pixel, at any height at all.
    if (abs(surface.normal.z) < EDGE_ON_NORMAL_Z) {
        discard;
    }
    int height = int(clamp((ground.ray.z - span.x) * span.y, 0.0, 1.0) * MAX_HEIGHT_CODE) + 1;
    colour = vec4(facing, vec2(height >> 8, height & 255) / 255.0);
#elif defined(ATTRIBUTE_WALL)
    bool is_built = OBJECT_RUN > 0.5;   // Run 0 is the ground.
    bool is_in_cell = clamp(ground.uv, -BYTE_STEP, 1.0 + BYTE_STEP) == ground.uv;
    bool is_facade = surface.normal.z < MAX_WALL_NORMAL_Z && is_built && is_in_cell;
    vec2 metres = clamp(floor(ground.uv * CELL), 0.0, CELL - 1.0);
    colour = vec4(metres / 255.0, max(facing, BYTE_STEP)) * float(is_facade);
#endif
}
