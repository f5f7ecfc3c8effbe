// What the vertex stage of any ground hands on. Members of an interface block.
// Before GLSL 4.20, `centroid` must be followed by the block's direction. game/farshore/scene/shading.py defines it.
vec3 ray;          // metres from the eye
vec2 uv;           // into colour_map and relief_map
centroid IN_OR_OUT vec2 wall;   // on a skirt, the outward direction times the metres below its top
flat vec2 owner;   // the water's height above the eye; the level: 0 full, 2 medium, 3 + lod tile, -1 the arc
