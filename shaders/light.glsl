// The light of the sun or the moon and of the sky, and the way to the screen.

#pragma include "common.glsl"
#pragma include "frame.glsl"
#pragma include "air.glsl"

const float SHADOW_SOFTNESS = 0.025;   // as a sine; it hides the steps of horizons that are stored in bytes
const float GROUND_BOUNCE = 0.16;      // the share of the light that the ground throws on steep faces

// Returns 1 by day, and 0 by night.
float daytime() {
    return float(SUN_UP > 0.0);
}

// Returns the cosine between a unit vector and the direction of the light.
float toward_light(vec3 direction) {
    return direction.x * LIGHT_EAST + direction.z * LIGHT_UP;
}

// Returns how far the light stands above the horizon on its side, as a difference of sines.
float light_clearance(vec2 horizons) {
    return LIGHT_UP - (LIGHT_EAST > 0.0 ? horizons.x : horizons.y);
}

// Returns the share of the light that no hill blocks.
float clear_of_hills(vec2 horizons) {
    return smoothstep(-SHADOW_SOFTNESS, SHADOW_SOFTNESS, light_clearance(horizons));
}

// Returns the light that falls on a surface. `sunlit` is the share of the direct light that reaches it.
vec3 light_on(vec3 normal, vec2 horizons, float sunlit) {
    float direct = clamp(toward_light(normal), 0.0, 1.0) * sunlit;
    float bounce = LIGHT_UP * GROUND_BOUNCE * (1.0 - normal.z);
    // An upright face gets about two thirds of the sky's light, and the floor of a gorge half.
    float openness = 1.0 - 0.25 * (horizons.x + horizons.y);
    return LIGHT_COLOUR * (direct + bounce) + AMBIENT_COLOUR * ((0.65 + 0.35 * normal.z) * openness);
}

// Returns the light that falls on level ground in the open.
vec3 level_light() {
    return LIGHT_COLOUR * LIGHT_UP + AMBIENT_COLOUR;
}

// Returns a linear colour with a filmic shoulder, and then the gamma of 2 in which colours are stored.
vec4 to_screen(vec3 colour) {
    vec3 mapped = colour * (EXPOSURE + colour * (EXPOSURE * TONE_GAIN)) / (1.0 + colour * TONE_SHOULDER);
    // The noise hides the bands of an 8-bit sky.
    return vec4(sqrt(mapped) + (dither() - 0.5) / 255.0, 1.0);
}
