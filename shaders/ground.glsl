// Reads the baked maps. Near and far ground share this, so that they match.

uniform sampler2D colour_map;   // sRGB colour; depth of water
uniform sampler2D relief_map;   // normal x and y; sine of the east and west horizons

const float SHORE_SCALE = 4.0;
const float CRACK_ANGLE = 0.0045;   // radians of a skirt that may show where two meshes of one ground meet
const float CRACK_PIXELS = 3.7;     // the same in a plain view, 1280 pixels wide
const vec3 WALL_COLOUR = vec3(0.17, 0.15, 0.13);

struct Surface {
    vec3 albedo;
    vec3 normal;
    vec2 horizons;
    float depth;   // metres of water above it; negative on land
    vec3 emission;   // the part of its sRGB colour that shines
    float opacity;
};

#ifdef BUILT
// Emission from above; the colour of walls, and how much of the texel has one; their emission.
// The first and last alphas hold the walls' normal. All that is a wall's is multiplied by that share.
uniform sampler2DArray facade_map;

// An even glow as scattered lit windows with the same mean. They are never smaller than a pixel.
vec3 as_windows(vec3 glow) {
    float size = 3.0 * exp2(ceil(log2(max(length(ground.ray) * pixel.z / 2.5, 1.0))));
    vec3 window = floor((pattern.xyz + ground.ray) / size);
    float lit = clamp(max(glow.r, glow.g) / 0.7, 1e-3, 1.0);
    return glow / lit * step(hash(mod(window, 768.0 / size)).x, lit);
}

// A picture from above has no walls, so where the mesh is steep they take their look from the overflight.
Surface with_walls(Surface surface) {
    vec4 above = texture(facade_map, vec3(ground.uv, 0.0));
    vec4 wall = texture(facade_map, vec3(ground.uv, 1.0));
    vec4 glow = texture(facade_map, vec3(ground.uv, 2.0));
    vec3 facet = normalize(cross(dFdx(ground.ray), dFdy(ground.ray)));
    float share = max(wall.a, 0.004), steep = falling(0.5, 0.75, facet.z) * min(share * 12.0, 1.0);
    vec2 facing = (vec2(above.a, glow.a) * 255.0 - 128.0) / (127.0 * share) + 0.35 * facet.xy;
    vec3 emission = mix(above.rgb, glow.rgb / share, steep);
    // Windows are near white. Lamplight has the colour of what it falls on, and stays even.
    float windows = 0.7 * smoothstep(0.35, 0.75, emission.b / (max(emission.r, emission.g) + 1e-3));
    surface.emission = mix(emission, as_windows(emission), windows * steep * falling(0.0, 0.5, sun_direction.z));
    vec3 colour = max(mix(surface.albedo, wall.rgb / share, steep) - emission, 0.0) + surface.emission;
    surface.albedo = colour * colour;
    surface.normal = normalize(mix(surface.normal, normalize(vec3(facing, 0.15)), steep));
    surface.depth = mix(surface.depth, ground.owner.x - ground.ray.z, steep);
    return surface;
}
#endif

Surface baked_surface() {
    vec3 ray = ground.ray;
    vec2 wall = ground.wall, owner = ground.owner;
    vec4 colour = texture(colour_map, ground.uv);
    vec4 relief = texture(relief_map, ground.uv);
    vec2 slope = (relief.xy * 255.0 - 128.0) / 127.0;
    vec3 normal = vec3(slope, sqrt(max(1.0 - dot(slope, slope), 0.0)));

    // A far mesh is too coarse to say where the shore is, so there the map decides.
    float shore = (colour.a * 255.0 - 127.5) / 128.0;
    float mapped = SHORE_SCALE * shore / (1.0 - abs(shore)), actual = owner.x - ray.z;
    // The map also deepens the water toward the open sea, so that a region shows no square.
    float depth = owner.y > 0.0 ? mapped : max(actual, min(mapped, actual * 40.0));

#ifdef BUILT
    Surface top = with_walls(Surface(colour.rgb, normal, relief.zw, depth, vec3(0.0), 1.0));
#else
    Surface top = Surface(colour.rgb * colour.rgb, normal, relief.zw, depth, vec3(0.0), 1.0);
#endif
    // The top few pixels of a skirt only fill a crack, and keep the look of the ground above.
    // So does all of one under deep water, such as the sea in a flat map tile.
    // A zoom makes a tile's mesh finer, and its cracks with it, but not the arc.
    float crack = owner.y < 0.0 ? CRACK_ANGLE : min(CRACK_ANGLE, CRACK_PIXELS * pixel.z);
    if (dot(wall, wall) > crack * crack * dot(ray, ray) && shore < 0.9) {
        return Surface(WALL_COLOUR, vec3(normalize(wall), 0.0), vec2(0.0), owner.x - ray.z, vec3(0.0), 1.0);
    }
    return top;
}

// 0 where sand and grass can lie, 1 on bare cliff.
float cliff_weight(vec3 normal) {
    return 1.0 - smoothstep(0.70, 0.84, normal.z);
}
