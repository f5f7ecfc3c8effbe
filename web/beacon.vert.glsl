// Places the glow of a lighthouse's lamp, a little nearer than it is, or its own tower would hide it.

uniform mat4 modelViewMatrix;
uniform mat4 projectionMatrix;

in vec3 position;

void main() {
    vec3 ray = (modelViewMatrix * vec4(position, 1.0)).xyz;
    gl_PointSize = 16.0 + 8000.0 / (length(ray) + 100.0);
    gl_Position = projectionMatrix * vec4(ray * max(0.98 - 6.0 / length(ray), 0.1), 1.0);
}
