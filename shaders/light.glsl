// The sun or moon, the sky, and haze. game/farshore/lighting/daylight.py gives the colours, which are linear.

uniform vec3 sun_direction;
uniform vec3 light_direction;
uniform vec3 light_colour;
uniform vec3 ambient_colour;
uniform sampler2D sky_map;
uniform vec3 pixel;   // its width and height in clip space; the angle that it spans
uniform vec3 haze;   // density a metre at sea level; the eye's height above the sea; 1 / where ground must be gone

const float HAZE_HEIGHT = 2200.0;

// GLSL leaves a smoothstep with reversed edges undefined.
float falling(float low, float high, float x) {
    return 1.0 - smoothstep(low, high, x);
}

// Close to exp(-x), for a fraction of the work.
vec3 fade(vec3 x) {
    vec3 root = max(1.0 - x / 8.0, 0.0);
    root *= root;
    root *= root;
    return root * root;
}

// Close to pow(cosine, sharpness).
float lobe(float cosine, float sharpness) {
    return fade(vec3((1.0 - cosine) * sharpness)).x;
}

// How far the light stands above the horizon on its side, as a difference of sines.
float light_clearance(vec2 horizons) {
    return light_direction.z - (light_direction.x > 0.0 ? horizons.x : horizons.y);
}

float unshadowed(vec2 horizons) {
    return smoothstep(-0.025, 0.025, light_clearance(horizons));
}

// Hoskins, "Hash without Sine" (2014).
vec3 hash(vec3 point) {
    vec3 mixed = fract(point * vec3(0.1031, 0.1030, 0.0973));
    mixed += dot(mixed, mixed.yxz + 33.33);
    return fract((mixed.xxy + mixed.yxx) * mixed.zyx);
}

vec3 sky_colour(vec3 direction) {
    vec2 size = vec2(textureSize(sky_map, 0));
    vec2 place = vec2(direction.x * inversesqrt(dot(direction.xy, direction.xy) + 1e-8) * 0.5 + 0.5, sqrt(max(direction.z, 0.0)));
    return textureLod(sky_map, (place * (size - 1.0) + 0.5) / size, 0.0).rgb;
}

// clear: the share of the light that no object blocks.
vec3 lit(vec3 albedo, vec3 normal, vec2 horizons, float clear) {
    vec3 direct = light_colour * max(dot(normal, light_direction), 0.0) * unshadowed(horizons) * clear;
    float openness = 1.0 - 0.25 * (horizons.x + horizons.y);
    vec3 bounce = light_colour * light_direction.z * 0.16 * (1.0 - normal.z);
    return albedo * (direct + ambient_colour * (0.65 + 0.35 * normal.z) * openness + bounce);
}

vec3 lit(vec3 albedo, vec3 normal, vec2 horizons) {
    return lit(albedo, normal, horizons, 1.0);
}

float daytime() {
    return float(sun_direction.z > 0.0);
}

vec3 through_haze(vec3 colour, vec3 direction, float range) {
    // Simpson's rule along the ray, in air that thins with height.
    vec3 heights = max(haze.y + direction.z * range * vec3(0.0, 0.5, 1.0), 0.0);
    float thickness = range * haze.x * dot(fade(heights / HAZE_HEIGHT), vec3(1.0, 4.0, 1.0) / 6.0);
    vec3 clear = fade(thickness * vec3(0.75, 1.0, 1.45));
    clear *= 1.0 - smoothstep(0.55, 1.0, range * length(direction.xy) * haze.z);
    return mix(sky_colour(direction), colour, clear);
}

// Jimenez's interleaved gradient noise (2014), from 0 to 1.
float dither() {
    return fract(52.9829189 * fract(dot(gl_FragCoord.xy, vec2(0.06711056, 0.00583715))));
}

// A filmic shoulder, then the gamma of 2 that baked_surface undoes.
vec4 to_screen(vec3 colour) {
    vec3 mapped = colour * (1.0 + colour * 0.16) / (1.0 + colour * 0.55);
    // The noise hides the steps of an 8-bit sky.
    return vec4(sqrt(min(mapped * 1.08, 1.0)) + (dither() - 0.5) / 255.0, 1.0);
}
