// Places the glow of a lighthouse's lamp: a square that faces the eye, and is never too small to see.

uniform mat4 p3d_ViewProjectionMatrix;
uniform mat4 p3d_ModelMatrix;
uniform vec3 pixel;   // its width and height in clip space, and the radians that it spans

in vec3 p3d_Vertex;   // the lamp
in vec2 corner;       // of the square, from -1 to 1

out vec2 offset;

// The glow is drawn nearer than it is, or its own tower would hide it, the more so as that gets coarser.
const float NEARER_SHARE = 0.985;
const float NEARER_METRES = 6.0;
const float MIN_SHARE = 0.1;

const float MIN_RADIUS_PIXELS = 6.0;
const float RADIUS_METRES = 7.0;
const float MIN_RANGE = 10.0;   // metres added to the range, so that the glow never fills the view

void main() {
    vec3 ray = p3d_ModelMatrix[3].xyz + p3d_Vertex;
    float range = length(ray);
    float share = max(NEARER_SHARE - NEARER_METRES / range, MIN_SHARE);
    vec4 middle = p3d_ViewProjectionMatrix * vec4(ray * share, 1.0);
    float radius_pixels = MIN_RADIUS_PIXELS + RADIUS_METRES / (range + MIN_RANGE) / pixel.z;
    offset = corner;
    gl_Position = middle + vec4(corner * radius_pixels * pixel.xy * middle.w, 0.0, 0.0);
}
