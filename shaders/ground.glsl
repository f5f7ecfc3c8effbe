// Reads the ground's baked maps. Near and far ground share this, so that they match.
// Colours are stored with a gamma of 2, so a square makes them linear.

uniform sampler2D colour_map;   // the colour, and the coded depth of water
uniform sampler2D relief_map;   // the normal's x and y, and the sines of the east and west horizons

const float CRACK_ANGLE = 0.0045;   // radians of a skirt that may show where two meshes of one ground meet
const float CRACK_PIXELS = 3.7;     // the same in a plain view, 1280 pixels wide
const float MAX_DEEPENING = 40.0;   // how many times deeper than it is the map may make water, so a shore stays put
const float DEEP_CODE = 0.9;        // a coded depth from which no wall can be seen

struct Surface {
    vec3 colour;     // as it is stored
    vec3 normal;
    vec2 horizons;   // the sines of those to the east and to the west
    float depth;     // metres of water above it; negative on land
    vec3 shine;      // the share of its colour that it gives off by itself
    float opacity;
};

#ifdef BUILT
// Layer 0 is the emission as seen from above, layer 1 the colour of facades, and layer 2 their emission.
// Alpha 1 is the share of the texel that has a facade, and alphas 0 and 2 are the x and y of its normal.
// All that belongs to a facade is multiplied by that share.
uniform sampler2DArray facade_map;

const float WINDOW_METRES = 3.0;
const float MIN_WINDOW_METRES_A_PIXEL = 2.5;   // where a pixel spans more, windows double in size
const float WINDOW_BRIGHTNESS = 0.7;
const float MAX_WINDOW_SHARE = 0.7;   // of a facade's emission; the rest stays an even glow
const float MIN_FACADE_SHARE = 0.004;   // one step of a byte, which guards the divisions
const float FACADE_GAIN = 12.0;         // a texel with a twelfth of a facade counts as having one
const float FACET_WEIGHT = 0.35;        // the mesh's own direction decides where a texel's facades cancel out
const float FACADE_TILT = 0.15;         // upward, so that some sun reaches a facade at noon

// Returns an even glow as scattered lit windows with the same mean. They are never smaller than a pixel.
vec3 as_windows(vec3 glow) {
    float doublings = ceil(log2(max(length(ground.ray) * PIXEL_ANGLE / MIN_WINDOW_METRES_A_PIXEL, 1.0)));
    float size = WINDOW_METRES * exp2(doublings);
    vec3 window = floor((EYE_IN_PATTERN + ground.ray) / size);
    float lit_share = clamp(max(glow.r, glow.g) / WINDOW_BRIGHTNESS, 1e-3, 1.0);
    return glow / lit_share * step(hash(mod(window, PATTERN_REPEAT / size)).x, lit_share);
}

// A picture from above shows no facades, so where the mesh is steep they take their look from the overflight.
Surface with_facades(Surface surface) {
    vec4 roof_glow = texture(facade_map, vec3(ground.uv, 0.0));
    vec4 facade = texture(facade_map, vec3(ground.uv, 1.0));
    vec4 facade_glow = texture(facade_map, vec3(ground.uv, 2.0));
    vec3 facet = normalize(cross(dFdx(ground.ray), dFdy(ground.ray)));
    float share = max(facade.a, MIN_FACADE_SHARE);
    float steep = falling(0.5, 0.75, facet.z) * min(share * FACADE_GAIN, 1.0);   // from 41 to 60 degrees
    vec2 facing = (vec2(roof_glow.a, facade_glow.a) * 255.0 - 128.0) / (127.0 * share) + FACET_WEIGHT * facet.xy;

    vec3 emission = mix(roof_glow.rgb, facade_glow.rgb / share, steep);
    // Windows are near white. Lamplight has the colour of what it falls on, and stays even.
    float whiteness = emission.b / (max(emission.r, emission.g) + 1e-3);
    float windows = MAX_WINDOW_SHARE * smoothstep(0.35, 0.75, whiteness);
    float dusk = falling(0.0, 0.5, SUN_UP);
    vec3 shown = mix(emission, as_windows(emission), windows * steep * dusk);

    surface.colour = max(mix(surface.colour, facade.rgb / share, steep) - emission, 0.0) + shown;
    surface.shine = shown / (surface.colour + 1e-6);
    surface.normal = normalize(mix(surface.normal, normalize(vec3(facing, FACADE_TILT)), steep));
    surface.depth = mix(surface.depth, true_depth(), steep);
    return surface;
}
#endif

#ifdef GLOW
uniform sampler2D glow_map;   // the part of the picture's colour that shines

Surface with_glow(Surface surface) {
    vec3 glow = texture(glow_map, ground.uv).rgb;
    surface.colour = max(surface.colour, glow);
    surface.shine = glow / (surface.colour + 1e-6);
    return surface;
}
#endif

// Returns the metres of water to shade with. This undoes coded_depth in game/farshore/terrain/relief.py.
float shaded_depth(float code) {
    float mapped = SHORE_SCALE * code / (1.0 - abs(code));
    // The map also deepens the water toward the open sea, so that a region shows no square.
    float near = max(true_depth(), min(mapped, true_depth() * MAX_DEEPENING));
    // A far mesh is too coarse to say where the shore is, so there the map alone decides.
    return DRAWN_LEVEL > LEVEL_FULL ? mapped : near;
}

// The top few pixels of a skirt only fill a crack, and keep the look of the ground above.
// So does all of one under deep water, such as the sea in a flat map tile.
bool is_wall(float depth_code) {
    // A zoom makes a tile's mesh finer, and its cracks with it, but not the arc.
    float crack = DRAWN_LEVEL < LEVEL_FULL ? CRACK_ANGLE : min(CRACK_ANGLE, CRACK_PIXELS * PIXEL_ANGLE);
    return dot(ground.wall, ground.wall) > crack * crack * dot(ground.ray, ground.ray) && depth_code < DEEP_CODE;
}

// Returns the ground at this fragment, as its maps give it.
Surface baked_surface() {
    vec4 colour = texture(colour_map, ground.uv);
    vec4 relief = texture(relief_map, ground.uv);
    vec2 slope = relief.xy * (255.0 / 127.0) - 128.0 / 127.0;
    vec3 normal = vec3(slope, sqrt(clamp(1.0 - dot(slope, slope), 0.0, 1.0)));
    float depth_code = (colour.a * 255.0 - (DRY_CODE + 0.5)) / 128.0;   // between -1 and 1, and 0 on the shore
    Surface top = Surface(colour.rgb, normal, relief.zw, shaded_depth(depth_code), vec3(0.0), 1.0);
#if defined(BUILT)
    top = with_facades(top);
#elif defined(GLOW)
    top = with_glow(top);
#endif
#if defined(WATER) && !defined(OFFSHORE)
    if (is_wall(depth_code)) {
        return Surface(WALL_COLOUR, vec3(normalize(ground.wall), 0.0), vec2(0.0), true_depth(), vec3(0.0), 1.0);
    }
#endif
    return top;
}

// Returns ground that deep water hides. Only its horizons matter, for the glints on that water.
Surface unseen_surface() {
    vec2 horizons = texelFetch(relief_map, ivec2(fract(ground.uv) * vec2(textureSize(relief_map, 0))), 0).zw;
    return Surface(vec3(0.0), vec3(0.0, 0.0, 1.0), horizons, ENDLESS, vec3(0.0), 1.0);
}

// Returns 0 up to a slope of 35 degrees, where sand and grass can lie, and 1 on bare cliff from 44 degrees.
float cliff_weight(vec3 normal) {
    return 1.0 - ramp(0.72, 0.82, normal.z);
}
