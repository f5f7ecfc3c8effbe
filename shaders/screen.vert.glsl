// Stretches the part of a picture that holds the scene over the whole window.

uniform sampler2D picture;
uniform vec2 drawn;   // the width and height of that part, in pixels

in vec4 p3d_Vertex;   // x and z go from -1 to 1

out vec2 uv;

void main() {
    vec2 size = vec2(textureSize(picture, 0));
    // Half a pixel is left out on each side, so that filtering reads nothing stale. At full size, none is.
    vec2 margin = vec2(lessThan(drawn, size)) * 0.5;
    uv = mix(margin, drawn - margin, p3d_Vertex.xz * 0.5 + 0.5) / size;
    gl_Position = vec4(p3d_Vertex.xz, 0.0, 1.0);
}
