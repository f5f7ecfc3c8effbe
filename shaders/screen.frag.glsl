// Copies the picture of the scene to the window.

uniform sampler2D picture;

in vec2 uv;

out vec4 colour;

void main() {
    colour = vec4(texture(picture, uv).rgb, 1.0);
}
