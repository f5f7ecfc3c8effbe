// The ground's close detail. Its textures average to nothing, and it fades out before the arc ends, so no ring shows.
// The strengths were chosen by eye. Every repeat divides PATTERN_REPEAT.

uniform sampler2D ground_map;   // the grain of sand, grass, gravel and snow, one in each channel
uniform sampler2D cliff_map;    // the slope along u and along v, and the height

uniform vec2 detail;
#define BROAD_SCALE detail.x   // grows with the world's spacing
#define DETAIL_FADE detail.y   // 1 / the metres at which detail ends

const float FINE_REPEAT = 4.0;     // metres
const float BROAD_REPEAT = 32.0;   // metres; it hides the fine pattern's repeat
const float SLOPE_STEP = 0.004;    // of the fine repeat, over which a slope is measured
// How strongly each of sand, grass, gravel and snow shows.
const vec4 FINE_CONTRAST = vec4(0.12, 1.0, 0.7, 0.05);
const vec4 BROAD_CONTRAST = vec4(0.14, 0.8, 0.6, 0.1);
const vec4 ROUGHNESS = vec4(1.0, 0.7, 1.3, 1.6);
const vec4 CLIFF_STRENGTH = vec4(1.6, 1.6, 1.6, 1.3);   // on the normal, and on the brightness

// Returns the shares of sand, grass, gravel and snow.
// They are judged from the baked colour, so that any picture on the ground gets fitting detail.
vec4 grain_weights(vec3 albedo) {
    float greenness = (albedo.g - albedo.r) / (albedo.g + albedo.r + 0.01);
    float snow = smoothstep(0.5, 0.75, albedo.b);   // Only snow is bright in blue.
    float grass = smoothstep(-0.12, 0.12, greenness + 0.06) * (1.0 - snow);
    float sand = smoothstep(0.33, 0.5, albedo.r) * smoothstep(0.1, 0.2, albedo.r - albedo.b);   // Sand is warm.
    float gravel = max(1.0 - sand - grass - snow, 0.0);
    return vec4(sand, grass, gravel, snow);
}

// Returns the change of brightness, and the slope toward the east, of a pattern that is projected from above.
// The sun stays in the plane of east and up, so no other slope would show.
vec2 top_detail(vec3 position, vec3 albedo) {
    vec4 weights = grain_weights(albedo);
    vec2 uv = position.xy / FINE_REPEAT;
    vec4 fine = texture(ground_map, uv) - 0.5;
    vec4 slope = fine - (texture(ground_map, uv + vec2(SLOPE_STEP, 0.0)) - 0.5);
    vec4 broad = texture(ground_map, position.yx / (BROAD_REPEAT * BROAD_SCALE)) - 0.5;
    // Sand takes the broad pattern of grass, since its own ripples would be too large.
    float brightness = dot(weights, fine * FINE_CONTRAST + broad.yyzw * BROAD_CONTRAST);
    return vec2(brightness, dot(weights, slope * ROUGHNESS));
}

// Returns the change of normal, and in w that of brightness. It is triplanar, with top_detail as the third plane.
vec4 cliff_detail(vec3 position, vec3 normal) {
    vec3 scaled = position / (BROAD_REPEAT * BROAD_SCALE);
    vec3 east = texture(cliff_map, scaled.yz).xyz - 0.5;
    vec3 north = texture(cliff_map, scaled.xz).xyz - 0.5;
    vec2 facing = normal.xy * normal.xy;
    facing *= facing;   // The fourth power keeps the blend narrow.
    return mix(vec4(north.x, 0.0, north.yz), vec4(0.0, east), facing.x / (facing.x + facing.y + 1e-6));
}

#ifdef LAYERS
// game/farshore/scene/extra_maps.py makes these two.
uniform sampler2D layer_map;             // which of a region's textures lies here, from 0 to 1; the index of its first
uniform sampler2DArray layer_textures;   // half of what each differs from its mean; alpha is 0 for one that is missing

const float LAYER_REPEAT = 12.0;   // metres, as in a grid's viewer
const float TOP_LAYER = (GROUND_LAYERS - 1.0) - 0.001;   // just under the last, so that there is always one above

// Returns what a grid's ground textures add to the baked colour, and in alpha how far they replace our own detail.
vec4 layer_detail(vec3 position) {
    float layer = texture(layer_map, ground.uv).r * TOP_LAYER;
    ivec2 size = textureSize(layer_map, 0);
    ivec2 texel = clamp(ivec2(ground.uv * vec2(size)), ivec2(0), size - 1);
    float first = texelFetch(layer_map, texel, 0).g * 255.0;
    vec3 lower = vec3(position.xy / LAYER_REPEAT, first + floor(layer));
    vec3 upper = lower + vec3(0.0, 0.0, 1.0);
    vec4 mixed = mix(texture(layer_textures, lower), texture(layer_textures, upper), fract(layer));
    return vec4(mixed.rgb * 2.0 - 1.0, mixed.a);
}
#endif

Surface with_detail(Surface surface) {
    vec3 position = pattern.xyz + ground.ray;
    float strength = falling(0.5, 1.0, length(ground.ray) * DETAIL_FADE);
    vec2 top = top_detail(position, surface.albedo);
#ifdef LAYERS
    vec4 layers = layer_detail(position);
    vec3 colour = sqrt(surface.albedo) + layers.rgb * strength * (1.0 - cliff_weight(surface.normal));
    surface.albedo = colour * colour;
    top *= 1.0 - layers.a;
#endif
    vec4 cliff = cliff_detail(position, surface.normal) * CLIFF_STRENGTH;
    vec4 change = mix(vec4(top.y, 0.0, 0.0, top.x), cliff, cliff_weight(surface.normal)) * strength;
    surface.albedo *= 1.0 + change.w;
    surface.normal = normalize(surface.normal + change.xyz);
    return surface;
}
