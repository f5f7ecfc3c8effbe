// Close detail. Its textures average to nothing, and it fades out before the arc ends, so no ring shows.

uniform sampler2D ground_map;   // sand, grass, gravel, snow
uniform sampler2D cliff_map;    // slope along u and v; height
uniform vec2 detail;            // the scale of the broad patterns; 1 / where detail ends

// Which layer lies here, judged from the baked colour, so that any picture on the ground gets fitting detail.
vec4 layer_weights(vec3 albedo) {
    float grass = smoothstep(-0.12, 0.12, (albedo.g - albedo.r) / (albedo.g + albedo.r + 0.01) + 0.06);
    float snow = smoothstep(0.5, 0.75, albedo.b);
    float sand = smoothstep(0.33, 0.5, albedo.r) * smoothstep(0.1, 0.2, albedo.r - albedo.b);
    grass *= 1.0 - snow;
    return vec4(sand, grass, max(1.0 - sand - grass - snow, 0.0), snow);
}

// Brightness, and the slope toward the east. The sun stays in that plane, so no other slope shows.
vec2 top_detail(vec3 position, vec3 albedo) {
    vec4 weights = layer_weights(albedo);
    vec2 uv = position.xy / 4.0;
    vec4 fine = texture(ground_map, uv) - 0.5;
    vec4 slope = fine - (texture(ground_map, uv + vec2(0.004, 0.0)) - 0.5);
    vec4 broad = texture(ground_map, position.yx / (32.0 * detail.x)) - 0.5;
    float brightness = dot(weights, fine * vec4(0.12, 1.0, 0.7, 0.05) + broad.yyzw * vec4(0.14, 0.8, 0.6, 0.1));
    return vec2(brightness, dot(weights, slope * vec4(1.0, 0.7, 1.3, 1.6)));
}

// Triplanar: brightness in w, and the change of normal. The third plane is top_detail.
vec4 cliff_detail(vec3 position, vec3 normal) {
    vec3 scaled = position / (32.0 * detail.x);
    vec3 east = texture(cliff_map, scaled.yz).xyz - 0.5;
    vec3 north = texture(cliff_map, scaled.xz).xyz - 0.5;
    vec2 facing = normal.xy * normal.xy;
    facing *= facing;
    return mix(vec4(north.x, 0.0, north.yz), vec4(0.0, east), facing.x / (facing.x + facing.y + 1e-6));
}

#ifdef LAYERS
uniform sampler2D layer_map;          // which of four textures lies here, over 3; the first of its four in layer_textures
uniform sampler2DArray layer_textures;   // half of what each differs from its mean; alpha is 0 for one that is missing

// What a grid's ground textures add to the baked colour, and how far they replace our own detail.
vec4 layer_detail(vec3 position) {
    float layer = texture(layer_map, ground.uv).r * 2.999;
    ivec2 size = textureSize(layer_map, 0);
    float first = texelFetch(layer_map, clamp(ivec2(ground.uv * vec2(size)), ivec2(0), size - 1), 0).g * 255.0;
    vec3 lower = vec3(position.xy / 12.0, first + floor(layer));
    vec4 mixed = mix(texture(layer_textures, lower), texture(layer_textures, lower + vec3(0.0, 0.0, 1.0)), fract(layer));
    return vec4(mixed.rgb * 2.0 - 1.0, mixed.a);
}
#endif

Surface with_detail(Surface surface) {
    vec3 position = pattern.xyz + ground.ray;
    float near = 1.0 - smoothstep(0.5, 1.0, length(ground.ray) * detail.y);
    vec2 top = top_detail(position, surface.albedo);
#ifdef LAYERS
    vec4 layers = layer_detail(position);
    vec3 colour = sqrt(surface.albedo) + layers.rgb * near * (1.0 - cliff_weight(surface.normal));
    surface.albedo = colour * colour;
    top *= 1.0 - layers.a;
#endif
    vec4 cliff = cliff_detail(position, surface.normal) * vec4(1.6, 1.6, 1.6, 1.3);
    vec4 change = mix(vec4(top.y, 0.0, 0.0, top.x), cliff, cliff_weight(surface.normal)) * near;
    surface.albedo *= 1.0 + change.w;
    surface.normal = normalize(surface.normal + change.xyz);
    return surface;
}
