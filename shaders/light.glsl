// The light of the sun or the moon and of the sky, haze, and the way to the screen.
// game/farshore/lighting/daylight.py gives the colours, which are linear. Directions point toward the light.

uniform vec3 sun_direction;
uniform vec3 light_direction;   // that of the sun by day, and of the moon by night
uniform vec3 light_colour;
uniform vec3 ambient_colour;
uniform sampler2D sky_map;      // columns by how far east a direction points, and rows by the root of its z
uniform vec3 pixel;             // its width and height in clip space, and the radians that it spans

uniform vec3 haze;
#define HAZE_DENSITY haze.x     // for each metre at sea level
#define EYE_ABOVE_SEA haze.y    // metres
#define HORIZON_FADE haze.z     // 1 / the metres at which the ground of a wrapping world must be gone, or else 0

const vec3 HAZE_TINT = vec3(0.75, 1.0, 1.45);    // air scatters blue the most
const vec3 SIMPSON_WEIGHTS = vec3(1.0, 4.0, 1.0) / 6.0;
const float SHADOW_SOFTNESS = 0.025;             // as a sine; it hides the steps of horizons that are stored in bytes
const float GROUND_BOUNCE = 0.16;                // the share of the light that the ground throws on steep faces

// Returns 1 below `low`, and 0 above `high`. GLSL leaves a smoothstep with reversed edges undefined.
float falling(float low, float high, float x) {
    return 1.0 - smoothstep(low, high, x);
}

// Returns (1 - x / 8) to the eighth power, which is close to exp(-x) for a fraction of the work.
vec3 decay(vec3 x) {
    vec3 root = max(1.0 - x / 8.0, 0.0);
    root *= root;
    root *= root;
    return root * root;
}

// Returns about pow(cosine, sharpness).
float lobe(float cosine, float sharpness) {
    return decay(vec3((1.0 - cosine) * sharpness)).x;
}

// Returns three random numbers from 0 to 1. Hoskins, "Hash without Sine" (2014).
vec3 hash(vec3 point) {
    vec3 mixed = fract(point * vec3(0.1031, 0.1030, 0.0973));
    mixed += dot(mixed, mixed.yxz + 33.33);
    return fract((mixed.xxy + mixed.yxx) * mixed.zyx);
}

// Returns this pixel's own number from 0 to 1. It is Jimenez's interleaved gradient noise (2014).
float dither() {
    return fract(52.9829189 * fract(dot(gl_FragCoord.xy, vec2(0.06711056, 0.00583715))));
}

// Returns 1 by day, and 0 by night.
float daytime() {
    return float(sun_direction.z > 0.0);
}

// Returns how far the light stands above the horizon on its side, as a difference of sines.
float light_clearance(vec2 horizons) {
    return light_direction.z - (light_direction.x > 0.0 ? horizons.x : horizons.y);
}

// Returns the share of the light that no hill blocks.
float clear_of_hills(vec2 horizons) {
    return smoothstep(-SHADOW_SOFTNESS, SHADOW_SOFTNESS, light_clearance(horizons));
}

vec3 sky_colour(vec3 direction) {
    float eastward = direction.x * inversesqrt(dot(direction.xy, direction.xy) + 1e-8);
    vec2 place = vec2(eastward * 0.5 + 0.5, sqrt(max(direction.z, 0.0)));
    vec2 size = vec2(textureSize(sky_map, 0));
    return textureLod(sky_map, (place * (size - 1.0) + 0.5) / size, 0.0).rgb;
}

// Returns the light that leaves a matt surface. `unblocked` is the share of the direct light that no object blocks.
vec3 lit(vec3 albedo, vec3 normal, vec2 horizons, float unblocked) {
    vec3 direct = light_colour * max(dot(normal, light_direction), 0.0) * clear_of_hills(horizons) * unblocked;
    // An upright face gets about two thirds of the sky's light, and the floor of a gorge half.
    float openness = 1.0 - 0.25 * (horizons.x + horizons.y);
    vec3 ambient = ambient_colour * (0.65 + 0.35 * normal.z) * openness;
    vec3 bounce = light_colour * light_direction.z * GROUND_BOUNCE * (1.0 - normal.z);
    return albedo * (direct + ambient + bounce);
}

vec3 lit(vec3 albedo, vec3 normal, vec2 horizons) {
    return lit(albedo, normal, horizons, 1.0);
}

// Returns what reaches the eye of a colour that is `range` metres away.
vec3 through_haze(vec3 colour, vec3 direction, float range) {
    // Simpson's rule along the ray, in air that thins with height.
    vec3 heights = max(EYE_ABOVE_SEA + direction.z * range * vec3(0.0, 0.5, 1.0), 0.0);
    float thickness = range * HAZE_DENSITY * dot(decay(heights / HAZE_HEIGHT), SIMPSON_WEIGHTS);
    vec3 transmitted = decay(thickness * HAZE_TINT);
    transmitted *= falling(0.55, 1.0, range * length(direction.xy) * HORIZON_FADE);
    return mix(sky_colour(direction), colour, transmitted);
}

// Returns a linear colour with a filmic shoulder, and then the gamma of 2 that baked_surface undoes.
vec4 to_screen(vec3 colour) {
    vec3 mapped = colour * (1.0 + colour * TONE_GAIN) / (1.0 + colour * TONE_SHOULDER);
    // The noise hides the bands of an 8-bit sky.
    return vec4(sqrt(min(mapped * EXPOSURE, 1.0)) + (dither() - 0.5) / 255.0, 1.0);
}
