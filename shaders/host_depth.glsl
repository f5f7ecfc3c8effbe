// A fragment shader that copies the scene into a host's window, with the depth that the host's own lens would give it.
// It works in "nearness", which is 1 / metres along the line of sight, since a depth buffer is linear in that.

uniform sampler2D picture;
uniform sampler2D depth_map;
uniform sampler2D water_map;   // the water level of each cell around the eye, in metres
uniform vec2 drawn;            // the pixels of the picture that hold the scene

uniform vec3 to_middle;        // the ray through the middle of the picture, and the steps to its edges
uniform vec3 to_right;
uniform vec3 to_top;
uniform vec3 near_pass;        // its nearness at the front and at the back; its share of the depth buffer
uniform vec2 far_pass;         // its nearness at the front and at the back
uniform vec3 host_lens;        // its nearness at the front and at the back; the gamma that the window wants undone
uniform vec3 water_place;      // the eye's place in water_map, in cells; cells a metre
uniform vec4 water_heights;    // the eye's height; the open sea's; that of the water at the eye; 1 if the eye is under it

in vec2 uv;

out vec4 colour;

float land_nearness(float depth) {
    float share = near_pass.z;
    float if_near = mix(near_pass.x, near_pass.y, depth / share);
    // Measured from the back, where a float still has digits to spare.
    float if_far = mix(far_pass.y, far_pass.x, (1.0 - depth) / (1.0 - share));
    return depth < share ? if_near : if_far;
}

// Returns the water level at a point that is given in metres from the eye.
float water_level(vec2 point) {
    vec2 cell = water_place.xy + point * water_place.z;
    vec2 size = vec2(textureSize(water_map, 0));
    bool is_mapped = all(greaterThanEqual(cell, vec2(0.0))) && all(lessThan(cell, size));
    return is_mapped ? texelFetch(water_map, ivec2(cell), 0).r : water_heights.y;
}

// Water has no geometry, and so no depth of its own. As in water.glsl, it is that of the cell where the ray ends.
float water_nearness(vec3 ray, float land) {
    bool is_submerged = water_heights.w > 0.0;
    float above_eye = (is_submerged ? water_heights.z : water_level(ray.xy / land)) - water_heights.x;
    return is_submerged || above_eye < 0.0 ? ray.z / above_eye : 0.0;
}

void main() {
    vec2 pixel = uv * vec2(textureSize(picture, 0));
    vec2 screen = pixel / drawn * 2.0 - 1.0;
    vec3 ray = to_middle + to_right * screen.x + to_top * screen.y;
    float land = land_nearness(texelFetch(depth_map, ivec2(pixel), 0).r);
    float nearness = max(land, water_nearness(ray, land));

    // What lies outside the host's range is still drawn, in front of all its models or behind them all.
    gl_FragDepth = clamp(1.0 - (nearness - host_lens.y) / (host_lens.x - host_lens.y), 0.0, 1.0);
    colour = vec4(pow(texture(picture, uv).rgb, vec3(host_lens.z)), 1.0);
}
