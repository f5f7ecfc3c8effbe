// One fact about each surface, for the overflight. game/farshore/scene/model_camera.py lists them.

#pragma include "surface.glsl"

uniform vec2 span;   // the lowest point's height above the eye; 1 / the rise to the highest

out vec4 colour;

void main() {
    Surface surface = object_surface();
    // Glass covers a share of the pixels, so that what is behind it is seen too.
    float threshold = fract(dither() + 0.618 * object.extras.z);
#ifdef FACT_SHAPE
    threshold = 0.7;   // a height field is solid, so it must not rise to what is faint
#endif
    if (surface.opacity < (object.extras.w == BLENDED ? 0.02 + 0.96 * threshold : 0.35)) {
        discard;
    }
    vec2 facing = surface.normal.xy * 0.5 + 0.5;
#if defined(FACT_RUN)
    colour = vec4(vec3(ivec3(object.extras.z) >> ivec3(16, 8, 0) & 255) / 255.0, 1.0);
#elif defined(FACT_COLOUR)
    colour = vec4(sqrt(surface.albedo), 1.0);
#elif defined(FACT_EMISSION)
    colour = vec4(surface.emission, 1.0);
#elif defined(FACT_SHAPE)
    // A wall that is seen edge on may still cover a pixel, at any height at all.
    if (abs(surface.normal.z) < 0.02) {
        discard;
    }
    int height = int(clamp((ground.ray.z - span.x) * span.y, 0.0, 1.0) * 65534.0) + 1;
    colour = vec4(facing, vec2(height >> 8, height & 255) / 255.0);
#else
    bool is_wall = surface.normal.z < 0.75 && object.extras.z > 0.5 && clamp(ground.uv, -0.004, 1.004) == ground.uv;
    colour = vec4(clamp(floor(ground.uv * 256.0), 0.0, 255.0) / 255.0, max(facing, 0.004)) * float(is_wall);
#endif
}
