// Below the horizon in the miniature view: the table that the group lies on, and the floor around it.

#pragma include "light.glsl"
#pragma include "water.glsl"

uniform vec4 table;   // the group's bounds, in the world's metres from the eye
uniform vec3 miniature;   // the world's metres to one of the room's; the table's height and its rim, in the room's

in vec3 ray;

out vec4 colour;

float outside(vec2 point) {
    vec2 past = max(table.xy - point, point - table.zw);
    return max(past.x, past.y) / miniature.x;
}

vec3 wood(vec2 point, vec3 tint) {
    float grain = texture(wave_map, (point - table.xy) / miniature.x * vec2(0.03, 0.6)).b;
    return tint * (0.7 + 0.6 * grain);
}

void main() {
    vec3 direction = normalize(ray), up = vec3(0.0, 0.0, 1.0);
    float range = sea.x / min(direction.z, -1e-5), drop = miniature.y * miniature.x;
    float rim = max(miniature.z, 0.02 * (table.z - table.x) / miniature.x);
    vec2 top = direction.xy * range, edge = top * (1.0 - 0.2 * drop / sea.x), floor_point = top * (1.0 - drop / sea.x);
    vec2 tiles = abs(fract((floor_point - table.xy) / miniature.x / 2.0) - 0.5);
    float joint = smoothstep(0.485, 0.5, max(tiles.x, tiles.y)) * falling(100.0, 1500.0, range);
    vec3 seen = lit(vec3(0.42, 0.40, 0.37) * (1.0 - 0.4 * joint), up, vec2(0.0));
    seen *= 0.25 + 0.75 * smoothstep(-0.3, 1.2, outside(floor_point) - rim);
    seen = mix(seen, sky_colour(direction), falling(0.0, 0.03, -direction.z));
    vec3 side = wood(edge, vec3(0.10, 0.05, 0.022)), board = wood(top, vec3(0.26, 0.13, 0.055));
    if (min(outside(edge), outside(top)) < rim) {
        seen = lit(outside(top) < rim ? board : side, up, vec2(0.0));
    }
    vec3 water = through_water(vec3(0.0), direction, 1e7, sea.x, 1e7, 1.0);
    colour = to_screen(outside(top) < 0.0 ? water : seen);
}
