// A lighthouse's lamp: a glow that faces the eye, and is never too small to see.

uniform mat4 p3d_ViewProjectionMatrix;
uniform mat4 p3d_ModelMatrix;
uniform vec3 pixel;   // its width and height in clip space; the angle that it spans

in vec3 p3d_Vertex;
in vec2 corner;

out vec2 offset;

void main() {
    vec3 ray = p3d_ModelMatrix[3].xyz + p3d_Vertex;
    offset = corner;
    float range = length(ray);
    // Drawn nearer than it is, or its own tower would hide it, the more so as that gets coarser.
    float nearer = max(0.985 - 6.0 / range, 0.1);
    vec4 middle = p3d_ViewProjectionMatrix * vec4(ray * nearer, 1.0);
    float pixels = 6.0 + 7.0 / (range + 10.0) / pixel.z;
    gl_Position = middle + vec4(corner * pixels * pixel.xy * middle.w, 0.0, 0.0);
}
