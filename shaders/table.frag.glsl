// The screen below the horizon in the miniature view: the table that the group lies on, and the floor around it.
// Points are in the world's metres from the eye, and the furniture is measured in the room's.

#define RIPPLES
#pragma include "light.glsl"
#pragma include "water.glsl"

uniform vec4 table;   // west, south, east and north of the group

uniform vec3 miniature;
#define ROOM_SCALE miniature.x     // the world's metres to one of the room's
#define TABLE_HEIGHT miniature.y
#define MIN_RIM miniature.z        // the width of the table top around the group

in Sky {
#pragma include "sky_varyings.glsl"
} sky;

out vec4 colour;

const vec3 FLOOR_COLOUR = vec3(0.42, 0.40, 0.37);
const vec3 TOP_COLOUR = vec3(0.26, 0.13, 0.055);
const vec3 SIDE_COLOUR = vec3(0.10, 0.05, 0.022);
const vec2 GRAIN_SCALE = vec2(0.03, 0.6);   // it stretches a pattern of the waves along the boards
const float FLOOR_TILE = 2.0;
const float RIM_SHARE = 0.02;               // of a large group's width
const float TOP_THICKNESS = 0.2;            // as a share of the table's height

// Returns the room's metres by which a point lies outside the group.
float outside(vec2 point) {
    vec2 past = max(table.xy - point, point - table.zw);
    return max(past.x, past.y) / ROOM_SCALE;
}

vec3 wood(vec2 point, vec3 tint) {
    float grain = texture(wave_map, (point - table.xy) / ROOM_SCALE * GRAIN_SCALE).b;
    return tint * (0.7 + 0.6 * grain);
}

// Returns the tiled floor, which is darker under the table.
vec3 floor_colour(vec2 point, float range, float rim) {
    vec2 from_tile_middle = abs(fract((point - table.xy) / ROOM_SCALE / FLOOR_TILE) - 0.5);
    // The joints fade before they are thin enough to flicker.
    float joint = smoothstep(0.485, 0.5, max(from_tile_middle.x, from_tile_middle.y)) * falling(100.0, 1500.0, range);
    float table_shade = 0.25 + 0.75 * smoothstep(-0.3, 1.2, outside(point) - rim);
    return FLOOR_COLOUR * (1.0 - 0.4 * joint) * level_light() * table_shade;
}

void main() {
    vec3 direction = normalize(sky.ray);
    float range = SEA_ABOVE_EYE / min(direction.z, -1e-5);
    float drop_to_floor = TABLE_HEIGHT * ROOM_SCALE;
    float rim = max(MIN_RIM, RIM_SHARE * (table.z - table.x) / ROOM_SCALE);

    // The ray meets three horizontal planes: the table's top, which is at sea level, its underside, and the floor.
    vec2 on_top = direction.xy * range;
    vec2 on_underside = on_top * (1.0 - TOP_THICKNESS * drop_to_floor / SEA_ABOVE_EYE);
    vec2 on_floor = on_top * (1.0 - drop_to_floor / SEA_ABOVE_EYE);

    float horizon_fade = falling(0.0, 0.03, -direction.z);
    vec3 room = mix(floor_colour(on_floor, range, rim), sky_colour(direction), horizon_fade);
    vec3 side = wood(on_underside, SIDE_COLOUR);
    vec3 top = wood(on_top, TOP_COLOUR);
    if (min(outside(on_underside), outside(on_top)) < rim) {
        room = (outside(on_top) < rim ? top : side) * level_light();
    }
    vec3 water = open_sea(direction, sky.sea_density);
    colour = to_screen(outside(on_top) < 0.0 ? water : room);
}
