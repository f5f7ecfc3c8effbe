// Small functions that any stage may use.

// Returns 0 below `low`, 1 above `high`, and a straight line between. It costs a third of a smoothstep.
float ramp(float low, float high, float x) {
    return clamp((x - low) / (high - low), 0.0, 1.0);
}

// Returns 1 below `low`, and 0 above `high`. GLSL leaves a smoothstep with reversed edges undefined.
float falling(float low, float high, float x) {
    return 1.0 - smoothstep(low, high, x);
}

// Returns (1 - x / 8) to the eighth power, which is close to exp(-x) for a fraction of the work. x is not negative.
vec3 decay(vec3 x) {
    vec3 root = clamp(1.0 - x * 0.125, 0.0, 1.0);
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
#ifdef VERTEX_STAGE
    return 0.5;
#else
    return fract(52.9829189 * fract(dot(gl_FragCoord.xy, vec2(0.06711056, 0.00583715))));
#endif
}
