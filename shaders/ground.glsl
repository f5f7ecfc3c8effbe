// Reads the baked maps. Near and far ground share this, so that they match.

uniform sampler2D colour_map;   // sRGB colour; depth of water
uniform sampler2D relief_map;   // normal x and y; sine of the east and west horizons

const float SHORE_SCALE = 4.0;
const vec3 WALL_COLOUR = vec3(0.17, 0.15, 0.13);

struct Surface {
    vec3 albedo;
    vec3 normal;
    vec2 horizons;
    float depth;   // metres of water above it; negative on land
    vec3 emission;
    float opacity;
};

Surface baked_surface() {
    vec3 ray = ground.ray;
    vec2 wall = ground.wall, owner = ground.owner;
    vec4 colour = texture(colour_map, ground.uv);
    vec4 relief = texture(relief_map, ground.uv);
    vec2 slope = (relief.xy * 255.0 - 128.0) / 127.0;
    vec3 normal = vec3(slope, sqrt(max(1.0 - dot(slope, slope), 0.0)));

    // A far mesh is too coarse to say where the shore is, so there the map decides.
    float shore = (colour.a * 255.0 - 127.5) / 128.0;
    float depth = owner.y > 0.0 ? SHORE_SCALE * shore / (1.0 - abs(shore)) : owner.x - ray.z;

    // The top few pixels of a skirt only fill a crack, and keep the look of the ground above.
    // So does all of one under deep water, such as the sea in a flat map tile.
    if (dot(wall, wall) > 2e-5 * dot(ray, ray) && shore < 0.9) {
        return Surface(WALL_COLOUR, vec3(normalize(wall), 0.0), vec2(0.0), owner.x - ray.z, vec3(0.0), 1.0);
    }
    return Surface(colour.rgb * colour.rgb, normal, relief.zw, depth, vec3(0.0), 1.0);
}

// 0 where sand and grass can lie, 1 on bare cliff.
float cliff_weight(vec3 normal) {
    return 1.0 - smoothstep(0.70, 0.84, normal.z);
}
