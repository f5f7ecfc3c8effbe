// Drops the triangles of ground that nearby hills hide. game/farshore/lod/occlusion.py traces their skyline.
// Only Mesa's software renderer is given one, so no other driver is troubled with the extension.

#if defined(GL_ARB_cull_distance) && defined(GL_MESA_shader_integer_functions)
#extension GL_ARB_cull_distance : enable

uniform sampler2D skyline_map;   // a column for each ray, and for each size of window a row for each depth

uniform vec3 skyline_view;
#define VIEW_RIGHT skyline_view.xy          // a unit vector, or zero if there is no skyline
#define RAYS_PER_TANGENT skyline_view.z

uniform vec3 skyline_depths;
#define PER_FIRST_DEPTH skyline_depths.x    // 1 / the metres beyond which the first row holds
#define ROWS_PER_DOUBLING skyline_depths.y
#define ROWS int(skyline_depths.z)

// Returns the whole part of a positive number's logarithm to base 2.
int exponent(float number) {
    return (floatBitsToInt(number) >> 23) - 127;
}

// Returns the lowest slope of a row among two rays or more. Two overlapping windows cover them.
float lowest_slope(int row, int first, int count) {
    int power = exponent(float(count));
    int window_row = (power - 1) * ROWS + row;
    float from_first = texelFetch(skyline_map, ivec2(first, window_row), 0).r;
    float to_last = texelFetch(skyline_map, ivec2(first + count - (1 << power), window_row), 0).r;
    return min(from_first, to_last);
}

// A triangle is dropped if all its corners are under the skyline. No part of it lies above its highest corner, so
// each corner answers for all the ground within its `reach`: the metres of its longest edge, as seen from above.
void skip_if_hidden(vec3 ray, float reach) {
    float depth = dot(ray.xy, vec2(-VIEW_RIGHT.y, VIEW_RIGHT.x));
    float nearest = depth - reach;
    bool is_beyond_first_row = nearest * PER_FIRST_DEPTH > 1.0;
    depth = is_beyond_first_row ? depth : 1.0;
    nearest = is_beyond_first_row ? nearest : 1.0;

    float last_ray = float(textureSize(skyline_map, 0).x - 1);
    int row = clamp(int(log2(nearest * PER_FIRST_DEPTH + 1e-9) * ROWS_PER_DOUBLING), 0, ROWS - 1);
    float tangent = dot(ray.xy, VIEW_RIGHT) / depth;
    float spread = reach * length(vec2(tangent, 1.0)) / nearest;
    vec2 sides = vec2(tangent - spread, tangent + spread) * RAYS_PER_TANGENT + 0.5 * last_ray;
    ivec2 before_sides = ivec2(clamp(sides, 0.0, last_ray - 1.0));
    int count = before_sides.y - before_sides.x + 2;

    bool is_hidden = is_beyond_first_row && ray.z < depth * lowest_slope(row, before_sides.x, count);
    gl_CullDistance[0] = is_hidden ? -1.0 : 1.0;
}
#else
void skip_if_hidden(vec3 ray, float reach) {}
#endif
