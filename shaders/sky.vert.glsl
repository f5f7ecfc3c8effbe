#version 330
// One triangle over the whole screen, behind everything.

uniform vec3 to_middle;
uniform vec3 to_right;
uniform vec3 to_top;

in vec2 p3d_Vertex;

out vec3 ray;

void main() {
    ray = to_middle + to_right * p3d_Vertex.x + to_top * p3d_Vertex.y;
    gl_Position = vec4(p3d_Vertex, 1.0, 1.0);
}
