// The members of the Sky block.
vec3 ray;
flat vec4 clouds;        // the eye in their map, which moves with the wind; their metres above it; the sun's x
flat vec3 cloud_light;   // the direct light at their height
flat vec2 sea_density;   // as in the Air block. A wrapping world has no open sea, and its haze hides all
