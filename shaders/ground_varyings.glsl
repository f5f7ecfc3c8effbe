// The members of the Ground block, which every vertex stage of ground or objects hands on.
// Before GLSL 4.20, `centroid` must be followed by the block's direction. game/farshore/scene/shading.py defines it.
vec3 ray;                       // metres from the eye
vec2 uv;                        // into colour_map and relief_map
centroid IN_OR_OUT vec2 wall;   // on a skirt, the outward direction times the metres below its top
flat vec2 owner;                // of the mesh that draws this: its water's metres above the eye, its LEVEL_ number
