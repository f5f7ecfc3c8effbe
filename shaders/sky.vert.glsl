// The part of the screen above the horizon, or below it, behind everything.

uniform vec3 to_middle;
uniform vec3 to_right;
uniform vec3 to_top;

in vec2 p3d_Vertex;   // y is 0 on the horizon

out vec3 ray;

void main() {
    float horizon = clamp(-to_middle.z / max(to_top.z, 1e-9), -1.0, 1.0);
    vec2 screen = vec2(p3d_Vertex.x, p3d_Vertex.y == 0.0 ? horizon : p3d_Vertex.y);
    ray = to_middle + to_right * screen.x + to_top * screen.y;
    gl_Position = vec4(screen, 1.0, 1.0);
}
